"""The renderer: a context, what is resident on it, and the calls that return frames."""

import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self

from renderer.errors import DeviceError, InputError
from renderer.formats.frame import Frame, Frames
from renderer.gpu.context import Context, Counters, open_context
from renderer.gpu.state import StateTracker
from renderer.maths.arrays import Array, Size, number, whole_number
from renderer.pipeline.delivery import Delivery
from renderer.pipeline.labels import nexts_of
from renderer.pipeline.passes import Passes, Step
from renderer.pipeline.progress import Progress, reporting
from renderer.pipeline.residents import Residents, as_scene
from renderer.pipeline.settings import Settings
from renderer.pipeline.tiles import MOST_PIXELS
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
        delivery = Delivery(self._passes, self._residents, self._working, scene, cameras, size, settings)
        with reporting(progress, is_slow=settings.is_best) as report:
            return delivery.frames(nexts, report)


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
