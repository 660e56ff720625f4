"""What `render` draws and `inspect` explains: a model or a saved view, with the flags that change it."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import renderer as rd
from renderer.cli import cameras, scene_flags, volume_flags
from renderer.cli.shared_flags import add_device, add_strict
from renderer.pipeline.settings import Settings

if TYPE_CHECKING:
    from renderer.viewer.view_files import SavedView


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help="a model, such as glTF or OBJ (default: the view's, or the demo)")
    add("--view", metavar="FILE.json", help="a view that the viewer saved; other flags override its parts")
    add_device(parser)
    add_strict(parser)
    scene_flags.add_arguments(parser)
    volume_flags.add_arguments(parser)


def view_and_settings(options: argparse.Namespace) -> tuple["SavedView | None", Settings]:
    view = None if options.view is None else rd.load_view(options.view)
    settings = Settings.from_keywords(scene_flags.given_settings(options, view.settings if view else None))
    cameras.check_combination(options)
    return view, settings


def scene_of(options: argparse.Namespace, view: "SavedView | None") -> rd.Scene:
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
