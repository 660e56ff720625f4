"""Check renders against stored ones, and write pictures of what differs."""

import argparse
from pathlib import Path

import renderer as rd
from renderer.batch.inputs import SHEETS, files_below
from renderer.cli.terminal import say
from renderer.formats.atomic import write_atomically
from renderer.formats.comparing import DIFFERENCE_ENDING, SHIFT, THRESHOLD, TOLERANCE
from renderer.formats.frame_files import PICTURE_FORMATS
from renderer.formats.image_files import read_image
from renderer.formats.loading import bytes_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("actual", type=Path, metavar="ACTUAL", help="a picture, or a folder of them")
    add("expected", type=Path, metavar="EXPECTED", help="the stored picture, or a folder with the same names")
    add("-o", "--output", type=Path, metavar="DIR", help="for difference pictures (default: beside the actual ones)")
    usual = " (default: %(default)g)"
    add(
        "--threshold",
        type=float,
        default=THRESHOLD,
        metavar="X",
        help="a pixel differs past this; 2 is just seen" + usual,
    )
    add("--tolerance", type=float, default=TOLERANCE, metavar="SHARE", help="of the pixels that may differ" + usual)
    add("--shift", type=int, default=SHIFT, metavar="PIXELS", help="how far apart edges may lie" + usual)
    add("--update", action="store_true", help="store each picture that is new or differs")


def run(options: argparse.Namespace) -> None:
    pairs, failures = _pairs(options), 0
    for actual, expected, difference in pairs:
        problem = _problem(options, actual, expected, difference)
        if problem is not None and options.update and actual.exists():
            read_image(actual)  # What is not a picture must not replace one.
            write_atomically(expected, bytes_of(actual))
            say(f"stored {expected}")
        elif problem is not None:
            failures += 1
            say(f"{actual}: {problem}")
            continue
        if difference.name.endswith(DIFFERENCE_ENDING):
            difference.unlink(missing_ok=True)
    if failures:
        raise rd.RendererError(f"{failures} of {len(pairs)} pictures do not match")
    say(f"{len(pairs)} of {len(pairs)} pictures match")


def _problem(options: argparse.Namespace, actual: Path, expected: Path, difference: Path) -> str | None:
    if not actual.exists():
        return "it is missing"
    if not expected.exists():
        return f"there is no {expected} (--update stores it)"
    try:
        result = rd.compare(
            actual, expected, threshold=options.threshold, tolerance=options.tolerance, shift=options.shift
        )
    except rd.LoadError as error:
        return str(error)
    return None if result else str(result) if options.update else f"{result}; see {result.save(difference)}"


def _pairs(options: argparse.Namespace) -> list[tuple[Path, Path, Path]]:
    """Each actual picture, its expected one, and where their difference goes."""
    actual, expected, output = options.actual, options.expected, options.output
    if not actual.exists():
        raise rd.LoadError(f"{actual}: No such file or directory")
    if expected.exists() and actual.is_dir() != expected.is_dir():
        raise rd.InputError("ACTUAL and EXPECTED must be two pictures or two folders")
    if not actual.is_dir():
        if output is not None and output.suffix.lower() in PICTURE_FORMATS:
            if output.resolve() in (actual.resolve(), expected.resolve()):
                raise rd.InputError(f"the difference picture would replace {output}")
            return [(actual, expected, output)]
        return [(actual, expected, (output or actual.parent) / _difference_name(Path(actual.name)))]
    names = sorted(_pictures(actual) | (_pictures(expected) if expected.exists() else set()))
    if not names:
        raise rd.LoadError(f"there are no pictures in {actual} or {expected}")
    return [(actual / name, expected / name, (output or actual) / _difference_name(name)) for name in names]


def _difference_name(name: Path) -> Path:
    return name.with_name(name.name.removesuffix(".png") + DIFFERENCE_ENDING)


def _pictures(folder: Path) -> set[Path]:
    found = (path.relative_to(folder) for path in files_below(folder, tuple(PICTURE_FORMATS), with_results=True))
    return {path for path in found if not path.name.endswith(DIFFERENCE_ENDING) and SHEETS not in path.parts}
