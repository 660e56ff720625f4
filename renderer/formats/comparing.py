"""Checking a picture against a stored one."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from renderer.errors import InputError
from renderer.formats.frame import Frame
from renderer.formats.frame_files import checked_path, save_outputs, shown_output
from renderer.formats.image_files import over_white, read_image
from renderer.formats.loading import path_argument
from renderer.formats.previews import preview
from renderer.maths.arrays import Array, number, whole_number
from renderer.maths.perception import differences
from renderer.scene.texture import rgba_pixels

THRESHOLD, TOLERANCE, SHIFT = 2.0, 0.001, 1
UPDATE_VARIABLE = "RENDERER_UPDATE"
DIFFERENCE_ENDING = ".difference.png"


@dataclass(frozen=True, eq=False)
class Comparison:
    """It is true if the pictures match."""

    actual: Array = field(repr=False)
    expected: Array = field(repr=False)
    differences: Array | None = field(repr=False)
    """float32 (H, W), in the units of `threshold`. None if the sizes differ."""
    threshold: float
    tolerance: float

    def __bool__(self) -> bool:
        return self.differences is not None and self.share <= self.tolerance

    def __str__(self) -> str:
        if self.differences is None:
            return "the size is {1}x{0}, not {4}x{3}".format(*self.actual.shape, *self.expected.shape)
        return (
            f"{100 * self.share:.3g}% of the pixels differ, and {100 * self.tolerance:g}% may; "
            f"the largest difference is {self.differences.max():.1f}"
        )

    @property
    def share(self) -> float:
        """Of the pixels, those that differ by more than the threshold."""
        return 1.0 if self.differences is None else float((self.differences > self.threshold).mean())

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the expected picture, the actual one, and a pale copy with what differs in red, side by side."""
        panels = [over_white(self.expected), over_white(self.actual)]
        if self.differences is not None:
            pale = (191 + panels[0].mean(axis=-1, keepdims=True) / 4).astype(np.uint8)
            panels.append(np.where((self.differences > self.threshold)[..., None], np.uint8([230, 0, 0]), pale))  # type: ignore[arg-type]
        height = max(len(panel) for panel in panels)
        framed = [np.pad(panel, ((2, 2 + height - len(panel)), (2, 2), (0, 0)), constant_values=96) for panel in panels]
        return save_outputs({"color": rgba_pixels(np.hstack(framed), "picture")}, checked_path(path), None, None)


def compare(
    actual: Any, expected: Any, *, threshold: float = THRESHOLD, tolerance: float = TOLERANCE, shift: int = SHIFT
) -> Comparison:
    """Each picture is a Frame, a path, an array or a Pillow image.

    They match if at most the share `tolerance` of the pixels differ by more than `threshold`, where 2 can
    just be seen. Edges may lie `shift` pixels apart.
    """
    threshold, tolerance = number(threshold, "threshold", 0), number(tolerance, "tolerance", 0, 1)
    shift = whole_number(shift, "shift", 0, 16)
    one, other = _pixels(actual, "actual"), _pixels(expected, "expected")
    found = None
    if one.shape == other.shape:
        found = np.zeros(one.shape[:2], np.float32) if np.array_equal(one, other) else differences(one, other, shift)
    return Comparison(one, other, found, threshold, tolerance)


def assert_matches(
    actual: Any, expected: Any, *, difference: str | os.PathLike[str] | None = None, **limits: Any
) -> None:
    """Raise AssertionError unless `compare` finds a match, and write a difference picture beside `expected`.

    With RENDERER_UPDATE=1 in the environment, a stored picture that is missing or differs is replaced instead.
    """
    __tracebackhide__ = True
    stored = Path(expected) if isinstance(expected, str | os.PathLike) else None
    may_update = stored is not None and os.environ.get(UPDATE_VARIABLE, "0") not in ("", "0")
    if difference is not None:
        picture: Path | None = path_argument(difference, "difference")
    else:
        picture = None if stored is None else stored.with_name(stored.stem + DIFFERENCE_ENDING)
    result = compare(actual, expected, **limits) if stored is None or stored.exists() else None
    if not result and not may_update:
        if result is None:
            raise AssertionError(f"there is no stored picture {stored}; {UPDATE_VARIABLE}=1 stores it")
        where = "" if picture is None else f"; see {result.save(picture)}"
        raise AssertionError(f"the picture does not match {stored or 'the expected one'}: {result}{where}")
    if not result and stored is not None:
        if stored.suffix.lower() not in (".png", ".webp"):
            raise InputError(f"{stored} must end in .png or .webp, which lose nothing")
        save_outputs({"color": _pixels(actual, "actual")}, stored, None, None)
    if picture is not None and difference is None:
        picture.unlink(missing_ok=True)


def _pixels(value: Any, name: str) -> Array:
    if isinstance(value, Frame):
        return preview(name := shown_output(value.outputs), value.outputs[name])
    return read_image(value) if isinstance(value, str | os.PathLike) else rgba_pixels(value, name)
