"""The flags with which `render` makes a video."""

import argparse
from pathlib import Path

import renderer as rd
from renderer.batch.filming import TURN_SECONDS, Film
from renderer.cli import cameras
from renderer.cli.terminal import say
from renderer.formats.video import FPS, VIDEO_FORMATS
from renderer.maths.arrays import Size
from renderer.pipeline.settings import Settings

_FLAGS = ("turntable", "play", "fps", "seconds", "frames", "video_quality")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "An .mp4 or .gif plays the file's animation, or else turns. With these flags .webp moves too, and other "
    add = parser.add_argument_group("video", about + "formats give numbered frames.").add_argument
    add("--turntable", action="store_true", default=None, help="go once round the model")
    add("--play", action="store_true", default=None, help="play the animation, from --time if that is given")
    add("--fps", type=float, metavar="N", help=f"frames a second (default: {FPS:g})")
    add("--seconds", type=float, metavar="S", help=f"the length (default: the animation's, or {TURN_SECONDS:g})")
    add("--frames", type=int, metavar="N", help="the length in frames")
    add("--video-quality", type=int, metavar="1-100", help="of MP4 (default: 80) and WebP (90; 100 is lossless)")


def writer_for(options: argparse.Namespace) -> rd.VideoWriter | None:
    """None where a still picture is wanted."""
    is_only_video = Path(options.output).suffix.lower() in VIDEO_FORMATS.keys() - {".webp"}
    if not is_only_video and all(getattr(options, flag) is None for flag in _FLAGS):
        return None
    if options.views is not None:
        if options.frames is not None or options.seconds is not None:
            raise rd.InputError("--views sets the length of a video, so it takes no --frames or --seconds")
        options.turntable, options.frames = True, options.views
    if options.turntable and (clash := next((f for f in ("camera", "eye", "orthographic") if vars(options)[f]), None)):
        raise rd.InputError(f"--turntable cannot be used with --{clash}")
    return rd.VideoWriter(options.output, FPS if options.fps is None else options.fps, options.video_quality)


def record(
    options: argparse.Namespace,
    writer: rd.VideoWriter,
    scene: rd.Scene,
    settings: Settings,
    size: Size,
    saved: rd.Camera | None,
) -> None:
    is_placed = saved is not None or options.camera is not None or options.eye is not None or options.orthographic
    turntable = options.turntable or (False if is_placed else None)
    film = Film.plan(scene, settings, writer.fps, turntable, options.play, options.seconds, options.frames)
    if is_placed and not (film.is_turntable or film.is_played or scene.animations):
        raise rd.InputError("nothing would move: the model has no animation, and the camera is fixed")
    options.views = len(film.times) if film.is_turntable else None
    if options.camera is not None:  # The file may animate it.
        views = [cameras.chosen(options, film.pose(index), size)[0] for index in range(len(film.times))]
    else:
        views = cameras.chosen(options, film.sweep(), size, saved)
    with rd.Renderer(options.device) as renderer:
        film.record(writer, views, renderer)
    is_one_file = writer.path.suffix.lower() in VIDEO_FORMATS
    written = writer.path if is_one_file else f"{writer.numbered(0)} to {writer.numbered(writer.count - 1).name}"
    say(f"wrote {written} ({writer.count} frames at {writer.fps:g} a second)")
