"""A magnified picture of the samples that one triangle covers, and of its corners' weights at each."""

from typing import Any, NamedTuple

import numpy as np

from renderer.errors import InputError
from renderer.formats.frame import Frame
from renderer.inspector.corners import batch_of, classic_clip, traced_corners, window_of
from renderer.inspector.lettering import INK, Page
from renderer.inspector.probe import Probe, covering_call, with_corners
from renderer.inspector.subject import Subject, label_of
from renderer.maths.arrays import Array, Size, float_array, whole_number
from renderer.pipeline.programmable.feeding import ClassicCamera
from renderer.pipeline.queue import Draw
from renderer.pipeline.renderer import Renderer
from renderer.pipeline.tracing import Call
from renderer.scene.camera import Camera
from renderer.scene.draw_state import Rectangle
from renderer.scene.geometry import Mesh
from renderer.scene.node import Node

_MOST_PIXELS = np.array([32, 22])
_AREA, _LARGEST_CELL, _LEAST_CELL_WITH_NUMBERS = (1024, 704), 120, 54
_LEFT, _TOP, _MARGIN = 48, 84, 16
_SMOOTHING = 2
_CORNER_COLORS = np.array([(230, 50, 50), (40, 180, 60), (50, 90, 240)])


class Coverage(NamedTuple):
    pixels: Rectangle
    corners: Array
    """(3, 2), in the window. NaN for one behind the eye."""
    places: Array
    """(samples, 2), within a pixel."""
    weights: Array
    """(H, W, samples, 3)."""
    is_covered: Array


def coverage_of(subject: Subject, node: Node, triangle: int, around: tuple[int, int] | None = None) -> Coverage:
    with subject.seen() as (bench, sight):
        layout, items = sight.shot.scene.layout, subject.items_of(sight, node)
        offsets = triangle - layout.element_numbers(items, layout.starts.take(items))
        own = (offsets >= 0) & (offsets < layout.counts.take(items))
        item, place = int(items[own][0]), layout.starts[items[own]] + offsets[own]
        camera = ClassicCamera(sight, bench.context.has_clip_control)
        clip = classic_clip(camera, traced_corners(bench, sight, item, place)["clip"][0])
        corners = np.where(clip[:, 3:] > 0, window_of(clip, subject.size)[:, :2], np.nan)
        pixels = _pixels_round(corners, subject.size, around)
        kind = bench.kind(sight, "cover", (), min(subject.settings.samples, bench.context.max_samples))
        draw = Draw(batch_of(sight, item), items[own], False, "both", ranges=(place, np.ones(1, np.intp)))
        call = with_corners(covering_call(Call(sight, draw, kind._replace(probe="samples"))))
        probe = Probe(bench, pixels)
        values, is_covered = probe.values(call)
        weights = values["weights"][..., :3] * is_covered[..., None]
        weights /= np.where(is_covered, weights.sum(axis=-1), 1)[..., None]
        return Coverage(pixels, corners, probe.sample_places(call), weights, is_covered)


