"""transforms.json for each model, as nerfstudio and instant-ngp read it."""

import math
from functools import cached_property
from typing import Any

from renderer.batch.layouts.images import DEEPEST, VERSION, Layout, depth_png
from renderer.formats.frame import Frame
from renderer.maths.bounds import box_corners
from renderer.maths.transforms import transform_points
from renderer.scene.camera import Camera

_USUAL_STEP = 1e-3


class Nerf(Layout):
    def write_view(self, view: int, frame: Frame) -> None:
        super().write_view(view, frame)
        if "depth" in self.recipe.settings.outputs:
            name = f"{self.stem('depth', view)}_depth.png"
            self.files[view]["depth"] = self.folder.write(name, lambda: depth_png(frame.depth, self._depth_step))

    def finish(self) -> dict[str, Any]:
        lenses = [self._lens(camera) for camera in self.model.cameras]
        is_one_lens = all(lens == lenses[0] for lens in lenses)
        frames = [
            {"file_path": files["color"], "transform_matrix": camera.world_from_view.tolist()}
            # instant-ngp reads the first name, and nerfstudio the second.
            | ({"depth_path": files["depth"], "depth_file_path": files["depth"]} if "depth" in files else {})
            | ({} if is_one_lens else lens)
            for files, camera, lens in zip(self.files, self.model.cameras, lenses, strict=True)
        ]
        document = {"version": VERSION, **(lenses[0] if is_one_lens else {})}
        if "depth" in self.recipe.settings.outputs:
            document["integer_depth_scale"] = self._depth_step
        placed = {"world_from_file": self.model.world_from_file.tolist(), "frames": frames}
        self.folder.write_json("transforms.json", document | placed)
        return super().finish()

    @cached_property
    def _depth_step(self) -> float:
        """The thousandth that readers assume, or for a model too large or small for that, another power of ten."""
        corners = box_corners(self.model.scene.bounds)
        farthest = max(-transform_points(camera.view_from_world, corners)[:, 2].min() for camera in self.model.cameras)
        if farthest <= 0 or 500 <= farthest / _USUAL_STEP <= DEEPEST:
            return _USUAL_STEP
        return float(10.0 ** math.ceil(math.log10(farthest / DEEPEST)))

    def _lens(self, camera: Camera) -> dict[str, Any]:
        width, height = self.recipe.size
        (fx, _, cx), (_, fy, cy), _ = camera.to_opencv((width, height))[0].tolist()
        angles = {"camera_angle_x": 2 * math.atan(width / 2 / fx), "camera_angle_y": 2 * math.atan(height / 2 / fy)}
        # Here the top-left pixel's centre is (0.5, 0.5), and not OpenCV's (0, 0).
        pinhole = {"fl_x": fx, "fl_y": fy, "cx": cx + 0.5, "cy": cy + 0.5, "w": width, "h": height}
        return {**angles, **pinhole, **_distortion(camera)}


def _distortion(camera: Camera) -> dict[str, Any]:
    bend = camera.distortion
    if bend is None:
        return {"camera_model": "OPENCV"}
    if bend.model == "fisheye":
        named = zip(("k1", "k2", "k3", "k4"), bend.coefficients, strict=True)
        return {"camera_model": "OPENCV_FISHEYE", "is_fisheye": True, **dict(named)}
    return {"camera_model": "OPENCV", **dict(zip(("k1", "k2", "p1", "p2", "k3"), bend.coefficients, strict=False))}
