"""The seeded models. Each is centred on the origin and fits, or nearly fits, in the unit sphere."""

import colorsys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tools.benchmark.creature import Rig, creature
from tools.benchmark.shapes import Array, Surface, boulder, fractal_noise, round_table, small_part

_TEXTURE_SIZE = 1024


class Piece(NamedTuple):
    """A mesh with a material of its own. `color` is linear, and `texture` is sRGB."""

    surface: Surface
    color: tuple[float, float, float] = (1.0, 1.0, 1.0)
    roughness: float = 0.6
    texture: Array | None = None
    more_maps: dict[str, Array] | None = None
    """By their glTF names, such as "normalTexture"."""


class Model(NamedTuple):
    pieces: list[Piece]
    piece_of_node: Array
    matrices: Array
    rig: Rig | None = None
    """Bends the first piece."""

    @property
    def triangle_count(self) -> int:
        return sum(len(self.pieces[piece].surface.faces) for piece in self.piece_of_node)


def make_model(file_name: str, seed: int) -> Model:
    return MAKERS[file_name](generator_for(file_name, seed))


def generator_for(file_name: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, *file_name.encode()])


def rotations(axes: Array, angles: Array) -> Array:
    """(N, 3, 3) turns about axes of any length, by Rodrigues' formula."""
    cross = np.cross(np.eye(3), (axes / np.linalg.norm(axes, axis=1, keepdims=True))[:, None])
    sine, cosine = np.sin(angles)[:, None, None], np.cos(angles)[:, None, None]
    turns: Array = np.eye(3) + sine * cross + (1 - cosine) * (cross @ cross)
    return turns


def _textured(rng: np.random.Generator) -> Model:
    return _single(Piece(boulder(rng, cells=76, octaves=5, with_uvs=True), texture=_marble(rng)))


def _soft_body(rng: np.random.Generator) -> Model:
    return _single(Piece(boulder(rng, cells=34, octaves=3), color=(0.8, 0.45, 0.25)))


def _scan(rng: np.random.Generator) -> Model:
    return _single(Piece(boulder(rng, cells=408, octaves=7)))


def _bodies(rng: np.random.Generator) -> Model:
    """Bodies tumbling in mid-air, as in a physics simulation."""
    count = 1000
    centres = _jittered_lattice(rng, (10, 10, 10), spacing=0.135)
    matrices = _placed(rng, centres, rng.normal(size=(count, 3)), radius=0.055)
    return Model([_painted_part(rng, 120) for _ in range(20)], rng.integers(20, size=count), matrices)


def _assembly(rng: np.random.Generator) -> Model:
    """An exploded view of a machine, in which no two parts are alike."""
    count = 2000
    centres = _jittered_lattice(rng, (20, 10, 10), spacing=0.1)
    matrices = _placed(rng, centres, np.eye(3)[rng.integers(3, size=count)], radius=0.042)
    pieces = [_painted_part(rng, triangles) for triangles in rng.integers(80, 310, count).tolist()]
    return Model(pieces, np.arange(count), matrices)


def _crowd(rng: np.random.Generator) -> Model:
    """A few kinds of upright object, on the shelves of a warehouse."""
    count = 5000
    centres = _jittered_lattice(rng, (25, 8, 25), spacing=0.066) * (1, 1.8, 1)
    matrices = _placed(rng, centres, np.tile((0.0, 1.0, 0.0), (count, 1)), radius=0.026)
    return Model([_painted_part(rng, 80) for _ in range(20)], rng.integers(20, size=count), matrices)


def _waving_creature(rng: np.random.Generator) -> Model:
    surface, rig = creature(rng)
    return _single(Piece(surface, color=(0.25, 0.6, 0.5)))._replace(rig=rig)


def _still_life(rng: np.random.Generator) -> Model:
    """A boulder and a ring of parts, which shade each other and the table below them."""
    count = 60
    angles, radii = 2 * np.pi * np.arange(count) / count, np.resize((0.6, 0.8, 1.0), count)
    centres = np.column_stack([radii * np.cos(angles), rng.uniform(-0.2, 0.1, count), radii * np.sin(angles)])
    table, rock = np.diag([1.3, 1.3, 1.3, 1]), np.diag([0.45, 0.45, 0.45, 1])
    table[1, 3], rock[1, 3] = -0.3, 0.15
    matrices = np.vstack([[table, rock], _placed(rng, centres, rng.normal(size=(count, 3)), radius=0.09)])
    pieces = [Piece(round_table(64), (0.7, 0.7, 0.7), 0.9), Piece(boulder(rng, cells=54, octaves=4), (0.8, 0.45, 0.25))]
    pieces += [_painted_part(rng, 300) for _ in range(10)]
    return Model(pieces, np.append([0, 1], rng.integers(2, len(pieces), count)), matrices)


def _single(piece: Piece) -> Model:
    return Model([piece], np.zeros(1, np.int64), np.eye(4)[None])


def _painted_part(rng: np.random.Generator, triangles: int) -> Piece:
    # The hues stop short of magenta, which is the background.
    color = colorsys.hsv_to_rgb(rng.uniform(0, 0.65), rng.uniform(0.3, 0.9), rng.uniform(0.4, 0.9))
    return Piece(small_part(rng, triangles), color, rng.uniform(0.3, 0.9))


def _jittered_lattice(rng: np.random.Generator, shape: tuple[int, int, int], spacing: float) -> Array:
    """Points in no spatial order, so that no engine gets a front-to-back sort for free."""
    cells = rng.permutation(np.indices(shape).reshape(3, -1).T) - np.subtract(shape, 1) / 2
    points: Array = (cells + rng.uniform(-0.2, 0.2, cells.shape)) * spacing
    return points


def _placed(rng: np.random.Generator, centres: Array, axes: Array, radius: float) -> Array:
    count = len(centres)
    matrices = np.tile(np.eye(4), (count, 1, 1))
    scales = radius * rng.uniform(0.7, 1.2, (count, 1, 1))
    matrices[:, :3, :3] = rotations(axes, rng.uniform(0, 2 * np.pi, count)) * scales
    matrices[:, :3, 3] = centres
    return matrices


def _marble(rng: np.random.Generator) -> Array:
    points = np.indices((_TEXTURE_SIZE, _TEXTURE_SIZE, 1)).reshape(3, -1).T * (6 / _TEXTURE_SIZE)
    veins = 0.5 + 0.5 * np.sin(7 * fractal_noise(rng, points, octaves=6))[:, None]
    colors = veins * (225, 205, 160) + (1 - veins) * (70, 110, 95) + rng.normal(0, 5, veins.shape)
    texture: Array = colors.clip(0, 255).astype(np.uint8).reshape(_TEXTURE_SIZE, _TEXTURE_SIZE, 3)
    return texture


MAKERS: dict[str, Callable[[np.random.Generator], Model]] = {
    "textured.glb": _textured,
    "deform.glb": _soft_body,
    "scan.ply": _scan,
    "moving.glb": _bodies,
    "parts.glb": _assembly,
    "crowd.glb": _crowd,
    "skinned.glb": _waving_creature,
    "shadowed.glb": _still_life,
}