def magnify_triangle(
    scene: Any,
    camera: Camera | None,
    node: Node | int,
    face: int,
    *,
    around: tuple[int, int] | None = None,
    renderer: Renderer | None = None,
    **settings: Any,
) -> Frame:
    """`face` is a row of `mesh.faces`. Of a large one it shows a corner, or the pixels `around` some (x, y)."""
    subject = Subject(scene, camera, renderer, settings)
    node, mesh = subject.node_of(node)
    if not isinstance(mesh, Mesh):
        raise InputError(f"{node!r} has no triangles")
    face = whole_number(face, "face", 0, mesh.element_count - 1)
    coverage = coverage_of(subject, node, face, around)
    width, height = coverage.pixels[2:]
    cell = min(_AREA[0] // width, _AREA[1] // height, _LARGEST_CELL)
    page = Page((max(_LEFT + cell * width + _MARGIN, 640), _TOP + cell * height + _MARGIN))
    page.image.paste(_drawing(coverage, cell), (_LEFT, _TOP))
    samples, pixels = coverage.is_covered.sum(), coverage.is_covered.any(axis=-1).sum()
    title = f"Triangle {face} of node {label_of(node)}: {samples} samples in {pixels} pixels here"
    vertices = ", ".join(map(str, mesh.faces[face]))
    note = f"Dots are samples. Red, green and blue are the weights of vertices {vertices}."
    page.write((_MARGIN, 10), title, 18)
    page.write((_MARGIN, 36), note, 14, is_faint=True)
    _write_numbers(page, coverage, cell)
    return page.frame(subject.camera)


def _write_numbers(page: Page, coverage: Coverage, cell: int) -> None:
    """Of the columns and the rows, and where there is room, each pixel's weights."""
    x, y, width, height = coverage.pixels
    for column in range(0, width, 1 + (cell < 40)):
        page.write((_LEFT + (column + 0.5) * cell, _TOP - 4), str(x + column), 12, True, "md")
    for row in range(height):
        page.write((_LEFT - 6, _TOP + (row + 0.5) * cell), str(y + row), 12, True, "rm")
    weights, anchor = _mean_weights(coverage).clip(0), "mm" if len(coverage.places) > 1 else "ma"
    for row, column in np.argwhere(coverage.is_covered.any(axis=-1)) if cell >= _LEAST_CELL_WITH_NUMBERS else ():
        shares = " ".join(f"{share:.2f}".removeprefix("0") for share in weights[row, column])
        page.write((_LEFT + (column + 0.5) * cell, _TOP + (row + 0.5) * cell), shares, cell // 7, anchor=anchor)


def _pixels_round(corners: Array, size: Size, around: tuple[int, int] | None) -> Rectangle:
    seen = corners[np.isfinite(corners).all(axis=1)]
    if len(seen) == 0:
        raise InputError("the triangle is behind the camera")
    lowest, highest = np.floor(seen.min(axis=0) - 1).clip(0, size), np.ceil(seen.max(axis=0) + 1).clip(0, size)
    if len(seen) < 3:
        lowest, highest = np.zeros(2), np.array(size)
    if (highest <= lowest).any():
        raise InputError("the triangle is outside the picture")
    span = np.minimum(highest - lowest, _MOST_PIXELS)
    nearest = seen[np.abs(seen - seen.clip(0, size)).sum(axis=1).argmin()]
    middle = nearest if around is None else float_array(around, "around", (2,))
    x, y = np.floor(middle - span / 2).clip(lowest, highest - span).astype(int).tolist()
    return x, y, int(span[0]), int(span[1])


def _mean_weights(coverage: Coverage) -> Array:
    return np.asarray(coverage.weights.sum(axis=2) / np.maximum(coverage.is_covered.sum(axis=2), 1)[..., None])


def _drawing(coverage: Coverage, shown_cell: int) -> Any:
    """Pillow does not smooth its lines, so they are drawn larger and reduced."""
    (x, y, width, height), cell = coverage.pixels, _SMOOTHING * shown_cell
    page, radius = Page((cell * width, cell * height)), max(cell / 16, 5)
    strengths = 0.4 * coverage.is_covered.mean(axis=-1)[..., None]
    tints = np.rint(255 * (1 - strengths) + strengths * (_mean_weights(coverage) @ _CORNER_COLORS)).astype(int)
    for row, column in np.ndindex(height, width):
        box = column * cell, row * cell, (column + 1) * cell, (row + 1) * cell
        page.pen.rectangle(box, tuple(tints[row, column]), (205, 208, 214))
    corners = (coverage.corners - (x, y)) * cell
    for start, end in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        if np.abs([start, end]).max() < 2**24:
            page.pen.line((*start, *end), INK, 3)
    for row, column, sample in np.ndindex(coverage.is_covered.shape):
        place, color = ((column, row) + coverage.places[sample]) * cell, coverage.weights[row, column, sample]
        if coverage.is_covered[row, column, sample]:
            page.pen.circle(tuple(place), radius, tuple(np.rint(color @ _CORNER_COLORS).astype(int)), INK)
        else:
            page.pen.circle(tuple(place), 0.6 * radius, None, (170, 175, 184), 2)
    for corner, color in zip(corners, _CORNER_COLORS, strict=True):
        if np.abs(corner).max() < 2**24:
            page.pen.regular_polygon((*corner, 16), 4, 45, tuple(color), INK, 2)
    return page.image.reduce(_SMOOTHING)
