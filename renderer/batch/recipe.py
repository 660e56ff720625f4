"""What a batch does with each model."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from renderer.errors import InputError
from renderer.formats.environments import load_environment
from renderer.formats.loading import checked_asset_root, path_argument
from renderer.maths.arrays import Size, number, one_of, positive, whole_number
from renderer.pipeline.settings import Settings
from renderer.scene.camera import DEFAULT_SIZE, Camera
from renderer.scene.graph import Scene
from renderer.scene.shader import Shader
from renderer.scene.texture import Texture

LAYOUTS = ("images", "nerf", "coco", "bop")
SAMPLERS = ("ring", "sphere", "random")
IMAGE_FORMATS = ("png", "jpg", "webp")
DATA_FORMATS = ("npz", "exr")
_PLACING = ("azimuth", "elevation", "yfov", "distance", "orthographic")


@dataclass(frozen=True)
class Recipe:
    """Make one with `from_keywords`. Anything that changes the files belongs here, and nothing else does."""

    layout: str = "images"
    views: int = 1
    cameras: str | Sequence[Camera] = "ring"
    seed: int = 0
    azimuth: float | None = None
    elevation: float | tuple[float, float] | None = None
    yfov: float | None = None
    distance: float | None = None
    orthographic: bool | None = None
    normalize: bool = False
    up: Any = None
    variant: str | None = None
    environment: str | None = None
    environment_rotation: float | None = None
    asset_root: Path | None = None
    strict: bool = False
    labels: bool = False
    image_format: str = "png"
    data_format: str = "npz"
    millimeters: float = 1000.0
    settings: Settings = field(default_factory=Settings)

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> "Recipe":
        """Every mistake that does not depend on a model is found here, once. None stands for a default."""
        given = {name: value for name, value in keywords.items() if value is not None}
        own = {each.name: given.pop(each.name) for each in fields(cls)[:-1] if each.name in given}
        if own.get("layout") in ("coco", "bop"):
            given.setdefault("background", "black")  # Their readers drop alpha, which would leave jagged edges.
        if "views" in own and not isinstance(own.get("cameras", ""), str):
            raise InputError("views cannot be used with a list of cameras")
        recipe = cls(**own, settings=Settings.from_keywords(given))._checked()
        _ = recipe.digest  # Worked out here, it travels with each job.
        return recipe

    def _checked(self) -> "Recipe":
        one_of(self.layout, "layout", LAYOUTS)
        one_of(self.image_format, "image_format", IMAGE_FORMATS)
        one_of(self.data_format, "data_format", DATA_FORMATS)
        cameras, root = self._checked_cameras(), checked_asset_root(self.asset_root)
        sizes = set() if isinstance(cameras, str) else {camera.size for camera in cameras} - {None}
        if len(sizes) > 1 and self.settings.size is None:
            raise InputError("the cameras have different sizes: give one with size=")
        size = self.settings.size or next(iter(sizes), None) or self.settings.background_size or DEFAULT_SIZE
        environment = self.environment
        if environment not in (None, "none"):
            environment = str(path_argument(environment, "environment").absolute())
            load_environment(environment)
        recipe = replace(
            self,
            views=whole_number(self.views, "views", 1, 999_999) if isinstance(cameras, str) else len(cameras),
            cameras=cameras,
            seed=whole_number(self.seed, "seed", 0, 2**64 - 1),
            environment=environment,
            environment_rotation=number(self.environment_rotation or 0, "environment_rotation"),
            asset_root=root and root.absolute(),
            millimeters=positive(self.millimeters, "millimeters"),
            settings=replace(self.settings, size=size),
        )
        scene = Scene()
        scene.up = "y" if self.up is None else self.up
        for camera in recipe.cameras_for(scene, ""):
            _check_lens(self.layout, camera)
        if "flow" in self.settings.outputs and recipe.views == 1:
            raise InputError("flow leads from each view to the next, so it needs at least two")
        if self.layout != "images" and "color" not in self.settings.outputs:
            raise InputError(f"the {self.layout} layout needs color among the outputs")
        return recipe

    def _checked_cameras(self) -> str | tuple[Camera, ...]:
        if isinstance(self.cameras, str):
            allowed = {"ring": _PLACING, "sphere": _PLACING[1:-1], "random": _PLACING[1:-1]}
            if stray := self._placing.keys() - allowed[one_of(self.cameras, "cameras", SAMPLERS)]:
                raise InputError(f"{min(stray)} cannot be used with {self.cameras} cameras")
            if self.orthographic and (self.views != 1 or self.yfov is not None or self.distance is not None):
                raise InputError("orthographic is for one view, and takes no yfov or distance")
            return self.cameras
        listed: tuple[Any, ...] = tuple(self.cameras) if isinstance(self.cameras, Sequence) else ()
        if not listed or not all(isinstance(camera, Camera) for camera in listed):
            raise InputError(f"cameras must be one of {', '.join(SAMPLERS)}, or a list of at least one Camera")
        if self._placing:
            raise InputError(f"{min(self._placing)} cannot be used with a list of cameras")
        return listed

    @property
    def _placing(self) -> dict[str, Any]:
        return {name: value for name in _PLACING if (value := getattr(self, name)) is not None and value is not False}

    @property
    def size(self) -> Size:
        assert self.settings.size is not None
        return self.settings.size

    def cameras_for(self, scene: Scene, name: str) -> list[Camera]:
        if not isinstance(self.cameras, str):
            return list(self.cameras)
        if self.cameras == "sphere":
            return Camera.sphere(scene, self.views, **self._placing)
        if self.cameras == "random":
            # From the name, so that a model's views do not depend on the others, the shard or the order.
            return Camera.random(scene, self.views, seed=int(digest_of([self.seed, name])[:16], 16), **self._placing)
        if self.views == 1 and self.distance is None:
            return [Camera.frame(scene, self.size, **self._placing)]
        return Camera.orbit(scene, self.views, **self._placing)

    @cached_property
    def digest(self) -> str:
        """Defaults are left out, so that a release which only adds an option puts no data set out of date."""
        contents = None if self.environment in (None, "none") else _hash(Path(str(self.environment)).read_bytes())
        return digest_of(replace(self, environment=contents or self.environment))


def _check_lens(layout: str, camera: Camera) -> None:
    most_coefficients = {"nerf": 5, "bop": 0}.get(layout)
    if most_coefficients is not None:
        if not camera.is_perspective:
            raise InputError(f"the {layout} layout has no form for an orthographic camera")
        if camera.distortion and (not most_coefficients or any(camera.distortion.coefficients[most_coefficients:])):
            raise InputError(f"the {layout} layout has no form for this lens distortion")


def digest_of(value: Any) -> str:
    return _hash(json.dumps(value, sort_keys=True, default=_plain).encode())


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _plain(value: Any) -> Any:
    if isinstance(value, Shader):
        texts = {
            stage: (own.code, own.version, own.extensions, own.libraries) for stage, own in value.code.texts.items()
        }
        return [texts, dict(value.uniforms), value.reach]
    if isinstance(value, Texture):  # Not the file that it may have come from.
        return [getattr(value, each.name) for each in fields(Texture)]
    if is_dataclass(value):
        pairs = [(each, getattr(value, each.name)) for each in fields(value)]
        changed = {each.name: held for each, held in pairs if isinstance(held, np.ndarray) or held != each.default}
        return [type(value).__name__, changed]
    if isinstance(value, np.ndarray | np.generic):
        return [value.shape, _hash(value.tobytes())] if value.ndim else value.item()
    return os.fspath(value)
