"""The renderer: a context, what is resident on it, and the calls that return frames."""

import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np

from renderer.errors import DeviceError, InputError, warn
from renderer.formats.frame import Frame, Frames
from renderer.gpu.context import Context, Counters, open_context
from renderer.gpu.state import StateTracker
from renderer.maths.arrays import Array, Size, number, whole_number
from renderer.pipeline.distorted import draw_distorted
from renderer.pipeline.emptiness import explain_empty
from renderer.pipeline.labels import Elements, derive_labels, nexts_of
from renderer.pipeline.output_formats import form_of
from renderer.pipeline.passes import Passes, Step
from renderer.pipeline.programmable.locating import MovedElements
from renderer.pipeline.programmable.post import post_process_arrays
from renderer.pipeline.progress import Progress, Report, reporting
from renderer.pipeline.residents import Residents
from renderer.pipeline.residents import as_scene as as_scene
from renderer.pipeline.settings import DERIVED_OUTPUTS, OWN_PREFIX, POST_INPUTS, Settings, declared_outputs, shaders_of
from renderer.pipeline.shot import Shot
from renderer.pipeline.tiles import MOST_PIXELS, draw_in_tiles, needs_tiles
from renderer.pipeline.tracing import Tracer
from renderer.pipeline.view import View
from renderer.pipeline.workbench import Workbench
from renderer.scene.camera import DEFAULT_SIZE, Camera
from renderer.scene.geometry import Geometry
from renderer.scene.graph import Scene
from renderer.scene.shader import Shader

_of_this_thread = threading.local()


