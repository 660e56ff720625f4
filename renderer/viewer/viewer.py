"""What a program holds of an open window."""

import os
from pathlib import Path
from typing import Any, Self

from renderer.errors import DeviceError, InputError, RendererError
from renderer.maths.arrays import Size, image_size
from renderer.pipeline.residents import as_scene
from renderer.scene.camera import Camera
from renderer.scene.graph import Scene
from renderer.scene.node import Node, row_of
from renderer.viewer import saving
from renderer.viewer.opening import Opener


class Viewer:
    """Made by `renderer.view`. Use it from the thread that made it, which on macOS must be the main one."""

    def __init__(self, opener: Opener, content: Any, size: Size, camera: Camera | None = None) -> None:
        size = image_size(size)
        _check_camera(camera)
        self._session, self._opener = opener.session, opener
        if content is None or _is_path(content):
            opener.open([] if content is None else [content])
        elif isinstance(content, list | tuple) and all(map(_is_path, content)):
            opener.open(content)
        else:
            opener.show(as_scene(content))
        if camera is not None:
            opener.on_first_scene = lambda: self._session.look_through(camera)
        # Only now, so that the file is being read while these libraries load and the window opens.
        try:
            from renderer.viewer.app import App
        except ImportError as error:
            raise DeviceError(f"The viewer's libraries did not load ({error}). `renderer render` needs none.") from None

        self._app = App(opener, size)
        if opener.loader.current is None:
            try:
                opener.tick()
                self._session.tidy()
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Viewer({self._session.title!r}, {'open' if self.is_open else 'closed'})"

    @property
    def is_open(self) -> bool:
        return self._app.is_open

    @property
    def scene(self) -> Scene:
        """Edit it, or set another. Either way the camera stays where the user put it."""
        return self._session.scene

    @scene.setter
    def scene(self, content: Any) -> None:
        self._opener.show(as_scene(content), keep_view=True)

    @property
    def camera(self) -> Camera:
        self._session.tidy()
        return self._session.navigator.camera

    @camera.setter
    def camera(self, camera: Camera | None) -> None:
        """None frames the scene."""
        _check_camera(camera)
        self._session.frame(None, glide=False) if camera is None else self._session.look_through(camera)

    @property
    def selection(self) -> Node | None:
        self._session.tidy()
        return self._session.selection

    @selection.setter
    def selection(self, node: Node | None) -> None:
        if node is not None:
            row_of(self.scene.table, node, "selection")
        self._session.select(node)

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords with which `render(viewer.scene, viewer.camera, ...)` draws the window's picture."""
        return self._session.render_settings | {"size": self._session.size}

    def change(self, **settings: Any) -> None:
        """Set some of `render`'s settings."""
        self._session.change(**settings)
        self._session.tidy()

    def step(self) -> bool:
        """Answer the user, and draw whatever has changed. It never waits. Returns whether the window is still open."""
        if self.is_open:
            self._app.step(may_wait=False)
        return self.is_open

    def run(self) -> None:
        """Go on until the user closes the window."""
        with self:
            while self.is_open:
                self._app.step(may_wait=True)

    def close(self) -> None:
        self._app.close()

    def screenshot(self, path: saving.Destination = None, *, overwrite: bool = False) -> Path:
        """Save the finished picture, without the panel, guides or outline. With no path, a free name is chosen."""
        if not self.is_open:
            raise RendererError("this viewer is closed; render(viewer.scene, viewer.camera, **viewer.settings) is not")
        return saving.save_new(self._session, path, ".png", overwrite, lambda file: self._app.render().save(file))

    def save_view(self, path: saving.Destination = None, *, overwrite: bool = False) -> Path:
        """Save the view as JSON, for `renderer render --view` and `load_view`."""
        self._session.tidy()
        return saving.save_view(self._session, path, overwrite)


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _check_camera(camera: object) -> None:
    if not isinstance(camera, Camera | None):
        raise InputError(f"a camera must be a Camera, not a {type(camera).__name__}")
