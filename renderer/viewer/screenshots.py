"""A screenshot that is drawn a step at a time, so that one at best quality does not freeze the window."""

from functools import partial

import numpy as np

from renderer.gpu.context import Context
from renderer.maths.arrays import Array, Size
from renderer.pipeline.passes import Step
from renderer.pipeline.renderer import Renderer
from renderer.viewer.session import Session


class Screenshot:
    """Of the view as it is now, without guides or outline."""

    def __init__(self, session: Session, renderer: Renderer, context: Context) -> None:
        self._context, self._size = context, session.size
        self._start = partial(
            renderer.steps, session.scene, session.navigator.camera, size=session.size, **session.render_settings
        )
        self.restart()

    def restart(self) -> None:
        self._steps, self.progress = self._start(), 0.0

    def advance(self) -> Array | None:
        """The pixels, after the last step."""
        step = next(self._steps)
        self.progress = step.done
        if step.done < 1:
            return None
        with self._context.current():
            return pixels_of(step, self._size)


def pixels_of(step: Step, size: Size) -> Array:
    pixels = np.empty((size[1], size[0], 4), np.uint8)
    step.targets["color"].read_into("color", pixels)
    return pixels
