"""The plain layout, which the others add to: a picture for each view, the data outputs, the cameras and the labels."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, TypeAlias

import numpy as np

from renderer.batch.jobs import Job
from renderer.batch.labels import Label, Labeller
from renderer.batch.models import Model
from renderer.batch.records import ModelFolder
from renderer.formats import camera_files
from renderer.formats.frame import Frame
from renderer.formats.frame_files import PICTURE_FORMATS, encode_exr
from renderer.formats.image_files import encode_png
from renderer.formats.masks import Region
from renderer.formats.npz import encode_npz
from renderer.maths.arrays import Array

VERSION = 1
DEEPEST = 2**16 - 1
Finished: TypeAlias = Callable[[], Iterable[tuple[Job, dict[str, Any]]]]
"""Gives each model that is up to date, with the facts that `finish` returned for it."""
SharedFiles: TypeAlias = dict[str, Callable[[], Iterator[bytes]]]
"""The files that cover the whole data set, each as a function that gives it piece by piece."""


class Layout:
    is_numbered: ClassVar[bool] = False
    own_names: ClassVar[tuple[str, ...]] = ()
    """What it writes at the top of the data set."""
    has_alpha: ClassVar[bool] = True

    def __init__(self, job: Job, model: Model) -> None:
        self.job, self.model, self.recipe = job, model, job.recipe
        self.folder = ModelFolder(job)
        self.files: list[dict[str, str]] = [{} for _ in model.cameras]
        self._labels: list[list[dict[str, Any]]] = [[] for _ in model.cameras]

    @staticmethod
    def folder_of(name: str, number: int) -> str:
        return name

    @classmethod
    def shared_files(cls, finished: Finished) -> SharedFiles:
        return {}

    @property
    def outputs(self) -> tuple[str, ...]:
        """Those to draw, which may be more than those to keep."""
        return (*self.recipe.settings.outputs, *(["instance"] if self.recipe.labels else []))

    def draw_more(self, view: int, frame: Frame, draw: Callable[..., Frame], labeller: Labeller | None) -> None:
        """Whatever else a view needs of the device. It alone is called on the drawing thread."""
        if labeller is not None:
            self._labels[view] = [_label_entry(label) for label in labeller.labels(frame).values()]

    def write_view(self, view: int, frame: Frame) -> None:
        recipe, files = self.recipe, self.files[view]
        if "color" in recipe.settings.outputs:
            name = f"{self.stem('rgb', view)}.{recipe.image_format}"
            files["color"] = self.folder.write(name, lambda: self._picture(frame.color))
        if data := {name: frame.outputs[name] for name in recipe.settings.outputs if name != "color"}:
            encode = encode_npz if recipe.data_format == "npz" else encode_exr
            files["data"] = self.folder.write(f"{self.stem('data', view)}.{recipe.data_format}", lambda: encode(data))

    def finish(self) -> dict[str, Any]:
        """Write what covers all the views. Returns the facts that `shared_files` and the contact sheet will need."""
        size, model = self.recipe.size, self.model
        views = [
            {"files": files, **camera_files.camera_entry(camera, size)}
            for files, camera in zip(self.files, model.cameras, strict=True)
        ]
        head = {"version": camera_files.VERSION, "model": self.job.name, "size": size, "up": model.scene.up.tolist()}
        self.folder.write_json(
            "cameras.json", head | {"world_from_file": model.world_from_file.tolist(), "views": views}
        )
        if self.recipe.labels:
            self.folder.write_json("labels.json", {"version": VERSION, "views": self._labels})
        return {"picture": self.files[0].get("color")}

    def stem(self, kind: str, view: int) -> str:
        return f"{view:03}"

    def _picture(self, pixels: Array) -> bytes:
        if self.recipe.image_format == "png" and not self.has_alpha and pixels[..., 3].min() == 255:
            return encode_png(pixels[..., :3])
        return PICTURE_FORMATS[f".{self.recipe.image_format}"].encode(pixels, None)


def depth_png(depth: Array, step: float) -> bytes:
    """16-bit counts of `step`. A surface never rounds to 0, which stands for nothing."""
    counts = np.rint(depth / np.float32(step)).clip(depth != 0, DEEPEST)
    return encode_png(counts.astype(np.uint16))


def region_entry(region: Region) -> dict[str, Any]:
    return {"area": region.area, "bbox": region.box, "segmentation": region.run_lengths()}


def _label_entry(label: Label) -> dict[str, Any]:
    return {
        "id": label.id,
        "name": label.name,
        "visible_fraction": label.visible_fraction,
        "visible": region_entry(label.visible),
        "full": region_entry(label.full),
    }
