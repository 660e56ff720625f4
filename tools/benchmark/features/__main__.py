"""Time each feature in a process of its own, and print the results as Markdown."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from tools.benchmark.features.cases import CASES
from tools.benchmark.features.timing import HEADER, measured_row
from tools.benchmark.report import table


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/run-benchmark features", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the cases whose names have one of these")
    parser.add_argument("--seconds", type=float, default=1.5, help="to time each for (default: %(default)s)")
    options = parser.parse_args()
    names = [name for name in CASES if any(word.lower() in name.lower() for word in options.words or [""])]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        lines = list(pool.map(measured_row, names, [options.seconds] * len(names)))
    print(table(HEADER, lines))


if __name__ == "__main__":
    main()
