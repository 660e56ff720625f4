"""From one call's scene, cameras and settings to its arrays: whole, in tiles, or through a distorting lens."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from renderer.errors import InputError, warn
from renderer.formats.frame import Frames
from renderer.gpu.downloads import Download
from renderer.maths.arrays import Array, Size
from renderer.pipeline.distorted import draw_distorted
from renderer.pipeline.emptiness import explain_empty
from renderer.pipeline.labels import Elements, Next, derive_labels
from renderer.pipeline.output_formats import form_of
from renderer.pipeline.passes import LANES, Passes, Step
from renderer.pipeline.programmable.locating import MovedElements
from renderer.pipeline.programmable.post import post_process_arrays
from renderer.pipeline.progress import Report
from renderer.pipeline.residents import Residents
from renderer.pipeline.settings import DERIVED_OUTPUTS, OWN_PREFIX, POST_INPUTS, Settings, declared_outputs, shaders_of
from renderer.pipeline.shot import Shot
from renderer.pipeline.tiles import draw_in_tiles, needs_tiles
from renderer.pipeline.view import View
from renderer.scene.camera import Camera
from renderer.scene.graph import Scene

_MOST_PIXELS_IN_ALL_LANES = 2**20
"""A larger frame keeps a GPU busy for long enough with two, and each lane has targets of its own."""
Drawn = tuple[dict[str, Array], list[bool]]
"""The drawn outputs, each with a leading axis of views; and whether each view is empty."""


@dataclass
class Delivery:
    passes: Passes
    residents: Residents
    working: Callable[[], AbstractContextManager[None]]
    """Makes the device current."""
    scene: Scene
    cameras: list[Camera]
    size: Size
    settings: Settings

    def frames(self, nexts: list[Next], report: Report | None) -> Frames:
        cameras, settings = self.cameras, self.settings
        views = [View(camera, self.size) for camera in cameras]
        if any(camera.distortion for camera in cameras):
            self._refuse_scissors()
            arrays, is_empty = self._draw_each(views, report)
        else:
            arrays, is_empty = self._draw(views, settings, report)
        if any(is_empty):
            first = is_empty.index(True)
            many = f"{sum(is_empty)} of {len(cameras)} views are empty. In view {first}"
            cause = explain_empty(self.residents.resident(self.scene, settings), views[first])
            warn(f"{'The frame is empty' if len(cameras) == 1 else many}: {cause}")
        if derived := DERIVED_OUTPUTS.keys() & settings.outputs:
            drawn = zip(Frames(arrays, cameras), nexts, strict=True)
            arrays |= _stacked(
                [derive_labels(self._elements, one.camera, one.outputs, derived, to) for one, to in drawn]
            )
        if own := [name for name in settings.outputs if name not in arrays]:
            widths = declared_outputs([settings.shader, *shaders_of(self.scene)])
            for name in own:
                arrays[name] = arrays[OWN_PREFIX + name][..., 0 if widths[name] == 1 else slice(widths[name])].copy()
        return Frames({name: arrays[name] for name in settings.outputs}, cameras)

    def _draw(self, views: list[View], settings: Settings, report: Report | None = None) -> Drawn:
        (width, height), longest_side = views[0].size, self.passes.bench.context.max_size
        arrays: dict[str, Array] = {
            name: np.empty((len(views), height, width, *form_of(name).channels), form_of(name).dtype)
            for name in settings.drawn_outputs
        }
        if not needs_tiles((width, height), longest_side):
            with self.working():
                shot = self.residents.shot(self.scene, (width, height), settings)
                return arrays, self._draw_and_read(shot, views, arrays, report)
        is_empty: list[bool] = []
        for index, view in enumerate(views):
            parts, own = _Parts(self._draw), {name: values[index] for name, values in arrays.items()}
            draw_in_tiles(parts.draw, view, _before_post(settings), longest_side, own)
            self._post_process(settings, own)
            is_empty.append(parts.are_empty)
            if report is not None:
                report(len(is_empty) / len(views))
        return arrays, is_empty

    def _draw_each(self, views: list[View], report: Report | None) -> Drawn:
        """For cameras of which some distort."""
        results, is_empty, settings = list[dict[str, Array]](), list[bool](), self.settings
        for view in views:
            parts = _Parts(self._draw)
            if view.camera.distortion:
                results.append(
                    draw_distorted(parts.draw, self._elements, view.camera, view.size, _before_post(settings))
                )
                self._post_process(settings, results[-1])
            else:
                results.append(parts.draw(view, settings))
            is_empty.append(parts.are_empty)
            if report is not None:
                report(len(results) / len(views))
        return _stacked(results), is_empty

    def _draw_and_read(
        self, shot: Shot, views: list[View], arrays: dict[str, Array], report: Report | None
    ) -> list[bool]:
        """Each view is read while later ones are drawn. Returns whether each is empty."""
        bench, (width, height) = self.passes.bench, views[0].size
        lanes = LANES if not bench.context.is_software and width * height <= _MOST_PIXELS_IN_ALL_LANES else 2
        waiting, is_empty = deque[tuple[Download, Step]](), list[bool]()

        def finish_oldest() -> None:
            download, step = waiting.popleft()
            download.finish()
            is_empty.append(step.solid_samples is not None and step.solid_samples.count == 0)

        for index, view in enumerate(views):
            for step in self.passes.draw_view(shot, view, lane := index % lanes):
                if report is not None:
                    report((index + step.done) / len(views))
            download = bench.kept(view.size, ("download", lane), lambda: Download(bench.context))
            wanted = [(target, name, arrays[name][index]) for name, target in step.targets.items()]
            download.start(wanted, is_last=index == len(views) - 1)
            waiting.append((download, step))
            if len(waiting) == lanes:
                finish_oldest()
        while waiting:
            finish_oldest()
        return is_empty

    def _refuse_scissors(self) -> None:
        states = self.settings.state, *(material.state for material in self.scene.table.materials())
        if any(state and state.scissor for state in states):
            raise InputError("a scissor is in the pixels of a plain picture, and cannot go with lens distortion")

    def _post_process(self, settings: Settings, arrays: dict[str, Array]) -> None:
        if settings.is_post_processed:
            with self.working():
                post_process_arrays(self.passes.bench, settings, arrays)

    @cached_property
    def _elements(self) -> Elements:
        # It must not hold this object, or the two would keep the scene alive until a collection.
        working, residents, size, settings = self.working, self.residents, self.size, self.settings

        @contextmanager
        def shooting(scene: Scene) -> Iterator[Shot]:
            with working():
                yield residents.shot(scene, size, settings)

        return MovedElements(self.scene, self.passes.bench, shooting, View(self.cameras[0], size))


class _Parts:
    """Draws the plain pictures that one view is put together from, and notes whether any shows something."""

    def __init__(self, draw: Callable[[list[View], Settings], Drawn]) -> None:
        self._draw, self.are_empty = draw, True

    def draw(self, view: View, settings: Settings) -> dict[str, Array]:
        arrays, [is_empty] = self._draw([view], settings)
        self.are_empty &= is_empty
        return {name: values[0] for name, values in arrays.items()}


def _before_post(settings: Settings) -> Settings:
    """For the parts of a picture that is post-processed once it is whole."""
    read = (name for name in settings.drawn_outputs if name in POST_INPUTS)
    return replace(settings, post=(), outputs=tuple(dict.fromkeys((*settings.outputs, *read))))


def _stacked(views: list[dict[str, Array]]) -> dict[str, Array]:
    return {name: np.array([view[name] for view in views]) for name in views[0]}
