"""One model's work, and how it ended."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from renderer.batch.recipe import Recipe, digest_of


class Job(NamedTuple):
    source: Path
    name: str
    """Unique in the data set: the model's path below the root, extension and all."""
    number: int
    """From 1 in the layouts that number their models, and otherwise 0."""
    folder: Path
    recipe: Recipe
    force: bool = False

    @property
    def digest(self) -> str:
        return digest_of([self.recipe.digest, self.name, self.number])


@dataclass(frozen=True)
class Outcome:
    input: Path
    folder: Path
    status: str
    """One of "rendered", "failed", and "skipped" for a model that was up to date."""
    cause: str | None = None
    """Of a failure: "load", "render", "write", "timeout", "memory" or "crash"."""
    error: str | None = None
    warnings: tuple[str, ...] = ()

    @classmethod
    def failure(cls, job: Job, cause: str, error: object, warnings: tuple[str, ...] = ()) -> "Outcome":
        return cls(job.source, job.folder, "failed", cause, str(error).removeprefix(f"{job.source}: "), warnings)
