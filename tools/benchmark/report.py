"""Results to Markdown."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter

from tools.benchmark.engines import ENTRANTS
from tools.benchmark.jobs import JOBS
from tools.benchmark.results import Failure, Measurement, Result, Results
from tools.benchmark.silhouettes import LEAST_OVERLAP

Row = Mapping[str, Result]
Figure = Callable[[Measurement], float]

_FRAME_MS: Figure = attrgetter("frame_ms")
_TUNED_NOTE = (
    "Every engine draws the scene as its loader gives it. A tuned peer is also helped by hand: back faces are culled "
    "on scan, pygfx's repeated meshes are instanced, and PyVista's still scenes are merged into one mesh with vertex "
    "colours and one material."
)


def markdown(results: Results, conditions: Mapping[str, str]) -> str:
    sections = [
        "\n".join(f"- {name}: {value}" for name, value in conditions.items()),
        "## Median milliseconds a frame, read-back included",
        _figure_table(results, _FRAME_MS, ".2f", with_goals=True),
        _notes(results),
        "## Seconds from the first import to the first frame",
        _figure_table(results, attrgetter("first_frame_s"), ".2f"),
        "## Peak resident memory, MB",
        _figure_table(results, attrgetter("peak_memory_mb"), ".0f"),
        f"## Overlap with the silhouette that most engines drew, which must be {LEAST_OVERLAP:.0%} or more",
        _overlap_table(results),
    ]
    return "\n\n".join(section for section in sections if section)


def objection(result: Result) -> str | None:
    """Why this result does not count, if it does not."""
    if isinstance(result, Failure):
        return result.reason
    if result.overlap is not None and result.overlap < LEAST_OVERLAP:
        return "it drew a different silhouette"
    return None


def lead(row: Row, figure: Figure, roles: Iterable[str] = ("peer",)) -> float | None:
    """The best figure among engines of these roles, over ours: above 1 where we are ahead."""
    ours, rivals = _counted(row, figure, ["ours"]), _counted(row, figure, roles)
    return min(rivals.values()) / ours["ours"] if ours and rivals else None


def _counted(row: Row, figure: Figure, roles: Iterable[str] | None = None) -> dict[str, float]:
    return {
        name: figure(result)
        for name, result in row.items()
        if isinstance(result, Measurement) and not objection(result) and (roles is None or ENTRANTS[name].role in roles)
    }


def _figure_table(results: Results, figure: Figure, style: str, *, with_goals: bool = False) -> str:
    # The floor's way of loading is not tuned, so only its frame times are a floor.
    names = [name for name in _engines(results) if with_goals or ENTRANTS[name].role != "floor"]
    any_tuned = any(ENTRANTS[name].role == "tuned peer" for name in names)
    header = ["Job", *(ENTRANTS[name].title for name in names), "Best peer / ours"]
    header += ["Goal"] * with_goals + ["With tuned peers"] * any_tuned
    lines = []
    for job, row in results.items():
        figures, peers = _counted(row, figure), _counted(row, figure, ["peer"])
        cells = dict.fromkeys(row, "-") | {name: format(value, style) for name, value in figures.items()}
        if peers:
            best = min(peers, key=peers.__getitem__)
            cells[best] = f"**{cells[best]}**"
        ratio, goal = lead(row, figure), JOBS[job].goal
        verdict = "" if ratio is None else ", met" if ratio >= goal else ", short"
        line = [job, *(cells.get(name, "") for name in names), _times(ratio)]
        line += [f"{goal:g}x{verdict}"] * with_goals + [_times(lead(row, figure, ["peer", "tuned peer"]))] * any_tuned
        lines.append(line)
    return table(header, lines)


def _overlap_table(results: Results) -> str:
    names = _engines(results)
    lines = [[job, *(_overlap_cell(row.get(name)) for name in names)] for job, row in results.items()]
    return table(["Job", *(ENTRANTS[name].title for name in names)], lines)


def _overlap_cell(result: Result | None) -> str:
    if isinstance(result, Measurement):
        return "unchecked" if result.overlap is None else f"{result.overlap:.1%}"
    return "" if result is None else "-"


def _notes(results: Results) -> str:
    jobs_by_remark = defaultdict(list)
    for job, row in results.items():
        for name, result in row.items():
            lacks_depth = isinstance(result, Measurement) and JOBS[job].depth and not result.gave_depth
            if remark := objection(result) or (lacks_depth and "it returns no depth, and is counted all the same"):
                jobs_by_remark[ENTRANTS[name].title, remark].append(job)
    notes = [f"- {title} on {', '.join(jobs)}: {remark}." for (title, remark), jobs in jobs_by_remark.items()]
    if any(ENTRANTS[name].role == "tuned peer" for name in _engines(results)):
        notes.append(f"- {_TUNED_NOTE}")
    return "\n".join(notes)


def _engines(results: Results) -> list[str]:
    return [name for name in ENTRANTS if any(name in row for row in results.values())]


def _times(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}x"


def table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *lines))
