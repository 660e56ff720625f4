"""Writing frames as a video, one at a time."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, NamedTuple, Self

from renderer.errors import InputError, SaveError
from renderer.formats import video_files
from renderer.formats.atomic import atomic_file
from renderer.formats.frame import Frame, Frames
from renderer.formats.frame_files import EXTENSIONS, Outputs, save_outputs, shown_output
from renderer.formats.loading import path_argument
from renderer.formats.previews import preview
from renderer.maths.arrays import Size, number, whole_number
from renderer.scene.texture import rgba_pixels


class _Format(NamedTuple):
    encoder: Callable[[BinaryIO, Size, float, int | None], video_files.Encoder]
    longest_side: int
    highest_fps: float


FPS = 30.0
# Browsers slow down a GIF or a WebP whose frames last less than two or one hundredths of a second.
VIDEO_FORMATS = {
    ".mp4": _Format(video_files.Mp4, 16384, 1000),
    ".gif": _Format(video_files.Gif, 65535, 50),
    ".webp": _Format(video_files.Webp, 16383, 90),
}


class VideoWriter:
    """An .mp4, .gif or .webp file, which appears whole when the writer is closed, or not at all after an error.

    Any other extension of `Frame.save` gives numbered files: shot.png gives shot_0000.png and so on.
    `quality` is from 1 to 100. Memory does not grow with the length.
    """

    def __init__(self, path: str | os.PathLike[str], fps: float = FPS, quality: int | None = None) -> None:
        self.path = path_argument(path, "path")
        suffix, known = self.path.suffix.lower(), dict.fromkeys((*VIDEO_FORMATS, *EXTENSIONS))
        if suffix not in known:
            raise InputError(f"{os.fspath(path)!r} must end in one of {', '.join(known)}")
        self._format = VIDEO_FORMATS.get(suffix)
        self.fps = number(fps, f"fps of {suffix}", 0.01, self._format.highest_fps if self._format else 1000)
        self._quality = None if quality is None else whole_number(quality, "quality", 1, 100)
        if suffix == ".mp4":
            video_files.import_av()
        self.count = 0
        self._size: Size | None = None
        self._encoder: video_files.Encoder | None = None
        self._file: ExitStack | None = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error is None:
            self.close()
        else:
            self._abandon()

    def write(self, frame: Any) -> None:
        """Add a Frame, all of some Frames, or an image as an array or a Pillow image."""
        if isinstance(frame, Frames):
            for each in frame:
                self.write(each)
            return
        if self._file is None:
            raise InputError(f"the writer of {self.path} is closed")
        outputs = frame.outputs if isinstance(frame, Frame) else {"color": rgba_pixels(frame, "frame")}
        height, width = next(iter(outputs.values())).shape[:2]
        if self._size not in (None, (width, height)):
            raise InputError(f"every frame must have the first one's size, {self._size}, not {(width, height)}")
        self._size = width, height
        if self._format is None:
            save_outputs(outputs, self.numbered(self.count), None, self._quality)
        else:
            self._guarded(lambda: self._encode(outputs))
        self.count += 1

    def numbered(self, index: int) -> Path:
        return self.path.with_name(f"{self.path.stem}_{index:04}{self.path.suffix}")

    def close(self) -> None:
        if self._file is None:
            return
        if not self.count:
            self._abandon()
            raise InputError(f"{self.path} was not written, because it was given no frames")
        if self._encoder is not None:
            self._guarded(self._encoder.finish)
        file, self._file = self._file, None
        file.close()

    def _encode(self, outputs: Outputs) -> None:
        assert self._format and self._size and self._file  # noqa: PT018
        if self._encoder is None:
            if max(self._size) > self._format.longest_side:
                raise OSError(f"the format's longest side is {self._format.longest_side} pixels")
            stream = self._file.enter_context(atomic_file(self.path))
            self._encoder = self._format.encoder(stream, self._size, self.fps, self._quality)
        name = shown_output(outputs)
        self._encoder.add(preview(name, outputs[name]))

    def _guarded(self, step: Callable[[], None]) -> None:
        try:
            step()
        except BaseException as error:
            self._abandon()
            if isinstance(error, OSError) and not isinstance(error, SaveError):
                raise SaveError(f"{self.path} cannot be written: {error.strerror or error}") from None
            raise

    def _abandon(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            # Leaving `atomic_file` by an exception is what discards the file.
            with suppress(Exception), file:
                if self._encoder is not None:
                    self._encoder.abandon()
                raise InterruptedError
