"""The scene that `renderer render` draws when it is given no file."""

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.transforms import rotation, translation
from renderer.scene import shapes
from renderer.scene.geometry import Mesh
from renderer.scene.graph import Scene
from renderer.scene.material import Material
from renderer.scene.texture import Texture


def demo_scene() -> Scene:
    """A still life of metal, plastic, glass and a texture, on a plinth."""
    scene = Scene()
    slate = Material("#39404b", roughness=0.55)
    gold = Material("#ffcf70", metallic=1, roughness=0.22)
    steel = Material("#f0f2f5", metallic=1, roughness=0.06)
    copper = Material("#f7a584", metallic=1, roughness=0.38)
    red = Material("#d62f2a", roughness=0.2)
    glass = Material("#58b8ff", roughness=0.05, opacity=0.45)
    tiles = Material(base_color_texture=Texture(_chequer("#f4efe4", "#12837a")), roughness=0.35)
    scene.add(shapes.cylinder(2.3, 0.14, 128, material=slate), translation(0, -0.07, 0), name="plinth")
    scene.add(_trefoil(gold), translation(-0.25, 1.06, -0.45) @ rotation("y", 22), name="knot")
    scene.add(shapes.sphere(0.42, 96, material=red), translation(-1.1, 0.42, 1.25), name="red ball")
    scene.add(shapes.sphere(0.3, 96, material=steel), translation(1.05, 0.3, 1.35), name="steel ball")
    scene.add(shapes.box(0.72, material=tiles), translation(1.5, 0.36, -0.6) @ rotation("y", -8), name="tiled box")
    scene.add(shapes.torus(0.3, 0.11, material=copper), translation(0.05, 0.11, 1.65), name="ring")
    scene.add(shapes.cylinder(0.24, 0.8, 64, material=glass), translation(1.6, 0.402, 0.5), name="glass")
    return scene


def _chequer(light: str, dark: str) -> Array:
    squares = np.arange(256) // 64
    colours = np.array([list(bytes.fromhex(colour[1:])) for colour in (light, dark)], np.uint8)
    return np.asarray(colours[(squares[:, None] + squares) % 2])


def _trefoil(material: Material, steps: int = 320, sides: int = 40) -> Mesh:
    t = np.linspace(0, 2 * np.pi, steps, endpoint=False)
    path = 0.33 * np.stack([np.sin(t) + 2 * np.sin(2 * t), 2 * np.cos(2 * t) - np.cos(t), -1.1 * np.sin(3 * t)], -1)
    along = np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0)
    across = np.cross(along, (0, 0, 1))
    across, above = (v / np.linalg.norm(v, axis=1, keepdims=True) for v in (across, np.cross(along, across)))
    turn = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    positions = path[:, None] + 0.16 * (across[:, None] * np.cos(turn) + above[:, None] * np.sin(turn))
    a = np.arange(steps * sides).reshape(steps, sides)
    b, c, d = np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 0)
    return Mesh(positions.reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3), material=material)
