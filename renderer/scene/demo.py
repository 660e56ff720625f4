"""The scene that `renderer render` draws when it is given no file."""

import numpy as np

from renderer.maths.arrays import Array
from renderer.maths.transforms import rotation, transform_points, translation
from renderer.scene import shapes
from renderer.scene.geometry import Mesh
from renderer.scene.graph import Scene
from renderer.scene.material import Material
from renderer.scene.texture import Texture


def demo_scene() -> Scene:
    """A still life of metal, plastic, glass and a texture, on a plinth."""
    gold = Material("#ffd787", metallic=1, roughness=0.2)
    steel = Material("#f0f2f5", metallic=1, roughness=0.06)
    copper = Material("#f7b59a", metallic=1, roughness=0.34)
    red = Material("#d62f2a", roughness=0.2)
    glass = Material("#58b8ff", roughness=0.05, opacity=0.4)
    tiles = Material(base_color_texture=Texture(_chequer("#f4efe4", "#12837a")), roughness=0.35)
    scene = Scene()
    knot_pose, box_pose = translation(-0.25, 0.87, -0.45) @ rotation("y", 22), translation(1.45, 0.36, -0.75)
    scene.add(_trefoil(gold), knot_pose, name="knot")
    scene.add(shapes.sphere(0.42, 96, material=red), translation(-1.1, 0.42, 1.25), name="red ball")
    scene.add(shapes.sphere(0.3, 96, material=steel), translation(1.05, 0.3, 1.35), name="steel ball")
    scene.add(shapes.box(0.72, material=tiles), box_pose @ rotation("y", -8), name="tiled box")
    scene.add(shapes.torus(0.3, 0.11, material=copper), translation(0.05, 0.11, 1.65), name="ring")
    scene.add(shapes.cylinder(0.22, 0.6, 64, material=glass), translation(1.55, 0.302, 0.45), name="glass")

    balls = [(-1.1, 0.42, 1.25, 0.42), (1.05, 0.3, 1.35, 0.3), (1.45, 0.36, -0.75, 0.5), (1.55, 0.2, 0.45, 0.15)]
    balls += [(x, y, z, 0.17) for x, y, z in transform_points(knot_pose, _trefoil_path(40))]
    balls += [(0.05 + 0.3 * np.cos(turn), 0.11, 1.65 + 0.3 * np.sin(turn), 0.11) for turn in np.arange(12) * np.pi / 6]
    scene.add(_plinth(balls), translation(0, -0.07, 0), name="plinth")
    return scene


def _plinth(balls: list[tuple[float, float, float, float]], radius: float = 2.3, texels: int = 128) -> Mesh:
    """A disc with an occlusion map. The balls, each x, y, z and radius, stand in for the things that hide its sky."""
    x, z = np.meshgrid(*[((np.arange(texels) + 0.5) / texels * 2 - 1) * radius] * 2)
    light = np.ones_like(x)
    for ball_x, height, ball_z, ball_radius in balls:
        light *= np.maximum(1 - height * ball_radius**2 / ((x - ball_x) ** 2 + height**2 + (z - ball_z) ** 2) ** 1.5, 0)
    disc = shapes.cylinder(radius, 0.14, 128)
    material = Material("#7f8896", roughness=0.6, occlusion_texture=Texture(light, wrap="clamp"))
    return Mesh(
        disc.positions, disc.faces, disc.normals, disc.positions[:, ::2] / (2 * radius) + 0.5, material=material
    )


def _chequer(light: str, dark: str) -> Array:
    squares = np.arange(256) // 64
    colours = np.array([list(bytes.fromhex(colour[1:])) for colour in (light, dark)], np.uint8)
    return np.asarray(colours[(squares[:, None] + squares) % 2])


def _trefoil_path(steps: int) -> Array:
    t = np.linspace(0, 2 * np.pi, steps, endpoint=False)
    return 0.33 * np.stack([np.sin(t) + 2 * np.sin(2 * t), 2 * np.cos(2 * t) - np.cos(t), -1.1 * np.sin(3 * t)], -1)


def _trefoil(material: Material, steps: int = 320, sides: int = 40) -> Mesh:
    path = _trefoil_path(steps)
    along = np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0)
    across = np.cross(along, (0, 0, 1))
    across, above = (v / np.linalg.norm(v, axis=1, keepdims=True) for v in (across, np.cross(along, across)))
    turn = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    positions = path[:, None] + 0.16 * (across[:, None] * np.cos(turn) + above[:, None] * np.sin(turn))
    a = np.arange(steps * sides).reshape(steps, sides)
    b, c, d = np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 0)
    return Mesh(positions.reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3), material=material)
