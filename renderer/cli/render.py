"""Render a model, or the demo scene, to a picture or a video."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import renderer as rd
from renderer.cli import cameras, scene_flags, video, volume_flags
from renderer.cli.shared_flags import add_device, add_strict
from renderer.cli.terminal import say
from renderer.formats.frame_files import EXTENSIONS, checked_path, holds_all_outputs
from renderer.pipeline.settings import Settings
from renderer.scene.camera import DEFAULT_SIZE

if TYPE_CHECKING:
    from renderer.viewer.view_files import SavedView


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        nargs="?",
        metavar="FILE",
        help="a model, such as glTF or OBJ (default: the view's, or the demo)",
    )
    add("-o", "--output", required=True, metavar="OUT", help=f"ends in {', '.join(EXTENSIONS)}, .mp4 or .gif")
    add("--view", metavar="FILE.json", help="a view that the viewer saved; other flags override its parts")
    add_device(parser)
    add_strict(parser)
    scene_flags.add_arguments(parser)
    volume_flags.add_arguments(parser)
    cameras.add_arguments(parser)
    video.add_arguments(parser)


def run(options: argparse.Namespace) -> None:
    # Mistakes in the call are found before a large file is read.
    writer = video.writer_for(options)
    path = checked_path(options.output) if writer is None else writer.path
    view = None if options.view is None else rd.load_view(options.view)
    settings = Settings.from_keywords(scene_flags.given_settings(options, view.settings if view else None))
    cameras.check_combination(options)

    scene = _scene(options, view)
    size = settings.size or settings.background_size or DEFAULT_SIZE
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


def _scene(options: argparse.Namespace, view: "SavedView | None") -> rd.Scene:
    model = options.file
    if model is None and view is not None:
        if view.model is None:
            raise rd.InputError(f"{options.view} is of a scene that a program made, so it needs a model FILE")
        model = view.model if isinstance(view.model, Path) else None
    scene = rd.demo_scene() if model is None else rd.load(model, asset_root=options.asset_root)
    if view is not None:
        # What a flag replaces need not exist any more.
        view = view if options.environment is None else replace(view, environment=(None, 1.0, 0.0))
        (view if options.variant is None else replace(view, variant=None)).apply(scene)
    environment = scene_flags.environment_file(options)
    scene_flags.set_surroundings(options, scene, None if environment is None else rd.load_environment(environment))
    if options.variant is not None:
        scene.variant = options.variant
    volume_flags.apply(options, scene)
    return scene


def _files(path: Path, outputs: tuple[str, ...]) -> dict[str | None, Path]:
    """Where each output goes. None stands for all of them. A picture holds one, so the others go beside it."""
    if holds_all_outputs(path):
        return {None: path}
    first = "color" if "color" in outputs else outputs[0]
    return {name: path if name == first else path.with_name(f"{path.stem}_{name}{path.suffix}") for name in outputs}
