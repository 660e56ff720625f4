"""How a data set lies on disk. Each layout is a class that writes one model, and then what all have in common."""

from renderer.batch.layouts.bop import Bop
from renderer.batch.layouts.coco import Coco
from renderer.batch.layouts.images import Layout
from renderer.batch.layouts.nerf import Nerf

LAYOUT_CLASSES: dict[str, type[Layout]] = {"images": Layout, "nerf": Nerf, "coco": Coco, "bop": Bop}

__all__ = ["LAYOUT_CLASSES", "Layout"]
