"""`render` and `render_views` for any process. One that was forked after OpenGL was loaded has another draw for it."""

import itertools
import os
import threading
import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from renderer.errors import InputError, warn
from renderer.formats.frame import Frame, Frames
from renderer.gpu.devices import checked_request
from renderer.gpu.forks import is_unsafe_fork
from renderer.pipeline import renderer as local
from renderer.pipeline.progress import reporting
from renderer.pipeline.residents import as_scene
from renderer.pipeline.settings import Settings
from renderer.scene.camera import Camera
from renderer.scene.graph import Scene

if TYPE_CHECKING:
    from renderer.batch.process import RenderProcess

STALL_SECONDS = 300.0
_of_this_thread = threading.local()


def render(scene: Any, camera: Camera | None = None, **settings: Any) -> Frame:
    """`Renderer.render`, on this thread's own renderer, which is opened by the first call."""
    if not is_unsafe_fork():
        return local.render(scene, camera, **settings)
    frame: Frame = _proxy().call("render", scene, camera, settings)
    return frame


def render_views(scene: Any, cameras: Iterable[Camera], **settings: Any) -> Frames:
    """`Renderer.render_views`, on this thread's own renderer."""
    if not is_unsafe_fork():
        return local.render_views(scene, cameras, **settings)
    listed = list(cameras) if isinstance(cameras, Iterable) else cameras
    frames: Frames = _proxy().call("render_views", scene, listed, settings)
    return frames


class _Proxy:
    """A scene crosses to the render process once, and again only when it has been edited."""

    def __init__(self, process: "RenderProcess") -> None:
        self.process, self.owner = process, os.getpid()
        weakref.finalize(self, process.close)
        self._sent: weakref.WeakKeyDictionary[Scene, tuple[int, object]] = weakref.WeakKeyDictionary()
        self._keys = itertools.count()

    def call(self, method: str, content: Any, cameras: Any, keywords: dict[str, Any]) -> Any:
        scene, progress = as_scene(content), keywords.pop("progress", None)
        is_slow = Settings.from_keywords({"quality": keywords.get("quality")}).is_best
        if isinstance(background := keywords.get("background"), str | os.PathLike):
            # The other process's working folder does not follow this one's.
            keywords["background"] = Settings.from_keywords({"background": background}).background
        stamp = scene.revision, scene.animations
        key, sent_stamp = self._sent.get(scene) or (next(self._keys), None)
        kept = {key, *(other for other, _ in self._sent.values())}
        with reporting(progress, is_slow) as report:
            try:
                self.process.send(
                    "frames", method, key, None if stamp == sent_stamp else scene, kept, cameras, keywords
                )
            except (TypeError, AttributeError) as error:
                raise InputError(f"in a forked process, what is rendered must pickle: {error}") from None
            self._sent[scene] = key, stamp
            try:
                while (message := self.process.receive(STALL_SECONDS))[0] == "progress":
                    if report is not None:
                        report(message[1])
            except BaseException:
                self.process.close()  # Otherwise the next call would get this one's answer.
                raise
        _, result, notes = message
        for note in notes:
            warn(note)
        if isinstance(result, Exception):
            raise result
        return result


def _proxy() -> _Proxy:
    from renderer.batch.process import RenderProcess

    proxy: _Proxy | None = getattr(_of_this_thread, "proxy", None)
    if proxy is None or proxy.owner != os.getpid() or not proxy.process.is_alive:
        proxy = _of_this_thread.proxy = _Proxy(RenderProcess(checked_request(None)))
        for message in proxy.process.warnings:
            warn(message)
    return proxy
