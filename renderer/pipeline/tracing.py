"""Where the inspector hooks into a frame. A frame with no tracer pays one test for each draw."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from renderer.maths.arrays import Array
from renderer.pipeline.queue import Draw
from renderer.pipeline.shot import Sight
from renderer.pipeline.variants import PassKind
from renderer.pipeline.volumes.resident import Placed


class Call(NamedTuple):
    """All that one draw over surfaces is made from."""

    sight: Sight
    draw: Draw
    kind: PassKind
    uniforms: Mapping[str, Array] = {}


class VolumeCall(NamedTuple):
    """One solid volume, or see-through ones that are drawn together."""

    sight: Sight
    volumes: list[Placed]
    outputs: tuple[str, ...]
    samples: int = 1
    is_refinement: bool = False
    """Whether it draws again only the pixels on edges."""

    @property
    def is_solid(self) -> bool:
        return self.volumes[0].volume.mode == "first"


class Tracer:
    """Is handed each piece of work, and must do it, or whatever stands for it."""

    sees_hidden_faces = False
    """Whether the faces that could be skipped unseen must be drawn too."""
    redraws_shadows = False

    def draw(self, call: Call, run: Callable[[Call], None]) -> None:
        run(call)

    def draw_volumes(self, call: VolumeCall, run: Callable[[], None]) -> None:
        run()

    def cover(self, name: str, run: Callable[[], None]) -> None:
        """A pass over the whole of a target. `name` is its fragment shader's."""
        run()
