"""What is behind the scene: a colour, an image or the environment."""

from functools import lru_cache

import numpy as np

from renderer.errors import InputError
from renderer.gpu.context import Context
from renderer.gpu.programs import Program
from renderer.gpu.targets import Fill
from renderer.gpu.textures import DeviceTexture, ImageTexture
from renderer.maths.arrays import Array, Size
from renderer.maths.colour import Rgba, linear_from_srgb
from renderer.pipeline.environment import ResidentEnvironment
from renderer.pipeline.settings import Settings
from renderer.pipeline.slots import SLOTS


class Backdrop:
    def __init__(
        self, context: Context, settings: Settings, size: Size, environment: ResidentEnvironment | None
    ) -> None:
        background, self._blur = settings.background, settings.background_blur
        self.is_plain = isinstance(background, tuple)
        self.defines: dict[str, object] = {}
        self.clear_values: dict[str, Fill] = {}
        self._texture: DeviceTexture | None = None
        if isinstance(background, tuple):
            self.clear_values = _clear_values(background)
            if not any(background):
                self.defines["NO_BACKGROUND"] = 1
        elif isinstance(background, str):
            if environment is None:
                raise InputError("background is 'environment', but scene.environment is None")
            self._texture, self.defines = environment.panorama, {"ENVIRONMENT_BACKGROUND": 1}
            if self._blur:
                self.defines["BLURRED_BACKGROUND"] = 1
        else:
            self._texture = ImageTexture(context, covering(background, size), srgb=True, mipmaps=False)
            self.defines = {"IMAGE_BACKGROUND": 1}

    def bind(self, program: Program) -> None:
        program.set("background_blur", np.array(self._blur, np.float32))
        if self._texture is None:
            program.set("background_color", np.array(self.clear_values["hdr"], np.float32))
        else:
            self._texture.bind(SLOTS["backdrop"])


@lru_cache(16)
def _clear_values(color: Rgba) -> dict[str, Fill]:
    return {"color": color, "hdr": (*linear_from_srgb(color[:3]).tolist(), color[3])}


def covering(pixels: Array, size: Size) -> Array:
    """The image at the frame's size: as it is, or else scaled to cover the frame and cropped about its middle."""
    if pixels.shape[1::-1] == size:
        return pixels
    from PIL import Image, ImageOps

    return np.asarray(ImageOps.fit(Image.fromarray(pixels), size))
