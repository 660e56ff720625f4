"""The BOP format for 6D poses. Each model is one rigid object, and its views are one scene, of the same number."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from renderer.batch.jobs import Job
from renderer.batch.labels import Labeller
from renderer.batch.layouts.bop_models import model_info, ply_bytes, surface_of
from renderer.batch.layouts.images import DEEPEST, Finished, Layout, SharedFiles, depth_png
from renderer.batch.models import Model
from renderer.batch.records import json_bytes
from renderer.errors import quiet
from renderer.formats.frame import Frame
from renderer.formats.image_files import encode_png
from renderer.formats.masks import Region
from renderer.maths.arrays import Array
from renderer.maths.bounds import bounds_of
from renderer.maths.transforms import rotation, scaling, translation, upright_basis
from renderer.scene.camera import Camera

_NO_BOX = (-1, -1, -1, -1)


class Bop(Layout):
    is_numbered = True
    own_names = ("camera.json", "models", "train")
    has_alpha = False

    def __init__(self, job: Job, model: Model) -> None:
        surface = surface_of(model.scene)
        super().__init__(job, model)
        # An object stands on its Z axis, with its box centred on the origin, and is measured in millimetres.
        self._turn = rotation("x", 90)
        self._turn[:3, :3] = self._turn[:3, :3] @ upright_basis(model.scene.up).T
        self._turn = translation(-bounds_of(surface.positions @ self._turn[:3, :3].T).mean(axis=0)) @ self._turn
        self._model_from_world = scaling(job.recipe.millimeters) @ self._turn
        self._surface = surface.moved(self._model_from_world)
        self._views: list[dict[str, Any]] = [{} for _ in model.cameras]

    @staticmethod
    def folder_of(name: str, number: int) -> str:
        return f"train/{number:06}"

    @classmethod
    def shared_files(cls, finished: Finished) -> SharedFiles:
        def models_info() -> Iterator[bytes]:
            yield json_bytes({job.number: facts["model_info"] for job, facts in finished()})

        def camera() -> Iterator[bytes]:
            yield json_bytes(next((facts["camera"] for _, facts in finished()), {}))

        return {"models/models_info.json": models_info, "camera.json": camera}

    @property
    def outputs(self) -> tuple[str, ...]:
        return (*super().outputs, "depth")

    def stem(self, kind: str, view: int) -> str:
        return f"{kind}/{view:06}"

    def draw_more(self, view: int, frame: Frame, draw: Callable[..., Frame], labeller: Labeller | None) -> None:
        super().draw_more(view, frame, draw, labeller)
        visible = Region.of(frame.depth != 0)
        whole_area, whole_box = visible.area, visible.box
        if frame.depth[[0, -1]].any() or frame.depth[:, [0, -1]].any():
            # As in BOP's own tools, the whole silhouette goes on past the frame, by up to a frame on each side.
            (width, height), (intrinsics, pose) = frame.size, frame.camera.to_opencv(frame.size)
            intrinsics[:2, 2] += frame.size
            wide = Camera.from_opencv(
                intrinsics, pose, (3 * width, 3 * height), near=frame.camera.near, far=frame.camera.far
            )
            with quiet():
                whole = Region.of(draw(wide, size=wide.size, outputs="depth", background=None).depth != 0)
            if whole.box is not None:
                whole_area = max(whole.area, visible.area)
                whole_box = (whole.box[0] - width, whole.box[1] - height, *whole.box[2:])
        self._views[view]["info"] = {
            "bbox_obj": whole_box or _NO_BOX,
            "bbox_visib": visible.box or _NO_BOX,
            "px_count_all": whole_area,
            "px_count_valid": visible.area,
            "px_count_visib": visible.area,
            "visib_fract": visible.area / (whole_area or 1),
        }

    def write_view(self, view: int, frame: Frame) -> None:
        super().write_view(view, frame)
        files, step = self.files[view], float(frame.depth.max()) / DEEPEST or 1.0
        files["depth"] = self.folder.write(f"{self.stem('depth', view)}.png", lambda: depth_png(frame.depth, step))
        mask = encode_png((frame.depth != 0) * np.uint8(255))
        for kind in ("mask", "mask_visib"):
            files[kind] = self.folder.write(f"{self.stem(kind, view)}_000000.png", lambda: mask)
        intrinsics, camera_from_world = frame.camera.to_opencv(frame.size)
        scale = {"depth_scale": step * self.recipe.millimeters}
        self._views[view]["camera"] = {
            "cam_K": intrinsics.ravel().tolist(),
            **scale,
            **self._pose("w2c", camera_from_world),
        }
        camera_from_model = camera_from_world @ np.linalg.inv(self._turn)
        self._views[view]["pose"] = {"obj_id": self.job.number, **self._pose("m2c", camera_from_model)}

    def finish(self) -> dict[str, Any]:
        views, folder = dict(enumerate(self._views)), self.folder
        folder.write_json("scene_camera.json", {view: held["camera"] for view, held in views.items()})
        folder.write_json("scene_gt.json", {view: [held["pose"]] for view, held in views.items()})
        folder.write_json("scene_gt_info.json", {view: [held["info"]] for view, held in views.items()})
        folder.write(f"../../models/obj_{self.job.number:06}.ply", lambda: ply_bytes(self._surface))
        model_from_file = self._model_from_world @ self.model.world_from_file
        info = model_info(self._surface) | {"name": self.job.name, "model_from_file": model_from_file.tolist()}
        (fx, _, cx, _, fy, cy, *_), (width, height) = views[0]["camera"]["cam_K"], self.recipe.size
        # No depth_scale, which is optional here: each view has its own, and any one would be wrong for the rest.
        camera = {"fx": fx, "fy": fy, "cx": cx, "cy": cy, "width": width, "height": height}
        return super().finish() | {"model_info": info, "camera": camera}

    def _pose(self, spaces: str, matrix: Array) -> dict[str, list[float]]:
        shift = matrix[:3, 3] * self.recipe.millimeters
        return {f"cam_R_{spaces}": matrix[:3, :3].ravel().tolist(), f"cam_t_{spaces}": shift.tolist()}
