"""Where the viewer's camera is, and where it is gliding to."""

import time
from dataclasses import replace

import numpy as np

from renderer.maths.arrays import Array, Size
from renderer.scene import framing
from renderer.scene.camera import Camera
from renderer.scene.graph import Scene
from renderer.viewer.orbit import Orbit

_GLIDE_SECONDS = 0.22
_NEAREST, _FARTHEST = 1e-6, 1e4
"""The limits of zooming, in radii of the scene."""
_CLEARANCE = 6
"""In radii: enough for an orthographic camera to stand outside the grid too."""
_FLY_SPEED = 0.6
"""Radii a second."""


class Navigator:
    def __init__(self) -> None:
        self.bounds: Array = np.array([[-0.5] * 3, [0.5] * 3])
        """The scene's, when it was last measured. It sets speeds and limits, which should not follow an animation."""
        self.is_flying = False
        self.fly_speed = _FLY_SPEED
        self.orbit: Orbit
        self._glide: tuple[Orbit, float] | None = None
        self.go(Orbit(np.zeros(3), 4.0, framing.AZIMUTH, framing.ELEVATION, np.array([0.0, 1.0, 0.0])))

    @property
    def centre(self) -> Array:
        return np.asarray(self.bounds.mean(axis=0))

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(self.bounds[1] - self.bounds[0])) / 2 or 1.0

    @property
    def is_gliding(self) -> bool:
        return self._glide is not None

    def shown_camera(self) -> Camera:
        """`camera`, or a place on the way there."""
        if self._glide is not None:
            origin, start = self._glide
            if (share := (time.monotonic() - start) / _GLIDE_SECONDS) < 1:
                return self._camera_of(origin.towards(self.orbit, share * share * (3 - 2 * share)))
            self._glide = None
        return self.camera

    def go(self, orbit: Orbit, glide: bool = False) -> None:
        self._glide = (self.orbit, time.monotonic()) if glide else None
        self.orbit, self.camera = orbit, self._camera_of(orbit)
        self.own_camera: int | None = None
        """The number of the scene's camera that is looked through."""

    def look_through(self, camera: Camera, size: Size, up: Array, pivot: Array | None) -> None:
        """Use this very camera, with its roll and its clip planes, until the user moves it."""
        camera = camera if camera.distortion is None else replace(camera, distortion=None)
        self.go(Orbit.of_camera(camera, size, up, self.centre if pivot is None else pivot, self.radius))
        self.camera = camera

    def frame(self, subject: Scene, size: Size, angles: tuple[float, float] | None = None, glide: bool = True) -> None:
        """Fill the picture with `subject`, from this azimuth and elevation, or from the present ones."""
        orbit = self.orbit
        azimuth, elevation = angles or (orbit.azimuth, orbit.elevation)
        camera = Camera.frame(
            subject, size, azimuth=azimuth, elevation=elevation, yfov=orbit.yfov, orthographic=orbit.is_orthographic
        )
        self.go(Orbit.of_camera(camera, size, subject.up, subject.bounds.mean(axis=0), self.radius), glide)

    def zoom(self, factor: float, towards: Array) -> None:
        reach = self.orbit.distance / self.radius
        # Each limit only stops a move that would go further past it, as a given camera may start beyond.
        self.go(self.orbit.zoomed(min(max(factor, min(_NEAREST / reach, 1)), max(_FARTHEST / reach, 1)), towards))

    def set_orthographic(self, is_orthographic: bool) -> None:
        self.is_flying &= not is_orthographic
        self.go(replace(self.orbit, is_orthographic=is_orthographic))

    def set_field_of_view(self, yfov: float) -> None:
        """The camera moves too, so that what is at the pivot keeps its size."""
        widened = replace(self.orbit, yfov=min(max(yfov, 0.1), 170))
        self.go(replace(widened, distance=widened.distance * self.orbit.height / widened.height))

    def set_flying(self, is_flying: bool) -> None:
        if is_flying and self.orbit.is_orthographic:
            self.set_orthographic(False)  # Flying forwards would change nothing in a parallel view.
        self.is_flying = is_flying

    def fly(self, right: float, above: float, back: float) -> None:
        """Move for so many seconds in each direction. Rising is along the world's up."""
        axes = self.orbit.axes
        self.go(self.orbit.moved((right * axes[0] + above * self.orbit.up + back * axes[2]) * self._units_a_second))

    @property
    def _units_a_second(self) -> float:
        return self.fly_speed * self.radius

    def _camera_of(self, orbit: Orbit) -> Camera:
        return orbit.camera(_CLEARANCE * self.radius + float(np.linalg.norm(orbit.pivot - self.centre)))
