"""Scenes that each strain one thing. Settings are the defaults, at 640x480, unless a case says otherwise."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import renderer as rd
from tools.benchmark import fields, motion
from tools.benchmark.scene_files import write_model
from tools.benchmark.scenes import make_model
from tools.benchmark.shapes import Array, boulder, small_part

Frame = Callable[[int], object]
"""Does one frame's work, given its number."""
Random = np.random.Generator
SIZE = 640, 480


def _circling(scene: rd.Scene, distance: float = 3.0, **settings: Any) -> Frame:
    return lambda frame: rd.render(
        scene, rd.Camera.look_at(motion.eye_at(frame, distance)), **{"size": SIZE} | settings
    )


def _after(change: Frame, draw: Frame) -> Frame:
    return lambda frame: (change(frame), draw(frame))


def _loaded(file_name: str) -> rd.Scene:
    with TemporaryDirectory() as folder:
        write_model(make_model(file_name, seed=1), Path(folder, file_name))
        return rd.load(Path(folder, file_name))


def _model(file_name: str, _: Random, **settings: Any) -> Frame:
    return _circling(_loaded(file_name), **settings)


def _part(rng: Random, triangles: int, **material: Any) -> rd.Mesh:
    positions, faces, *_ = small_part(rng, triangles)
    return rd.Mesh(positions, faces, material=rd.Material(base_color=rng.uniform(0.3, 1, 3), **material))


def _placed(places: Array, scale: float) -> Array:
    matrices = np.tile(rd.scaling(scale), (len(places), 1, 1))
    matrices[:, :3, 3] = places
    return matrices


def _scattered(rng: Random, meshes: list[rd.Mesh], count: int, scale: float) -> rd.Scene:
    scene = rd.Scene()
    scene.add_many([meshes[at % len(meshes)] for at in range(count)], _placed(rng.uniform(-1, 1, (count, 3)), scale))
    return scene


def _tiny(rng: Random) -> Frame:
    return _circling(_scattered(rng, [_part(rng, 50) for _ in range(10)], 10, 0.3), size=(64, 64))


def _nodes(rng: Random, move: bool = False) -> Frame:
    scene = _scattered(rng, [rd.box(material=rd.Material(rng.uniform(0, 1, 3))) for _ in range(20)], 100_000, 0.01)
    nodes, matrices = scene.nodes, _placed(rng.uniform(-1, 1, (100_000, 3)), 0.01)
    draw = _circling(scene, 5)
    return _after(lambda _: scene.set_matrices(nodes, matrices), draw) if move else draw


def _turnover(rng: Random) -> Frame:
    meshes = [_part(rng, 80) for _ in range(200)]
    scene = _scattered(rng, meshes, 2000, 0.04)
    nodes = list(scene.nodes)

    def replace_ten(frame: int) -> None:
        for matrix in _placed(rng.uniform(-1, 1, (10, 3)), 0.04):
            scene.remove(nodes.pop(0))
            nodes.append(scene.add(meshes[frame % len(meshes)], matrix))

    return _after(replace_ten, _circling(scene, 5))


def _triangles(rng: Random) -> Frame:
    positions, faces, *_ = boulder(rng, cells=1291, octaves=3)
    scene = rd.Scene()
    scene.add(rd.Mesh(positions.astype(np.float32), faces))
    return _circling(scene)


def _building(rng: Random) -> Frame:
    """Twelve rooms by twelve, each with 30 objects, seen from inside one of them."""
    scene, side = rd.Scene(), 12
    scene.add(rd.plane(4.0 * side), rd.translation(2 * side, 0, 2 * side))
    walls = rd.box((3.2, 3, 0.1)), rd.box((0.1, 3, 3.2))
    for x, z in 4 * np.indices((side, side)).reshape(2, -1).T:
        scene.add(walls[0], rd.translation(x + 1.6, 1.5, z))
        scene.add(walls[1], rd.translation(x, 1.5, z + 1.6))
    meshes, count = [_part(rng, 1000) for _ in range(30)], 30 * side**2
    places = rng.uniform((0, 0.3, 0), (4 * side, 2, 4 * side), (count, 3))
    scene.add_many([meshes[at % len(meshes)] for at in range(count)], _placed(places, 0.15))
    eye = np.array([2 * side + 2, 1.6, 2 * side + 2])
    return lambda frame: rd.render(
        scene, rd.Camera.look_at(eye, eye + motion.eye_at(frame, 1) * (1, -0.1, 1), yfov=60), size=SIZE
    )


def _textures(rng: Random) -> Frame:
    images = (rng.integers(256, size=(128, 128, 3), dtype=np.uint8) for _ in range(500))
    meshes = [rd.box(material=rd.Material(base_color_texture=rd.Texture(image))) for image in images]
    return _circling(_scattered(rng, meshes, len(meshes), 0.12), 5)


def _joints(rng: Random) -> Frame:
    creature, scene = _loaded("skinned.glb"), rd.Scene()
    for matrix in _placed(rng.uniform(-1, 1, (30, 3)), 0.3):
        scene.add(creature, matrix)
    playing = list(scene.animations)
    return lambda frame: _circling(scene.at(motion.time_at(frame), playing), 5)(frame)


def _lights(rng: Random, count: int, **light: Any) -> Frame:
    scene = _loaded("shadowed.glb")
    scene.environment = None
    for place in rng.uniform((-1.3, -0.1, -1.3), (1.3, 0.8, 1.3), (count, 3)):
        scene.add(rd.PointLight(place, 3 / count, rng.uniform(0.3, 1, 3), **light))
    return _circling(scene, 3.6)


def _see_through(rng: Random, count: int, **material: Any) -> Frame:
    scene = _loaded("shadowed.glb")
    scene.add(_scattered(rng, [_part(rng, 300, **material) for _ in range(10)], count, 0.2))
    return _circling(scene, 4)


def _volume(rng: Random) -> Frame:
    scene = rd.Scene()
    scene.add(rd.Volume(fields.body(rng)), rd.translation(fields.CORNER) @ rd.scaling(fields.SPACING))
    return _circling(scene)


def _history(_: Random) -> Frame:
    scene = _loaded("parts.glb")
    return lambda frame: rd.pixel_history(scene, rd.Camera.look_at(motion.eye_at(frame, 3)), 320, 240, size=SIZE)


CASES: dict[str, Callable[[Random], Frame]] = {
    "64x64, 10 nodes": _tiny,
    "8K": partial(_model, "textured.glb", size=(7680, 4320)),
    "100,000 nodes": _nodes,
    "100,000 moving nodes": partial(_nodes, move=True),
    "10 of 2,000 nodes replaced": _turnover,
    "20M triangles": _triangles,
    "A building": _building,
    "500 textures": _textures,
    "1,950 joints": _joints,
    "256 lights": partial(_lights, count=256),
    "256 lights with a range": partial(_lights, count=256, range=0.5),
    "4 point lights with shadows": partial(_lights, count=4, shadows=True),
    "50 blended objects": partial(_see_through, count=50, opacity=0.5),
    "10 glass objects": partial(_see_through, count=10, transmission=1, thickness=0.3, roughness=0.1),
    "Ambient occlusion": partial(_model, "shadowed.glb", ambient_occlusion=True, ground_shadow=True),
    "Depth, normals and ids": partial(_model, "parts.glb", outputs=("color", "depth", "normal", "instance")),
    "Faces and positions": partial(_model, "parts.glb", outputs=("face", "position", "barycentric")),
    "The best quality": partial(_model, "shadowed.glb", quality="best", size=(256, 256)),
    "A volume": _volume,
    "A pixel's history": _history,
}