class Renderer:
    """Draws scenes on one device: "auto", "gpu", "cpu", "cuda:N" or "egl:N".

    Any thread may call it, one at a time. Its memory is freed by `close`, or when it is dropped.
    """

    def __init__(self, device: object = None) -> None:
        self._context = context = device if isinstance(device, Context) else open_context(device)
        self._close = weakref.finalize(self, context.close)
        with context.current():
            self._passes = Passes(context)
        self._residents = Residents(self._passes.bench)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Renderer({self.device!r}: {self.description})"

    @property
    def device(self) -> str:
        return self._context.device.name

    @property
    def description(self) -> str:
        return f"{self._context.renderer_name}, OpenGL {self._context.version}"

    @property
    def counters(self) -> Counters:
        """Running totals of draws, triangles, compiles and uploaded bytes."""
        return self._context.counters

    @property
    def state_tracker(self) -> StateTracker:
        """For a window that gave its own context as the device: what it draws there must set state through this."""
        return self._passes.bench.state

    def close(self) -> None:
        self._close()
        self._forget()

    @contextmanager
    def _working(self) -> Iterator[None]:
        """After a failure, anything on the device may lack its storage, and would make later frames wrong."""
        try:
            with self._context.current():
                yield
        except DeviceError:
            self._forget()
            raise

    def _forget(self) -> None:
        self._passes.forget()
        self._residents = Residents(self._passes.bench)

    def render(
        self,
        scene: Any,
        camera: Camera | None = None,
        *,
        next_camera: Camera | None = None,
        next_scene: Scene | None = None,
        progress: Progress = None,
        **settings: Any,
    ) -> Frame:
        """One view of a Scene, or of anything that `Scene.add` takes. With no camera, the scene is framed.

        The `flow` output leads to `next_camera` and `next_scene`, each of which is by default this one.
        """
        scene, checked = self._residents.posed(scene, settings)
        if camera is None:
            size = frame_size([], checked)
            camera = scene.table.derived("default camera", (scene.revision, size), lambda: Camera.frame(scene, size))
        next_cameras = None if next_camera is None else [next_camera]
        return self._render(scene, [camera], checked, progress, next_cameras, next_scene)[0]

    def render_views(
        self,
        scene: Any,
        cameras: Iterable[Camera],
        *,
        next_cameras: Iterable[Camera] | None = None,
        next_scene: Scene | None = None,
        progress: Progress = None,
        **settings: Any,
    ) -> Frames:
        """Many views of one size, as arrays with a leading axis of views."""
        if not isinstance(cameras, Iterable) or not (cameras := list(cameras)):
            raise InputError("cameras must be a list of at least one Camera")
        scene, checked = self._residents.posed(scene, settings)
        return self._render(scene, cameras, checked, progress, next_cameras, next_scene)

    def steps(self, scene: Any, camera: Camera, guides: Scene | None = None, **settings: Any) -> Iterator[Step]:
        """Draw one view a little at a time, and leave it on the device. The scene must not change meanwhile.

        The fast quality takes one step. A step's targets hold its picture until anything else is drawn.
        """
        scene, checked = self._residents.posed(scene, settings)
        size = frame_size([camera], checked)
        if camera.distortion is not None or max(size) > self._context.max_size:
            raise InputError(f"steps take no lens distortion, and at most {self._context.max_size} pixels a side")
        with self._working():
            steps = self._passes.draw_view(
                self._residents.shot(scene, size, checked, guides), View(camera, size), lane=0
            )
        while True:
            with self._working():
                step = next(steps)
            yield step
            if step.done == 1:
                return

    def compute(self, shader: Shader, geometry: Geometry, steps: int = 1, time: float = 0.0) -> None:
        """Run a compute shader once for each vertex, `steps` times. This renderer then draws what it wrote."""
        if not isinstance(shader, Shader) or shader.code.compute is None:
            raise InputError(f"compute takes a Shader(compute=...), not {shader!r}")
        if not isinstance(geometry, Geometry):
            raise InputError(f"compute works on a Mesh or Points, not a {type(geometry).__name__}")
        with self._working():
            self._residents.computer.run(shader, geometry, whole_number(steps, "steps", 0), number(time, "time"))

    def read_back(self, source: Geometry | Shader, name: str = "positions") -> Array:
        """One of a mesh's arrays, or of a shader's buffers, as compute shaders have left it."""
        if not isinstance(source, Geometry | Shader):
            raise InputError(f"read_back takes a Mesh, Points or a Shader, not a {type(source).__name__}")
        with self._working():
            return self._residents.computer.read(source, name)

    @contextmanager
    def opened(self, tracer: Tracer | None = None) -> Iterator[tuple[Workbench, Residents]]:
        """For tools that look inside: the device is current, and frames drawn meanwhile go through the tracer."""
        with self._working():
            bench, before = self._passes.bench, self._passes.bench.tracer
            bench.tracer = tracer
            try:
                yield bench, self._residents
            finally:
                bench.tracer = before

    def _render(
        self,
        scene: Scene,
        cameras: list[Camera],
        settings: Settings,
        progress: Progress,
        next_cameras: Iterable[Camera] | None,
        next_scene: Scene | None,
    ) -> Frames:
        size = frame_size(cameras, settings)
        if size[0] * size[1] > MOST_PIXELS:
            raise InputError(f"size {size[0]}x{size[1]} is over the limit of {MOST_PIXELS:,} pixels")
        later = None if next_scene is None else as_scene(next_scene)
        nexts = nexts_of(scene, cameras, "flow" in settings.outputs, next_cameras, later)
        with reporting(progress, is_slow=settings.is_best) as report:
            if any(camera.distortion for camera in cameras):
                arrays, is_empty = self._draw_each(scene, cameras, size, settings, report)
            else:
                arrays, is_empty = self._draw(scene, [View(camera, size) for camera in cameras], settings, report)
        if any(is_empty):
            first, resident = is_empty.index(True), self._residents.resident(scene, settings)
            which = (
                "The frame is empty"
                if len(cameras) == 1
                else f"{sum(is_empty)} of {len(cameras)} views are empty. In view {first}"
            )
            warn(f"{which}: {explain_empty(resident, View(cameras[first], size))}")
        if derived := DERIVED_OUTPUTS.keys() & settings.outputs:
            views = zip(Frames(arrays, cameras), nexts, strict=True)
            elements = self._elements(scene, View(cameras[0], size), settings)
            arrays |= _stacked([derive_labels(elements, one.camera, one.outputs, derived, to) for one, to in views])
        if not arrays.keys() >= set(settings.outputs):
            for name, width in declared_outputs([settings.shader, *shaders_of(scene)]).items():
                if name in settings.outputs:
                    arrays[name] = arrays[OWN_PREFIX + name][..., 0 if width == 1 else slice(width)].copy()
        return Frames({name: arrays[name] for name in settings.outputs}, cameras)

    def _draw(
        self, scene: Scene, views: list[View], settings: Settings, report: Report | None
    ) -> tuple[dict[str, Array], list[bool]]:
        """The drawn outputs, and whether each view is empty."""
        width, height = size = views[0].size
        arrays: dict[str, Array] = {
            name: np.empty((len(views), height, width, *form_of(name).channels), form_of(name).dtype)
            for name in settings.drawn_outputs
        }
        if not needs_tiles(size, self._context.max_size):
            with self._working():
                return arrays, self._draw_and_read(self._residents.shot(scene, size, settings), views, arrays, report)
        is_empty: list[bool] = []
        for index, view in enumerate(views):
            parts, own = _Parts(partial(self._draw, scene)), {name: values[index] for name, values in arrays.items()}
            draw_in_tiles(parts.draw, view, _before_post(settings), self._context.max_size, own)
            self._post_process(settings, own)
            is_empty.append(parts.are_empty)
            if report is not None:
                report(len(is_empty) / len(views))
        return arrays, is_empty

    def _draw_each(
        self, scene: Scene, cameras: list[Camera], size: Size, settings: Settings, report: Report | None
    ) -> tuple[dict[str, Array], list[bool]]:
        """As `_draw`, for cameras of which some distort."""
        results: list[dict[str, Array]] = []
        is_empty, elements = [], self._elements(scene, View(cameras[0], size), settings)
        states = [
            settings.state,
            *(part.material.state for own in scene.table.rows_of_geometries() for part in own.parts),
        ]
        if any(state and state.scissor for state in states):
            raise InputError("a scissor is in the pixels of a plain picture, and cannot go with lens distortion")
        for camera in cameras:
            parts = _Parts(partial(self._draw, scene))
            if camera.distortion:
                results.append(draw_distorted(parts.draw, elements, camera, size, _before_post(settings)))
                self._post_process(settings, results[-1])
            else:
                results.append(parts.draw(View(camera, size), settings))
            is_empty.append(parts.are_empty)
            if report is not None:
                report(len(results) / len(cameras))
        return _stacked(results), is_empty

    def _post_process(self, settings: Settings, arrays: dict[str, Array]) -> None:
        if settings.is_post_processed:
            with self._working():
                post_process_arrays(self._passes.bench, settings, arrays)

    def _elements(self, scene: Scene, view: View, settings: Settings) -> Elements:
        @contextmanager
        def shooting(own: Scene) -> Iterator[Shot]:
            with self._working():
                yield self._residents.shot(own, view.size, settings)

        return MovedElements(scene, self._passes.bench, shooting, view)

    def _draw_and_read(
        self, shot: Shot, views: list[View], arrays: dict[str, Array], report: Report | None
    ) -> list[bool]:
        """Each view is read while the next is drawn. Returns whether each is empty."""
        is_empty: list[bool] = []

        def draw(index: int) -> Step:
            for step in self._passes.draw_view(shot, views[index], lane=index % 2):
                if report is not None:
                    report((index + step.done) / len(views))
            return step

        def read(step: Step) -> None:
            for name, target in step.targets.items():
                target.read_into(name, arrays[name][len(is_empty)])
            is_empty.append(step.solid_samples is not None and step.solid_samples.count == 0)

        waiting = draw(0)
        for index in range(1, len(views)):
            drawn = draw(index)
            read(waiting)
            waiting = drawn
        self._context.gl.glFinish()  # A read would wait as long, but would hold the GIL.
        read(waiting)
        return is_empty


