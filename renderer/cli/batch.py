"""Render many models into a folder, resuming where an earlier run stopped."""

import argparse
import sys
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import renderer as rd
from renderer.batch.recipe import DATA_FORMATS, IMAGE_FORMATS, LAYOUTS, SAMPLERS, Recipe
from renderer.cli import cameras, scene_flags
from renderer.cli.shared_flags import add_strict
from renderer.cli.terminal import report, say

if TYPE_CHECKING:
    from renderer.batch.jobs import Outcome

_RUN_FLAGS = ("root", "force", "contact_sheet", "workers", "device", "timeout", "memory", "shard", "scheduler")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    switch: dict[str, Any] = {"action": "store_true"}
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="a model, a folder, a .txt list of either, or - to read a list")
    add("-o", "--output", required=True, metavar="DIR", help="the data set's folder")

    add = parser.add_argument_group("files").add_argument
    add("--layout", choices=LAYOUTS, help="how the files lie (default: images)")
    add("--labels", **switch, help="each node's visible and full mask, boxes and visible fraction")
    add("--image-format", choices=IMAGE_FORMATS, help="of the colour (default: png)")
    add("--data-format", choices=DATA_FORMATS, help="of the other outputs (default: npz)")
    add("--contact-sheet", **switch, help="also the first view of every model, a hundred to a picture")
    add("--millimeters", type=float, metavar="MM", help="in one scene unit, for BOP (default: 1000)")
    add("--root", metavar="DIR", help="results are named by their paths below it (default: the inputs' common folder)")
    add("--force", **switch, help="render what is up to date too, and replace files that no batch wrote")

    add = parser.add_argument_group("cameras").add_argument
    add("--views", type=int, metavar="N", help="of each model (default: 1)")
    add("--cameras", choices=SAMPLERS, help="where they stand (default: ring)")
    add("--seed", type=int, help="of random cameras (default: 0)")
    cameras.add_angles(add, without="elevation")
    add("--elevation", type=_elevation, metavar="DEG", help="of the ring (default: 20), or else a band such as 0:60")
    add("--distance", type=float, metavar="D", help="from the model's centre (default: it nearly fills the view)")
    add("--normalize", **switch, help="centre each model on the origin, with a longest side of 1")

    add = parser.add_argument_group("workers").add_argument
    add("--workers", type=int, metavar="N", help="processes (default: one a core, and at most four a GPU)")
    add("--device", help="auto, gpu, cpu, cuda:N or egl:N, or several with commas (default: every GPU, or else cpu)")
    add("--timeout", type=float, metavar="SECONDS", help="that loading or one view may take (default: 300)")
    add("--memory", metavar="SIZE", help="that a worker may use, such as 8G (default: its share of the machine's)")
    add("--shard", metavar="I/N", help="do only part I of N, counting from 0")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's workers; a scheduler file will do")
    add("-q", "--quiet", **switch, help="print only failures")
    add_strict(parser)
    scene_flags.add_arguments(parser)


def run(options: argparse.Namespace) -> None:
    names = (*_RUN_FLAGS, *(each.name for each in fields(Recipe)))
    given = {name: value for name in names if (value := getattr(options, name, None)) is not None}

    def tell(outcome: "Outcome") -> None:
        lines = [] if options.quiet or outcome.status == "skipped" else [("warning", each) for each in outcome.warnings]
        for kind, message in [*lines, *([("error", outcome.error)] if outcome.error else [])]:
            if sys.stderr.isatty():
                sys.stderr.write("\r\x1b[K")  # The bar is on this line, and comes back below it.
            report(kind, f"{outcome.input}: {message}")

    given |= scene_flags.given_settings(options)
    result = rd.render_batch(options.inputs, options.output, progress=not options.quiet, on_outcome=tell, **given)
    if not options.quiet:
        say(f"{result.summary}; the report is {result.report}")
    if result.failed:
        raise rd.RendererError(f"{len(result.failed)} of {len(result.outcomes)} models failed")


def _elevation(text: str) -> float | tuple[float, ...]:
    try:
        return tuple(map(float, text.split(":"))) if ":" in text else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not an angle, or a band such as 0:60") from None
