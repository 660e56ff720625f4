"""Look at models in a window."""

import argparse
import warnings
from pathlib import Path

import renderer as rd
from renderer.cli import cameras, scene_flags, shader_flags, volume_flags
from renderer.cli.terminal import report_lines, say
from renderer.viewer import DEFAULT_WINDOW


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="models or folders, a .hdr or .exr map, shaders, a view (default: the demo)",
    )
    size = "x".join(map(str, DEFAULT_WINDOW))
    add("--size", dest="window_size", type=scene_flags.size, metavar="WxH", help=f"of the window (default: {size})")
    add("--no-panel", action="store_true", help="start without the panel, which Tab brings back")
    add("--grid", action="store_true", help="start with the grid")
    add("--axes", action="store_true", help="start with the axes")
    add("--play", action="store_true", help="start the animation, or the shaders' time")
    scene_flags.add_arguments(parser, without=("size", "outputs"))
    volume_flags.add_arguments(parser)
    cameras.add_arguments(parser, has_orbit=False)


def run(options: argparse.Namespace) -> None:
    from renderer.viewer.opening import ENVIRONMENT_EXTENSIONS, Opener
    from renderer.viewer.session import Session
    from renderer.viewer.shader_slots import is_shader_file
    from renderer.viewer.viewer import Viewer

    cameras.check_combination(options)
    environment = scene_flags.environment_file(options)
    if environment is not None and not environment.lower().endswith(ENVIRONMENT_EXTENSIONS):
        raise rd.InputError(f"--environment must be a .hdr or .exr file, or none, not {environment!r}")
    # A shader among the files, or in a view, is not read yet.
    has_later_shaders = any(
        Path(name).suffix.lower() == ".json" or is_shader_file(Path(name)) for name in options.files
    )
    settings = scene_flags.flagged_settings(options) if has_later_shaders else scene_flags.given_settings(options)
    session = Session(settings)
    session.asset_root, session.shows_panel = options.asset_root, not options.no_panel
    session.shows_grid, session.shows_axes = options.grid, options.axes
    scene_flags.set_surroundings(options, session.scene)
    session.messages.echo = lambda kind, text: say(text, flush=True) if kind == "note" else report_lines(kind, text)
    # `main` puts the old handler back.
    warnings.showwarning = lambda message, *_: session.messages.add("warning", message)

    def apply_flags() -> None:
        """Again, as a saved view has just set its own, and now that there is a scene to choose from."""
        session.change(**settings)
        scene_flags.set_surroundings(options, session.scene)
        session.tidy()
        shader_flags.set_uniforms(
            options, [slot.source for slot in session.shaders.slots if isinstance(slot.source, rd.Shader)]
        )
        if volume_flags.are_given(options):
            volume_flags.apply(options, session.scene)
            session.volumes.keep_looks()
        if cameras.are_given(options):
            session.look_through(cameras.chosen(options, session.posed(), session.size)[0])
        if options.play:
            session.timeline.toggle()
        if options.variant is not None:
            session.scene.variant = options.variant

    opener = Opener(session)
    opener.on_first_scene = apply_flags
    files = [*options.files, *filter(None, [environment])]
    Viewer(opener, files, options.window_size or DEFAULT_WINDOW).run()
