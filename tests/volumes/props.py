"""Small fields whose pictures are known, and ways to look at them."""

import numpy as np

import renderer as rd

SIZE = (47, 35)


def fog(opacity=0.1, color="white", shape=(9, 7, 11), **options):
    """An even volume, in which one unit of length has this opacity."""
    transfer = rd.TransferFunction([color], opacity)
    return rd.Volume(np.ones(shape, np.uint8), **{"transfer": transfer, "opacity_distance": 1} | options)


def distances(centre=(15.3, 13.6, 12.1), shape=(32, 28, 25), spacing=(1, 1, 1)):
    return np.linalg.norm(np.moveaxis(np.indices(shape), 0, -1) * spacing - np.array(centre), axis=-1)


def blobs(spacing=1):
    grid = {"shape": [int((length - 1) / spacing) + 1 for length in (32, 28, 25)], "spacing": spacing}
    return np.exp(-((distances(**grid) / 7) ** 2)) + 0.7 * np.exp(-((distances((8, 19, 16), **grid) / 4) ** 2))


def glowing(spacing=1, **options):
    transfer = rd.TransferFunction("viridis", [(0.1, 0), (1, 0.3)])
    return rd.Volume(blobs(spacing), spacing, **{"transfer": transfer} | options)


def from_above(x=4.0, y=3.0, height=4.0, z=50.0):
    """Down the z axis."""
    return rd.Camera.orthographic((x, y, z), (x, y, z - 1), height)


ASKEW = rd.Camera.look_at((55, 35, 60), (15, 14, 12), yfov=30)


def scene_of(*contents):
    """Each is a content, or a content and its matrix."""
    scene = rd.Scene()
    for each in contents:
        scene.add(*each) if isinstance(each, tuple) else scene.add(each)
    return scene


def pane(z, color="red", opacity=1.0, left=-50, **material):
    corners = [(left, -50, z), (50, -50, z), (50, 50, z), (left, 50, z)]
    look = rd.Material(color, opacity=opacity, **material or {"shading": "unlit"})
    return rd.Mesh(corners, [(0, 1, 2), (0, 2, 3)], material=look)


def light(scene, camera=ASKEW, **settings):
    """Premultiplied and linear."""
    hdr = rd.render(scene, camera, **{"size": SIZE, "samples": 1, "outputs": "hdr"} | settings).hdr
    return np.dstack([hdr[..., :3] * hdr[..., 3:], hdr[..., 3]])


def middle(scene, camera=None, **settings):
    return light(scene, camera or from_above(), **settings)[SIZE[1] // 2, SIZE[0] // 2]


def over(*layers):
    """Layers of (linear colour, opacity), from the front."""
    total = np.zeros(4)
    for color, opacity in layers:
        total += (1 - total[3]) * opacity * np.array([*color, 1])
    return total
