"""Explain a frame: its passes' counters, a pixel's history, a vertex's way through the spaces, or its stages."""

import argparse
import json
from typing import Any

import renderer as rd
from renderer.cli import cameras, subject
from renderer.cli.terminal import say
from renderer.formats.frame_files import checked_path
from renderer.pipeline.renderer import frame_size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "questions", "Ask any number. NODE is an id or a name, as `info` lists."
    ).add_argument
    add("--counters", action="store_true", help="the counters and times of each pass (the default)")
    add("--pixel", nargs=2, type=int, metavar=("X", "Y"), help="its fragments and their fates; 0 0 is the top left")
    add("--vertex", nargs=2, metavar=("NODE", "INDEX"), help="its place in each space, and the matrices between")
    add("--sheet", metavar="OUT", help="write one picture of all the stages")
    add("--triangle", nargs=2, metavar=("NODE", "FACE"), help="magnify its samples, around --pixel if that is given")
    add("-o", "--output", metavar="OUT", help="the picture that --triangle writes")
    add("--json", action="store_true", help="print one object, with a key for each question")
    subject.add_arguments(parser)
    cameras.add_arguments(parser, has_orbit=False)


def run(options: argparse.Namespace) -> None:
    # Mistakes in the call are found before a large file is read.
    if (options.triangle is None) != (options.output is None):
        raise rd.InputError("--triangle and -o go together: the one is drawn to the other")
    wanted = {"sheet": options.sheet, "triangle": options.output}
    paths = {name: checked_path(path) for name, path in wanted.items() if path is not None}
    vertex, triangle = _element(options.vertex, "--vertex"), _element(options.triangle, "--triangle")
    view, settings = subject.view_and_settings(options)

    scene = subject.scene_of(options, view)
    size = frame_size([], settings)
    [camera] = cameras.chosen(options, scene.at(settings.time, settings.animation), size, view.camera if view else None)
    reports: dict[str, Any] = {}
    pictures: dict[str, rd.Frame] = {}
    with rd.Renderer(options.device) as renderer:
        keywords: dict[str, Any] = vars(settings) | {"renderer": renderer}
        if options.pixel:
            x, y = options.pixel
            reports["pixel"] = rd.pixel_history(scene, camera, x, y, **keywords)
        if vertex:
            reports["vertex"] = rd.trace_vertex(scene, camera, _node(scene, vertex[0]), vertex[1], **keywords)
        if triangle:
            node, around = _node(scene, triangle[0]), options.pixel and tuple(options.pixel)
            pictures["triangle"] = rd.magnify_triangle(scene, camera, node, triangle[1], around=around, **keywords)
        if options.sheet:
            pictures["sheet"] = rd.stage_sheet(scene, camera, **keywords)
        if options.counters or not (reports or pictures):
            reports["counters"] = rd.profile(scene, camera, **keywords)

    written = {name: str(frame.save(paths[name])) for name, frame in pictures.items()}
    if options.json:
        print(json.dumps({name: report.as_dict() for name, report in reports.items()} | written, indent=2))
        return
    for line in "\n\n".join(map(str, reports.values())).splitlines():
        say(line)
    for path in written.values():
        say(f"wrote {path}")


def _element(given: list[str] | None, flag: str) -> tuple[str, int] | None:
    if given is not None and not given[1].isdecimal():
        raise rd.InputError(f"{flag} takes a node and then a number from 0, not {given[1]!r}")
    return None if given is None else (given[0], int(given[1]))


def _node(scene: rd.Scene, key: str) -> rd.Node:
    """A number is an id if the scene has that one, as a node may also be named by a number."""
    is_id = key.isdecimal() and (int(key) in scene.table.row_of_id or key not in scene.table.names)
    return scene.node(int(key) if is_id else key)
