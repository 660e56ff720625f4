"""Reading back the pictures that were written, by another library than wrote them."""

import numpy as np
from PIL import Image


def pixels_of(path):
    with Image.open(path) as image:
        return np.asarray(image)
