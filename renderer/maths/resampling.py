"""Changing the size of a picture of light."""

import numpy as np

from renderer.maths.arrays import Array, Size


def resample_by_area(image: Array, size: Size) -> Array:
    """(H, W, C) floats at another size. Each pixel is the mean of what it covers, so a sun keeps its power."""
    for length in size[::-1]:
        if (old := len(image)) != length:
            edges = np.linspace(0, old, length + 1)
            means = np.zeros((length, *image.shape[1:]), np.float32)
            for step in range(-(-old // length) + 1):
                rows = edges[:-1].astype(np.intp) + step
                shares = np.maximum(np.minimum(rows + 1, edges[1:]) - np.maximum(rows, edges[:-1]), 0) * length / old
                means += image[np.minimum(rows, old - 1)] * shares[:, None, None].astype(np.float32)
            image = means
        image = image.swapaxes(0, 1)
    return image
