"""The cameras, meshes and scenes that the picture tests share."""

import numpy as np

import renderer as rd
from tests.picture import reference

SIZE = WIDTH, HEIGHT = 45, 29
MIDDLE = HEIGHT // 2, WIDTH // 2
DATA = ("depth", "normal", "instance")
EVERYTHING = ("color", "hdr", *DATA)
QUAD = np.array([[0, 1, 2], [0, 2, 3]])
CARD_UVS = np.array([[0.0, 1], [1, 1], [1, 0], [0, 0]])
TOWARDS = (0, 0, 1)
"""The normal of a card, and the way to the eye in `head_on`."""


def unlit(color="white", **fields):
    return rd.Material(color, shading="unlit", **fields)


def card(material=None, z=0.0, size=SIZE, centre=(0, 0), **attributes):
    """A rectangle that faces +Z. At its default size it exactly fills the frame of `head_on`."""
    corners = (CARD_UVS - 0.5) * (1, -1) * size + centre
    return rd.Mesh(np.column_stack([corners, np.full(4, z)]), QUAD, material=material, **attributes)


def scene_of(*contents, environment=None):
    """Ids count from 1, and there is no light but what is given."""
    scene = rd.Scene()
    scene.environment = environment
    for content in contents:
        scene.add(content)
    return scene


def head_on(scene, **settings):
    """Looks down -Z from z = 10, at one pixel for each unit."""
    settings = {"size": SIZE, "samples": 1, "outputs": EVERYTHING} | settings
    return rd.render(scene, rd.Camera.orthographic((0, 0, 10), (0, 0, 0), height=settings["size"][1]), **settings)


def light_of(*contents, environment=None):
    return head_on(scene_of(*contents, environment=environment), outputs=("hdr",)).hdr[..., :3]


def card_points():
    """The point of the plane z = 0 that each pixel of `head_on` sees."""
    flat = (reference.pixel_centres(SIZE) - np.divide(SIZE, 2)) * (1, -1)
    return np.dstack([flat, np.zeros((HEIGHT, WIDTH))])


def nearest_texture(pixels, **sampler):
    return rd.Texture(pixels, mag_filter="nearest", min_filter="nearest", mip_filter=None, **sampler)


def soup(rng, count=5, material=None, **attributes):
    """Loose triangles in a lopsided box."""
    positions = rng.uniform(-1, 1, (3 * count, 3)) * (1, 0.8, 0.6)
    return rd.Mesh(positions, np.arange(3 * count).reshape(-1, 3), material=material, **attributes)


def pose(rng, reach=1.2, even=False, mirrored=False):
    """A random move, turn and scale."""
    scale = rng.uniform(0.6, 1.3, 1 if even else 3) * np.array([-1 if mirrored else 1, 1, 1])
    turn = rd.rotation(rng.normal(size=3), rng.uniform(0, 360))
    return rd.translation(rng.uniform(-reach, reach, 3) * (1, 0.6, 0.8)) @ turn @ rd.scaling(scale)


def looking(eye, target=(0, 0, 0), up=(0, 1, 0), yfov=40, size=SIZE, **planes):
    """One perspective camera, as the renderer takes it and as the reference does."""
    own = reference.Eye(reference.look_at(eye, target, up), reference.perspective(yfov, size), size, **planes)
    return rd.Camera.look_at(eye, target, up, yfov, **planes), own


def surfaces_of(scene):
    """The scene's meshes for the reference, with world matrices worked out here."""

    def world_from(node):
        if node is None:
            return np.eye(4)
        local = node.matrix.copy()
        local[:3, 3] += node.pivot - local[:3, :3] @ node.pivot
        return world_from(node.parent) @ local

    return [
        reference.Surface(
            node.id, mesh.positions, mesh.faces, mesh.normals, world_from(node), mesh.material.double_sided
        )
        for node in scene.nodes
        if (mesh := node.mesh) is not None
    ]


def still_life(seed):
    """A little of everything, under two lights and the studio."""
    rng = np.random.default_rng(seed)
    scene = scene_of(rd.DirectionalLight((-1, -2, -1)), rd.PointLight((1, 2, 2), 9), environment=rd.Environment())
    group = scene.add(None, pose(rng, reach=0.2))
    lace = rd.Material(base_color_texture=rng.integers(0, 256, (4, 4, 4), np.uint8), alpha_mode="mask")
    box = rd.box((0.8, 0.5, 0.6), material=rd.Material("orange", double_sided=False))
    for mesh in (
        box,
        box,
        rd.sphere(0.5, 12, material=rd.Material("gold", 1, 0.3)),
        rd.sphere(0.5, 8, material=rd.Material("skyblue", opacity=0.6)),
        rd.box(0.8, material=lace),
        soup(rng, 3, colors=rng.random((9, 3))),
        rd.Points(rng.uniform(-1, 1, (9, 3)), rng.random((9, 3))),
        rd.Lines(rng.uniform(-1, 1, (4, 3)), size=2),
    ):
        scene.add(mesh, pose(rng, mirrored=rng.random() < 0.3), group if rng.random() < 0.5 else None)
    return scene