class _Parts:
    """Draws the plain pictures that one view is put together from, and notes whether any shows something."""

    def __init__(self, draw: Callable[[list[View], Settings, None], tuple[dict[str, Array], list[bool]]]) -> None:
        self._draw, self.are_empty = draw, True

    def draw(self, view: View, settings: Settings) -> dict[str, Array]:
        arrays, [is_empty] = self._draw([view], settings, None)
        self.are_empty &= is_empty
        return {name: values[0] for name, values in arrays.items()}


def render(scene: Any, camera: Camera | None = None, **settings: Any) -> Frame:
    """`Renderer.render`, on this thread's own renderer, which is opened by the first call."""
    return default_renderer().render(scene, camera, **settings)


def render_views(scene: Any, cameras: Iterable[Camera], **settings: Any) -> Frames:
    """`Renderer.render_views`, on this thread's own renderer."""
    return default_renderer().render_views(scene, cameras, **settings)


def compute(shader: Shader, geometry: Geometry, steps: int = 1, time: float = 0.0) -> None:
    """`Renderer.compute`, on this thread's own renderer."""
    default_renderer().compute(shader, geometry, steps, time)


def read_back(source: Geometry | Shader, name: str = "positions") -> Array:
    """`Renderer.read_back`, on this thread's own renderer."""
    return default_renderer().read_back(source, name)


def default_renderer() -> Renderer:
    if not hasattr(_of_this_thread, "renderer"):
        _of_this_thread.renderer = Renderer()
    return _of_this_thread.renderer  # type: ignore[no-any-return]


def _before_post(settings: Settings) -> Settings:
    """For the parts of a picture that is post-processed once it is whole."""
    wanted = (name for name in settings.drawn_outputs if name in POST_INPUTS)
    return (
        replace(settings, post=(), outputs=tuple(dict.fromkeys((*settings.outputs, *wanted))))
        if settings.post
        else settings
    )


def _stacked(views: list[dict[str, Array]]) -> dict[str, Array]:
    return {name: np.array([view[name] for view in views]) for name in views[0]}


def frame_size(cameras: Sequence[Camera], settings: Settings) -> Size:
    for camera in cameras:
        if not isinstance(camera, Camera):
            hint = "; render_views takes a list" if isinstance(camera, list | tuple) else ""
            raise InputError(f"a camera must be a Camera, not a {type(camera).__name__}{hint}")
    if settings.size is not None:
        return settings.size
    sizes = {camera.size for camera in cameras if camera.size is not None}
    if len(sizes) > 1:
        raise InputError(f"the cameras have different sizes, {sorted(sizes)}: give one with size=")
    return sizes.pop() if sizes else settings.background_size or DEFAULT_SIZE
