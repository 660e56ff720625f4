"""The seeded volumes and the point cloud, and how every engine is to show them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from tools.benchmark.shapes import Array, fractal_noise

SIDE = 256
SPACING = 1.5 / (SIDE - 1)
CORNER = (-0.75, -0.75, -0.75)
STEP = 0.8
"""Voxels. It is what pygfx takes for this size, and cannot be changed there."""
LEVEL = 150
TRANSFERS = {
    "body.npy": ((30, (0.8, 0.55, 0.4), 0), (50, (0.9, 0.65, 0.5), 0.1), (70, (0.9, 0.65, 0.5), 0),
                 (120, (0.7, 0.3, 0.2), 0), (170, (0.95, 0.9, 0.8), 0.7), (255, (1.0, 1.0, 1.0), 0.8)),
    "smoke.npy": ((0, (0.1, 0.3, 0.6), 0.008), (128, (0.2, 0.7, 0.5), 0.02), (255, (1.0, 0.9, 0.2), 0.06)),
}  # fmt: skip
"""Rows of a value, its colour, and the opacity of one voxel."""
GREYS = ((0, (0.0, 0.0, 0.0), 1), (255, (1.0, 1.0, 1.0), 1))
POINT_COUNT, POINT_SIZE = 5_000_000, 2


def _noise(rng: np.random.Generator, side: int, octaves: int) -> Array:
    points = np.indices((side,) * 3, np.float32).reshape(3, -1).T * (2 / (side - 1)) - 1
    return fractal_noise(rng, points, octaves).reshape((side,) * 3)


def body(rng: np.random.Generator, side: int = SIDE) -> Array:
    """Like a CT scan, in bytes: noisy air, then soft tissue, round a cage of bone with vessels in it."""
    x, y, z = np.ogrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j, -1 : 1 : side * 1j]
    radii = np.sqrt((x / 0.88) ** 2 + (y / 0.94) ** 2 + (z / 0.82) ** 2) + 0.05 * _noise(rng, side, 2)
    first, second = _noise(rng, side, 3), _noise(rng, side, 3)

    def within(distance: Array) -> Array:
        return np.asarray(np.clip(0.5 - distance * side / 5, 0, 1), np.float32)

    cage = within(np.abs(radii - 0.82) - 0.04) * within(np.sin(25 * first) / 30)
    vessels = within(np.hypot(first, second) / 3 - 0.025) * within(radii - 0.72)
    values = 10 + 80 * within(radii - 1) + 130 * cage + 90 * vessels + rng.normal(0, 2, radii.shape)
    return np.asarray(values.clip(0, 255), np.uint8)


def smoke(rng: np.random.Generator, side: int = SIDE) -> Array:
    """Like a simulation's field. No voxel is clear and few rays end early, so nothing can be skipped."""
    return np.asarray((128 + 110 * _noise(rng, side, 4)).clip(0, 255), np.uint8)


def cloud(rng: np.random.Generator, count: int = POINT_COUNT) -> Array:
    """Records of coloured points on a boulder, with a scanner's noise, in no spatial order."""
    directions = rng.normal(size=(count, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    heights = fractal_noise(rng, directions, octaves=5)
    records = np.empty(count, [("position", "<f4", 3), ("color", "u1", 3)])
    records["position"] = directions * (0.85 + 0.15 * heights + rng.normal(0, 0.001, count))[:, None]
    records["color"] = ((120, 170, 90) + heights[:, None] * (110, 40, 50)).clip(0, 255)
    return records


FIELDS: dict[str, Callable[[np.random.Generator], Array]] = {"body.npy": body, "smoke.npy": smoke, "cloud.ply": cloud}


def write_field(values: Array, path: Path) -> None:
    if path.suffix == ".npy":
        np.save(path, values)
        return
    properties = [f"property float {axis}" for axis in "xyz"] + [
        f"property uchar {c}" for c in ("red", "green", "blue")
    ]
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(values)}", *properties, "end_header\n"]
    path.write_bytes("\n".join(header).encode() + values.tobytes())


def sky(height: int, width: int) -> Array:
    """uint8 RGB, for the peers that have no environment of their own. What it shows does not change their work."""
    return np.repeat(np.linspace(255, 90, height).astype(np.uint8), 3 * width).reshape(height, width, 3)
