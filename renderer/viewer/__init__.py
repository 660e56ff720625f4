"""The interactive viewer. Nothing heavy is imported until a window is asked for.

    window -> events -> pointer, commands, ui -> session -> picture -> present -> window

`session` is all that the user has chosen, as plain data that needs no window. `picture` draws it through
`Renderer.steps`, as headless rendering does, and `app` is the loop that joins them.
"""

from typing import TYPE_CHECKING, Any

from renderer.maths.arrays import Size
from renderer.scene.camera import Camera

if TYPE_CHECKING:
    import os

    from renderer.viewer.view_files import SavedView
    from renderer.viewer.viewer import Viewer

DEFAULT_WINDOW = (1280, 720)


def view(
    scene: Any = None,
    camera: Camera | None = None,
    *,
    block: bool = True,
    size: Size = DEFAULT_WINDOW,
    panel: bool = True,
    **settings: Any,
) -> "Viewer":
    """Show a Scene, anything that `Scene.add` takes, a path or a list of paths. With none, show the demo.

    It returns when the window is closed. With `block=False` it returns at once, and the window lives for as long
    as `Viewer.step` is called. `size` is the window's, and `settings` are those of `render`.
    """
    from renderer.viewer.opening import Opener
    from renderer.viewer.session import Session
    from renderer.viewer.viewer import Viewer

    session = Session(settings)
    session.shows_panel = bool(panel)
    viewer = Viewer(Opener(session), scene, size, camera)
    if block:
        viewer.run()
    return viewer


def load_view(path: "str | os.PathLike[str]") -> "SavedView":
    """Read a view that the viewer saved."""
    from renderer.viewer.view_files import read_view

    return read_view(path)
