"""Cameras: a pose and a lens."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from renderer.errors import InputError
from renderer.maths import projections
from renderer.maths.arrays import (
    Array,
    Size,
    float_array,
    image_size,
    number,
    numeric_array,
    positive,
    read_only,
    vector,
)
from renderer.maths.distortion import Distortion
from renderer.maths.transforms import adjugate_of, affine_matrices, axis_vector
from renderer.scene import framing, sampling

if TYPE_CHECKING:
    from renderer.scene.graph import Scene

DEFAULT_SIZE = (1024, 768)
_TALLEST = 16384
_GL_FROM_OPENCV = np.diag([1.0, -1.0, -1.0, 1.0])


@dataclass(frozen=True)
class Perspective:
    yfov: float
    min_aspect: float = 0.0
    """In a frame narrower than this, the view widens so that nothing is lost at the sides."""

    def clip_from_view(self, size: Size) -> Array:
        aspect = size[0] / size[1]
        tangent = math.tan(math.radians(self.yfov) / 2) * max(1.0, self.min_aspect / aspect)
        return projections.perspective(2 * math.degrees(math.atan(tangent)), aspect, 1, 2)


@dataclass(frozen=True)
class Orthographic:
    height: float

    def clip_from_view(self, size: Size) -> Array:
        return projections.orthographic(self.height * size[0] / size[1], self.height, 1, 2)


@dataclass(frozen=True, eq=False)
class FixedLens:
    """A projection that is given whole, and so stretches with the frame."""

    matrix: Array

    def clip_from_view(self, size: Size) -> Array:
        return self.matrix


@dataclass(frozen=True, eq=False)
class Camera:
    """An immutable camera. Where `near` or `far` is None, each frame fits it to the scene."""

    view_from_world: Array
    lens: Perspective | Orthographic | FixedLens
    near: float | None = None
    far: float | None = None
    size: Size | None = None
    name: str = ""
    distortion: Distortion | None = None

    def __post_init__(self) -> None:
        view = _pose(self.view_from_world, "view_from_world")
        object.__setattr__(self, "view_from_world", read_only(view))
        if self.near is not None:
            (positive if self.is_perspective else number)(self.near, "near")
        if self.far is not None and number(self.far, "far") <= (self.near or 0):
            raise InputError(f"far must be beyond near, but near is {self.near or 0} and far is {self.far}")
        if self.size is not None:
            object.__setattr__(self, "size", image_size(self.size))

    @classmethod
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        up: str | ArrayLike = (0, 1, 0),
        yfov: float = 40.0,
        *,
        near: float | None = None,
        far: float | None = None,
    ) -> "Camera":
        """A perspective camera whose vertical field of view is `yfov` degrees."""
        return cls(_view(eye, target, up), Perspective(_field_of_view(yfov)), near, far)

    @classmethod
    def orthographic(
        cls,
        eye: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        height: float = 2.0,
        up: str | ArrayLike = (0, 1, 0),
        *,
        near: float | None = None,
        far: float | None = None,
    ) -> "Camera":
        """A parallel camera that sees `height` scene units from top to bottom."""
        return cls(_view(eye, target, up), Orthographic(positive(height, "height")), near, far)

    @classmethod
    def from_opencv(
        cls,
        K: ArrayLike,
        camera_from_world: ArrayLike,
        size: Size,
        distortion: ArrayLike | None = None,
        model: str = "pinhole",
        *,
        near: float | None = None,
        far: float | None = None,
    ) -> "Camera":
        """A camera that agrees with `cv2.projectPoints`. `camera_from_world` is `[R | t]`, 3x4 or 4x4."""
        intrinsics = float_array(K, "K", (3, 3))
        if min(intrinsics[0, 0], intrinsics[1, 1]) <= 0 or intrinsics[1, 0] or (intrinsics[2] != (0, 0, 1)).any():
            raise InputError("K must be [[fx, s, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above 0")
        pose = numeric_array(camera_from_world, "camera_from_world")
        pose = _pose(np.vstack([pose, (0, 0, 0, 1)]) if pose.shape == (3, 4) else pose, "camera_from_world")
        lens = FixedLens(projections.from_intrinsics(intrinsics, image_size(size), 1, 2))
        return cls(_GL_FROM_OPENCV @ pose, lens, near, far, size, distortion=Distortion.checked(model, distortion))

    @classmethod
    def from_matrices(cls, view_from_world: ArrayLike, clip_from_view: ArrayLike, size: Size | None = None) -> "Camera":
        """A camera from classic OpenGL matrices for column vectors. The projection's own planes clip the scene."""
        matrix = float_array(clip_from_view, "clip_from_view", (4, 4))
        if np.linalg.det(matrix) == 0:
            raise InputError("clip_from_view is singular")
        is_perspective, is_parallel = matrix[3, 2] < 0 and not matrix[:2, 3].any(), matrix[3, 3] > 0
        # Transposed, a perspective matrix is still one, but its -1 has moved to the last column.
        is_transposed = is_perspective and matrix[2, 3] == -1 != matrix[3, 2]
        if is_transposed or matrix[2:, :2].any() or matrix[3, 2:].all() or not (is_perspective or is_parallel):
            raise InputError(
                "clip_from_view must look down -Z: its third row starts (0, 0), and its last is (0, 0, -1, 0) or "
                "(0, 0, 0, 1). Transpose a matrix that was made for row vectors"
            )
        near, far = projections.clip_planes(matrix)
        if matrix[3, 2] and not 0 < near < math.inf:
            raise InputError("clip_from_view has its near plane behind the camera")
        return cls(np.asarray(view_from_world), FixedLens(matrix), near, None if far == math.inf else far, size)

    @classmethod
    def frame(
        cls,
        scene: "Scene",
        size: Size = DEFAULT_SIZE,
        *,
        azimuth: float = framing.AZIMUTH,
        elevation: float = framing.ELEVATION,
        yfov: float = framing.YFOV,
        orthographic: bool = False,
    ) -> "Camera":
        """A camera whose frame the scene nearly fills. The defaults give the view that `render` picks.

        Azimuth 0 is the front, and 90 is the right; elevation 90 is straight above.
        """
        size = image_size(size)
        axes = framing.view_axes(scene.up, number(azimuth, "azimuth"), number(elevation, "elevation", -90, 90))
        if orthographic:
            view_from_world, height = framing.fit_parallel(scene, axes, size[0] / size[1])
            return cls(view_from_world, Orthographic(height), size=size)
        yfov = _field_of_view(yfov)
        return cls(framing.fit_perspective(scene, axes, yfov, size[0] / size[1]), Perspective(yfov), size=size)

    @classmethod
    def orbit(
        cls,
        scene: "Scene",
        count: int = 24,
        *,
        azimuth: float = framing.AZIMUTH,
        elevation: float = framing.ELEVATION,
        yfov: float = framing.YFOV,
        distance: float | None = None,
    ) -> list["Camera"]:
        """Cameras evenly spaced round the scene's centre, all at one distance, from which each sees all of it."""
        lens = Perspective(_field_of_view(yfov), min_aspect=1.0)
        views = framing.fit_orbit(scene, count, azimuth, elevation, lens.yfov, distance)
        return [cls(view_from_world, lens) for view_from_world in views]

    @classmethod
    def sphere(
        cls,
        scene: "Scene",
        count: int = 24,
        *,
        elevation: tuple[float, float] = sampling.WHOLE_SPHERE,
        yfov: float = framing.YFOV,
        distance: float | None = None,
    ) -> list["Camera"]:
        """As `orbit`, but spread evenly over a sphere, or over the band of it between two elevations."""
        return cls._around(scene, sampling.even_angles(count, elevation), yfov, distance)

    @classmethod
    def random(
        cls,
        scene: "Scene",
        count: int = 24,
        *,
        seed: int = 0,
        elevation: tuple[float, float] = sampling.WHOLE_SPHERE,
        yfov: float = framing.YFOV,
        distance: float | None = None,
    ) -> list["Camera"]:
        """As `sphere`, but at random places. A seed always gives the same ones."""
        return cls._around(scene, sampling.random_angles(count, elevation, seed), yfov, distance)

    @classmethod
    def _around(
        cls, scene: "Scene", angles: tuple[Array, Array], yfov: float, distance: float | None
    ) -> list["Camera"]:
        lens = Perspective(_field_of_view(yfov), min_aspect=1.0)
        return [cls(view, lens) for view in sampling.views_at(scene, angles, lens.yfov, distance)]

    @property
    def is_perspective(self) -> bool:
        return bool(self.lens.matrix[3, 2]) if isinstance(self.lens, FixedLens) else isinstance(self.lens, Perspective)

    @property
    def world_from_view(self) -> Array:
        return np.linalg.inv(self.view_from_world)

    @property
    def eye(self) -> Array:
        return self.world_from_view[:3, 3]

    def clip_from_view(self, size: Size | None = None, near: float | None = None, far: float | None = None) -> Array:
        """The classic OpenGL projection. Unless the call or the camera says, near is 0.1 and far 100 or more."""
        near = _first_given(near, self.near, 0.1)
        far = _first_given(far, self.far, max(1000 * near, 100.0))
        return projections.with_clip_planes(self.lens.clip_from_view(self._size(size)), near, far)

    def to_opencv(self, size: Size | None = None) -> tuple[Array, Array]:
        """`K` and the 4x4 `camera_from_world` with which OpenCV projects points onto this camera's frames."""
        size = self._size(size)
        return projections.to_intrinsics(self.lens.clip_from_view(size), size), _GL_FROM_OPENCV @ self.view_from_world

    @property
    def parallel_direction(self) -> Array:
        """The way that an orthographic camera's rays travel."""
        return np.asarray(np.diff(self.unproject(np.zeros((2, 2)), (0, 1)), axis=0)[0])

    def project(self, points: ArrayLike, size: Size | None = None) -> Array:
        """The pixel of each of (N, 3) world points, as OpenCV counts them. It is NaN behind a perspective camera."""
        size = self._size(size)
        seen = self.view_from_world[:3, :3] @ (np.asarray(points, float).reshape(-1, 3) - self.eye).T
        lens = self.lens.clip_from_view(size)[[0, 1, 3]]
        if self.distortion is not None:
            flat = self.distortion.distorted(seen[:2] * [[1], [-1]] / np.where(seen[2] < 0, -seen[2], np.nan))
            seen = np.array([flat[0], -flat[1], -np.ones_like(flat[0])])
        x, y, w = lens[:, :3] @ seen + lens[:, 3:]
        w = np.where(w > 0, w, np.nan)
        return np.array([((1 + x / w) * size[0] - 1) / 2, ((1 - y / w) * size[1] - 1) / 2]).T

    def unproject(self, pixels: ArrayLike, depths: ArrayLike, size: Size | None = None) -> Array:
        """The (N, 3) world points that (N, 2) pixels show at the depths of the `depth` output."""
        size = self._size(size)
        columns, rows = np.asarray(pixels, float).reshape(-1, 2).T
        lens = self.lens.clip_from_view(size)
        z = np.asarray(depths, float) * -math.hypot(*self.view_from_world[2, :3])
        flat = np.array([(2 * columns + 1) / size[0] - 1, 1 - (2 * rows + 1) / size[1]])
        if self.is_perspective:
            flat = np.linalg.inv(lens[:2, :2]) @ (lens[:2, 2:3] - flat * lens[3, 2])
            if self.distortion is not None:
                flat = self.distortion.undistorted(flat * [[1], [-1]]) * [[1], [-1]]
            flat *= -z
        else:
            flat = np.linalg.inv(lens[:2, :2]) @ (flat * lens[3, 3] - lens[:2, 2:3] * z - lens[:2, 3:])
        seen = np.array([*flat, np.broadcast_to(z, flat[0].shape)])
        return np.asarray(self.world_from_view[:3, :3] @ seen + self.eye[:, None]).T

    def cropped(self, size: Size, corner: tuple[float, float], part: Size) -> "Camera":
        """A camera whose whole frame is a `part` of this one's, from a top-left `corner` in pixels."""
        crop = np.diag([size[0] / part[0], size[1] / part[1], 1, 1])
        crop[:2, 3] = (size[0] - 2 * corner[0] - part[0]) / part[0], (2 * corner[1] + part[1] - size[1]) / part[1]
        return replace(self, lens=FixedLens(crop @ self.lens.clip_from_view(size)), size=part)

    def placed(self, world_from_parent: Array) -> "Camera":
        """This camera, carried by a node. As glTF asks, the node's scale moves the camera but does not change it."""
        world_from_view = world_from_parent @ self.world_from_view
        left, _, right = np.linalg.svd(world_from_view[:3, :3])
        world_from_view[:3, :3] = left @ right
        return replace(self, view_from_world=np.linalg.inv(world_from_view))

    def _size(self, size: Size | None) -> Size:
        return image_size(_first_given(size, self.size, DEFAULT_SIZE))


def size_of_aspect(aspect: float) -> Size:
    """The frame of a camera that gives only its width over its height."""
    return DEFAULT_SIZE[0], round(min(max(DEFAULT_SIZE[0] / aspect, 1), _TALLEST))


def _first_given(*values: Any) -> Any:
    return next(value for value in values if value is not None)


def _pose(matrix: ArrayLike, name: str) -> Array:
    pose = affine_matrices(matrix, name)
    rows = pose[:3, :3].tolist()
    largest = max(map(abs, rows[0] + rows[1] + rows[2]))
    if not abs(adjugate_of(rows)[1]) > 1e-9 * largest * largest * largest:
        raise InputError(f"{name} is singular")
    return pose


def _view(eye: ArrayLike, target: ArrayLike, up: str | ArrayLike) -> Array:
    return projections.look_at(vector(eye, "eye"), vector(target, "target"), axis_vector(up, "up").tolist())


def _field_of_view(yfov: float) -> float:
    if not 0 < number(yfov, "yfov") < 180:
        raise InputError(f"yfov is in degrees and must be between 0 and 180, not {yfov}")
    return float(yfov)
