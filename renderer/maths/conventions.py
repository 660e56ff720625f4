"""Poses and projections as other software has them. All matrices here act on column vectors."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths import projections
from renderer.maths.arrays import Array, Size, float_array, image_size, numeric_array, one_of, positive

Convention: TypeAlias = Literal["opengl", "opencv", "direct3d", "unity"]


class _Axes(NamedTuple):
    world: tuple[int, int, int]
    camera: tuple[int, int, int]
    """The signs that take OpenGL's axes to these."""


_AXES: dict[str, _Axes] = {
    "opengl": _Axes((1, 1, 1), (1, 1, 1)),
    "opencv": _Axes((1, 1, 1), (1, -1, -1)),
    "direct3d": _Axes((1, 1, -1), (1, 1, -1)),
    "unity": _Axes((1, 1, -1), (1, 1, -1)),
}
_DIRECT3D_FROM_OPENGL_CLIP = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0.5, 0.5], [0, 0, 0, 1]])


def convert_pose(matrix: ArrayLike, source: Convention, target: Convention, *, camera: bool = True) -> Array:
    """A camera's `world_from_camera`, or with `camera=False` a node's matrix; or a stack of either."""
    poses = numeric_array(matrix, "matrix")
    if poses.shape[-2:] != (4, 4):
        raise InputError(f"matrix must have shape (4, 4) or (N, 4, 4), not {poses.shape}")
    was, will_be = _axes(source, "source"), _axes(target, "target")
    world, own = (np.append(np.multiply(a, b), 1.0) for a, b in zip(was, will_be, strict=True))
    return np.asarray(world[:, None] * poses * (own if camera else world) + 0.0)


def convert_projection(
    matrix: ArrayLike,
    source: Convention,
    target: Convention,
    *,
    size: Size | None = None,
    near: float | None = None,
    far: float | None = None,
) -> Array:
    """`clip_from_view`, which for OpenCV is the 3x3 `K`. That needs the picture's `size`, and has no near or far."""
    _axes(source, "source"), _axes(target, "target")
    if "opencv" in (source, target) and size is None:
        raise InputError("OpenCV's K is in pixels, so size= must be given")
    if source == "opencv":
        planes = positive(near, "near"), positive(far, "far")
        if planes[1] <= planes[0]:
            raise InputError(f"far must be beyond near, but near is {near} and far is {far}")
        classic = projections.from_intrinsics(float_array(matrix, "matrix", (3, 3)), image_size(size), *planes)
    else:
        clip_from_classic, view_from_classic = _frames(source)
        classic = np.linalg.inv(clip_from_classic) @ float_array(matrix, "matrix", (4, 4)) @ view_from_classic
    if target == "opencv":
        return projections.to_intrinsics(classic, image_size(size))
    clip_from_classic, view_from_classic = _frames(target)
    return np.asarray(clip_from_classic @ classic @ view_from_classic + 0.0)


def _axes(convention: Convention, name: str) -> _Axes:
    return _AXES[one_of(convention, name, tuple(_AXES))]


def _frames(convention: Convention) -> tuple[Array, Array]:
    """Unity's `Camera.projectionMatrix` is OpenGL's, whichever way its transforms face."""
    if convention == "direct3d":
        return _DIRECT3D_FROM_OPENGL_CLIP, np.diag([*_AXES[convention].camera, 1.0])
    return np.eye(4), np.eye(4)
