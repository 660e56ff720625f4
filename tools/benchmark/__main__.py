"""Time this renderer beside other Python renderers on seeded scenes, and print the results as Markdown."""

import argparse
import json
import os
import platform
import tempfile
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

from tools.benchmark import report, runner
from tools.benchmark.engines import ENTRANTS
from tools.benchmark.fields import FIELDS, write_field
from tools.benchmark.jobs import JOBS
from tools.benchmark.results import Measurement, Results
from tools.benchmark.scene_files import write_model
from tools.benchmark.scenes import generator_for, make_model


def main() -> None:
    options = _parser().parse_args()
    jobs = [job for job in JOBS.values() if job.name in options.jobs]
    entrants = [entrant for entrant in ENTRANTS.values() if entrant.name in options.engines]
    with tempfile.TemporaryDirectory() as temporary:
        scenes = (options.scenes or Path(temporary)).resolve()
        for folder in filter(None, (scenes, options.pictures, options.json and options.json.parent)):
            folder.mkdir(parents=True, exist_ok=True)
        for file_name in {job.file_name for job in jobs}:
            if file_name in FIELDS:
                write_field(FIELDS[file_name](generator_for(file_name, options.seed)), scenes / file_name)
            else:
                write_model(make_model(file_name, options.seed), scenes / file_name)
        runner.prepare(entrants, options.timeout)
        plan = runner.Plan(
            entrants, scenes, options.rounds, options.frames, options.timeout, options.warm_shaders, options.pictures
        )
        results = {job.name: runner.run_job(job, plan) for job in jobs}
    conditions = _conditions(options, results)
    print(report.markdown(results, conditions))
    if options.json:
        options.json.write_text(json.dumps({"conditions": conditions, "results": results}, default=asdict, indent=2))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tools/run-benchmark",
        description=__doc__,
        epilog="`%(prog)s viewer` times the viewer, `%(prog)s batch` data sets, and `%(prog)s features` each feature.",
    )
    add = parser.add_argument
    add("--jobs", nargs="+", choices=JOBS, default=JOBS, metavar="JOB", help="some of: %(choices)s")
    add("--engines", nargs="+", choices=ENTRANTS, default=ENTRANTS, metavar="ENGINE", help="some of: %(choices)s")
    add("--seed", type=_whole_number, default=0, help="of the scenes (default: %(default)s)")
    add("--rounds", type=_count, default=1, help="let the engines take this many turns, and report the medians")
    add("--frames", type=_count, help="time just this many (default: as many as fit in the allotted time)")
    add("--timeout", type=_count, default=60, metavar="SECONDS", help="for each process (default: %(default)s)")
    add("--warm-shaders", action="store_true", help="fill the driver's shader cache with an untimed run first")
    add("--scenes", type=Path, metavar="DIR", help="write the scene files here, and keep them")
    add("--pictures", type=Path, metavar="DIR", help="save the frame of each engine that was checked")
    add("--json", type=Path, metavar="FILE", help="save the results here too")
    return parser


def _whole_number(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"must be a whole number from {least} up, not {text!r}")
    return int(text)


def _count(text: str) -> int:
    return _whole_number(text, least=1)


def _conditions(options: argparse.Namespace, results: Results) -> dict[str, str]:
    distributions = dict.fromkeys([*(ENTRANTS[name].distribution for name in options.engines), "numpy"])
    devices = {result.device for row in results.values() for result in row.values() if isinstance(result, Measurement)}
    shader_cache = "filled by an untimed run" if options.warm_shaders else "empty"
    return {
        "Machine": f"{len(os.sched_getaffinity(0))} CPUs, {platform.machine()}, Python {platform.python_version()}",
        "Devices": "; ".join(sorted(filter(None, devices))) or "not told",
        "Versions": ", ".join(f"{name} {_version(name)}" for name in distributions),
        "Run": f"seed {options.seed}, rounds {options.rounds}, frames {options.frames or 'as many as fit'}",
        "Caches": f"bytecode is compiled and files are in memory; each process's shader cache starts {shader_cache}",
    }


def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "(not installed)"


if __name__ == "__main__":
    main()
