"""What the benchmark asks of an engine."""

from pathlib import Path
from typing import NamedTuple, Protocol

from tools.benchmark.jobs import Job
from tools.benchmark.shapes import Array


class Picture(NamedTuple):
    color: Array
    """uint8 (H, W, 3 or 4) with row 0 at the top. It may be a flipped view: no engine pays for a copy."""
    depth: Array | None = None
    """In whatever units the engine gives, or None if the job asks for none or the engine has none to give."""


class Engine(Protocol):
    def __init__(self, job: Job, path: Path) -> None:
        """Load the file, and set up the lens, the light and the background that `motion` states."""

    def draw(self, eye: Array) -> Picture:
        """Look from `eye` at the origin, draw, and read the pixels back."""

    def draw_views(self, eyes: list[Array]) -> Picture:
        """Draw and read back each, in the engine's quickest way. Returns the last."""
        for eye in eyes:
            picture = self.draw(eye)
        return picture

    def rest_state(self) -> Array:
        """The (N, 3) vertices or the (N, 4, 4) node matrices that the job moves, in the engine's own order."""
        raise NotImplementedError("it has no way to move what it has loaded")

    def move_vertices(self, positions: Array) -> None:
        """Replace the vertices. Normals must follow."""
        raise NotImplementedError("it has no way to move a loaded file's vertices")

    def move_nodes(self, matrices: Array) -> None:
        raise NotImplementedError("it has no way to move a loaded file's nodes")

    def set_time(self, seconds: float) -> None:
        """Pose the model as the file's animation does at this time."""
        raise NotImplementedError("it plays no skinned animation")

    def move_light(self, direction: Array) -> None:
        """Turn the light, which casts shadows."""
        raise NotImplementedError("it has no shadow maps")

    def device(self) -> str:
        """The driver's name for what draws, where the engine tells."""
        return ""
