"""Render a model, or the demo scene, to a picture or a video."""

import argparse
from pathlib import Path

import renderer as rd
from renderer.cli import cameras, subject, video
from renderer.cli.terminal import say
from renderer.formats.frame_files import EXTENSIONS, checked_path, holds_all_outputs
from renderer.pipeline.renderer import frame_size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT", help=f"ends in {', '.join(EXTENSIONS)}, .mp4 or .gif"
    )
    subject.add_arguments(parser)
    cameras.add_arguments(parser)
    video.add_arguments(parser)


def run(options: argparse.Namespace) -> None:
    # Mistakes in the call are found before a large file is read.
    writer = video.writer_for(options)
    path = checked_path(options.output) if writer is None else writer.path
    view, settings = subject.view_and_settings(options)

    scene = subject.scene_of(options, view)
    size = frame_size([], settings)
    if writer is not None:
        video.record(options, writer, scene, settings, size, view.camera if view else None)
        return
    views = cameras.chosen(options, scene.at(settings.time, settings.animation), size, view.camera if view else None)
    with rd.Renderer(options.device) as renderer:
        frames = renderer.render_views(scene, views, **vars(settings))

    for output, file in _files(path, settings.outputs).items():
        written = frames.save(file, output) if options.views else [frames[0].save(file, output)]
        note = "" if output in (None, "color") else f" (a preview; .exr or .npz holds the {output} values)"
        say(f"wrote {written[0]}{f' to {written[-1].name}' if len(written) > 1 else ''}{note}")


def _files(path: Path, outputs: tuple[str, ...]) -> dict[str | None, Path]:
    """Where each output goes. None stands for all of them. A picture holds one, so the others go beside it."""
    if holds_all_outputs(path):
        return {None: path}
    first = "color" if "color" in outputs else outputs[0]
    return {name: path if name == first else path.with_name(f"{path.stem}_{name}{path.suffix}") for name in outputs}
