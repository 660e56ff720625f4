"""cameras.json: the cameras of a model's views, and the transform that was applied to the model."""

import json
import os
from typing import Any, NamedTuple

from renderer.formats.faults import FormatError
from renderer.formats.loading import reading
from renderer.maths.arrays import Array, Size, float_array
from renderer.scene.camera import Camera, FixedLens

VERSION = 1


class SavedCameras(NamedTuple):
    cameras: list[Camera]
    """They see the model after `world_from_file` has been applied to it."""
    world_from_file: Array


def camera_entry(camera: Camera, size: Size) -> dict[str, Any]:
    entry = {"view_from_world": camera.view_from_world.tolist(), "near": camera.near, "far": camera.far}
    if not camera.is_perspective:
        return {"model": "orthographic", "clip_from_view": camera.clip_from_view(size).tolist(), **entry}
    intrinsics, camera_from_world = camera.to_opencv(size)
    bend = camera.distortion
    lens = {"model": bend.model if bend else "pinhole", "distortion": bend and bend.coefficients}
    return {**lens, "K": intrinsics.tolist(), "camera_from_world": camera_from_world.tolist(), **entry}


def load_cameras(path: str | os.PathLike[str]) -> SavedCameras:
    """Read the cameras.json that a batch writes for each model."""
    with reading(path) as (_, data):
        try:
            document = json.loads(data)
            if document["version"] != VERSION:
                raise FormatError(f"it is of version {document['version']!r}, and only {VERSION} can be read")
            cameras = [_camera(entry, document["size"]) for entry in document["views"]]
            return SavedCameras(cameras, float_array(document["world_from_file"], "world_from_file", (4, 4)))
        except KeyError as error:
            raise FormatError(f"it is not a camera file: it has no {error}") from None
        except (ValueError, TypeError, RecursionError) as error:
            raise FormatError(f"it is not a camera file: {error}") from None


def _camera(entry: dict[str, Any], size: Size) -> Camera:
    near, far = entry["near"], entry["far"]
    if entry["model"] == "orthographic":
        lens = FixedLens(float_array(entry["clip_from_view"], "clip_from_view", (4, 4)))
        return Camera(entry["view_from_world"], lens, near, far, size)
    return Camera.from_opencv(
        entry["K"], entry["camera_from_world"], size, entry["distortion"], entry["model"], near=near, far=far
    )
