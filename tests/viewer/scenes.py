"""Lopsided scenes whose answers are known."""

import numpy as np

import renderer as rd

FRONT = rd.Camera.look_at((0.3, 0.2, 8), (0.3, 0.2, 0), yfov=30)
RED_FRONT, GREEN_FRONT = np.array([-1.1, 0.1, 0.5]), np.array([1.4, -0.3, -0.5])
"""A point on the front of each box."""


def flat(color, **fields):
    return rd.Material(color, shading="unlit", **fields)


def two_boxes():
    scene = rd.Scene()
    scene.add(rd.box(material=flat("#ff0000", name="scarlet")), rd.translation(-1, 0, 0), name="red", id=7)
    group = scene.add(None, rd.translation(1.5, -0.5, -1), name="group", id=3)
    scene.add(rd.box(material=flat("#00ff00")), parent=group, name="green", id=40)
    return scene


def triangle_obj(width):
    return f"o part\nv 0 0 0\nv {width} 0 0\nv 0 1 0\nf 1 2 3\n"


def project(camera, size, point):
    """By way of OpenCV's form, which the viewer does not use."""
    intrinsics, pose = camera.to_opencv(size)
    x, y, w = intrinsics @ (pose @ (*point, 1))[:3]
    return np.array([x / w + 0.5, y / w + 0.5])


def count(pixels, color):
    return int((pixels[..., :3] == color).all(axis=-1).sum())
