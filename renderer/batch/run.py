"""A batch from start to end."""

import os
import re
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from renderer.batch import machine
from renderer.batch.dataset import REPORT, Dataset
from renderer.batch.inputs import absolute, find_models
from renderer.batch.jobs import Job, Outcome
from renderer.batch.pool import run_here
from renderer.batch.recipe import Recipe
from renderer.batch.records import discard_unfinished, fresh_record, intact_files
from renderer.batch.report import BatchResult, progress_bar, report_file
from renderer.batch.sheets import write_sheets
from renderer.errors import InputError
from renderer.formats.loading import path_argument
from renderer.maths.arrays import number, whole_number

TIMEOUT = 300.0


def render_batch(
    inputs: Any,
    output: str | os.PathLike[str],
    *,
    root: str | os.PathLike[str] | None = None,
    force: bool = False,
    contact_sheet: bool = False,
    workers: int | None = None,
    device: Any = None,
    timeout: float = TIMEOUT,
    memory: int | str | None = None,
    shard: tuple[int, int] | str | None = None,
    scheduler: Any = None,
    progress: bool | None = None,
    on_outcome: Callable[[Outcome], object] | None = None,
    **recipe: Any,
) -> BatchResult:
    """Render files, folders and lists of models into a folder, doing only what is missing or out of date.

    The other keywords are the flags of `renderer batch` and the settings of `render`. A model that fails
    raises nothing: it is in the result's `failed`, and in the report.
    """
    checked, top = Recipe.from_keywords(recipe), absolute(path_argument(output, "output"))
    if contact_sheet and "color" not in checked.settings.outputs:
        raise InputError("a contact sheet needs color among the outputs")
    place, shards = _checked_shard(shard)
    run = _runner(workers, device, number(timeout, "timeout", 1), memory, scheduler)
    home = None if root is None else absolute(path_argument(root, "root"))
    dataset = Dataset(top, find_models(inputs), checked, home, force)
    jobs = dataset.jobs[place::shards]
    report = top / (REPORT if shard is None else f"report-{place}-of-{shards}.jsonl")
    outcomes: dict[object, Outcome] = {}

    with report_file(report) as write_line:

        def keep(outcome: Outcome) -> None:
            outcomes[outcome.input] = outcome
            write_line(outcome)
            if on_outcome is not None:
                on_outcome(outcome)

        for outcome in filter(None, map(_skipped, jobs)):
            keep(outcome)
        if waiting := {job.source: job for job in jobs if job.source not in outcomes}:
            with progress_bar(len(waiting), progress) as count, closing(run(list(waiting.values()))) as results:
                for outcome in results:
                    if outcome.status == "failed":
                        discard_unfinished(waiting[outcome.input])
                    keep(outcome)
                    count()
    sheets = write_sheets(dataset) if contact_sheet else []
    dataset.write_shared_files(is_alone=shards == 1)
    return BatchResult([outcomes[job.source] for job in jobs], report, sheets)


def _skipped(job: Job) -> Outcome | None:
    record = fresh_record(job)
    if record is None or intact_files(job, record) != record["files"]:
        return None
    return Outcome(job.source, job.folder, "skipped", warnings=tuple(record["warnings"]))


def _runner(
    workers: int | None, device: Any, timeout: float, memory: Any, scheduler: Any
) -> Callable[[list[Job]], Generator[Outcome]]:
    requests = machine.checked_devices(device)
    limit = None if memory is None else machine.checked_memory(memory)
    if scheduler is None:
        count = None if workers is None else whole_number(workers, "workers", 1, 1024)
        return lambda jobs: run_here(jobs, machine.posts(requests, count, len(jobs), timeout, limit))
    if workers is not None or len(requests) > 1:
        raise InputError("with a scheduler, the workers and their devices are those that you started for it")
    from renderer.batch.cluster import run_on_cluster

    return lambda jobs: run_on_cluster(jobs, scheduler, None if device is None else requests[0], timeout, limit)


def _checked_shard(shard: Any) -> tuple[int, int]:
    if shard is None:
        return 0, 1
    text = "/".join(map(str, shard)) if isinstance(shard, tuple | list) else str(shard)
    match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if match is None or int(match[1]) >= int(match[2]):
        raise InputError(f"shard must be I/N, with I from 0 to N - 1, not {shard!r}")
    return int(match[1]), int(match[2])
