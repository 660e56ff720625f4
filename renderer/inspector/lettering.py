"""The paper and type that the inspector's pictures share."""

import numpy as np

from renderer.formats.frame import Frame
from renderer.maths.arrays import Size
from renderer.scene.camera import Camera

PAPER, INK, FAINT_INK = (255, 255, 255, 255), (25, 28, 34, 255), (95, 101, 112, 255)


class Page:
    def __init__(self, size: Size) -> None:
        from PIL import Image, ImageDraw

        self.image: Image.Image = Image.new("RGBA", size, PAPER)
        self.pen = ImageDraw.Draw(self.image)

    def write(
        self, place: tuple[float, float], text: str, size: int, is_faint: bool = False, anchor: str = "la"
    ) -> None:
        from PIL import ImageFont

        self.pen.text(place, text, FAINT_INK if is_faint else INK, ImageFont.load_default(size), anchor)

    def frame(self, camera: Camera) -> Frame:
        return Frame({"color": np.array(self.image)}, camera)
