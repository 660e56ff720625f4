"""What is known of one engine on one job."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median


@dataclass(frozen=True)
class Measurement:
    frame_ms: float
    first_frame_s: float
    peak_memory_mb: float
    gave_depth: bool = False
    device: str = ""
    overlap: float | None = None
    """With the silhouette that most engines drew, from 0 to 1; None if there was nothing to compare it with."""


@dataclass(frozen=True)
class Failure:
    reason: str


Result = Measurement | Failure
Results = dict[str, dict[str, Result]]
"""By job, then by engine."""


def median_of_rounds(rounds: Sequence[Result]) -> Result:
    """Each figure's own median. An engine that failed in any round has failed."""
    measured = [result for result in rounds if isinstance(result, Measurement)]
    if len(measured) < len(rounds):
        return next(result for result in rounds if isinstance(result, Failure))
    return replace(
        measured[0],
        frame_ms=median(result.frame_ms for result in measured),
        first_frame_s=median(result.first_frame_s for result in measured),
        peak_memory_mb=median(result.peak_memory_mb for result in measured),
    )
