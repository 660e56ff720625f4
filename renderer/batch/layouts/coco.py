"""COCO's instance annotations: one file for the data set, with a category for each model."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from renderer.batch.jobs import Job
from renderer.batch.layouts.images import VERSION, Finished, Layout, SharedFiles, region_entry
from renderer.batch.models import Model
from renderer.errors import LoadError
from renderer.formats.frame import Frame
from renderer.formats.masks import Region


class Coco(Layout):
    is_numbered = True
    own_names = ("annotations.json", "images")
    has_alpha = False

    def __init__(self, job: Job, model: Model) -> None:
        super().__init__(job, model)
        self._silhouettes: list[dict[str, Any]] = [{} for _ in model.cameras]

    @staticmethod
    def folder_of(name: str, number: int) -> str:
        return f"images/{name}"

    @classmethod
    def shared_files(cls, finished: Finished) -> SharedFiles:
        return {"annotations.json": partial(_document, finished)}

    @property
    def outputs(self) -> tuple[str, ...]:
        return (*super().outputs, "instance")

    def write_view(self, view: int, frame: Frame) -> None:
        super().write_view(view, frame)
        if not self.recipe.labels:
            self._silhouettes[view] = region_entry(Region.of(frame.instance != 0))

    def finish(self) -> dict[str, Any]:
        if not self.recipe.labels:
            self.folder.write_json("silhouettes.json", {"version": VERSION, "views": self._silhouettes})
        return super().finish()


def _document(finished: Finished) -> Iterator[bytes]:
    """A million annotations are never in memory together."""
    jobs = [job for job, _ in finished()]
    head = {"info": {"description": "Rendered by gl-renderer", "version": VERSION}, "licenses": []}
    yield json.dumps(head).removesuffix("}").encode()
    yield from _array("categories", ({"id": job.number, "name": job.name, "supercategory": ""} for job in jobs))
    yield from _array("images", (_image(job, view) for job in jobs for view in range(job.recipe.views)))
    annotations = (annotation for job in jobs for annotation in _annotations(job))
    yield from _array("annotations", ({"id": id, **each} for id, each in enumerate(annotations, 1)))
    yield b"}\n"


def _array(name: str, entries: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    yield f',\n"{name}": ['.encode()
    for place, entry in enumerate(entries):
        yield (b",\n" if place else b"\n") + json.dumps(entry).encode()
    yield b"]"


def _image_id(job: Job, view: int) -> int:
    return (job.number - 1) * job.recipe.views + view + 1


def _image(job: Job, view: int) -> dict[str, Any]:
    (width, height), name = job.recipe.size, f"{job.name}/{view:03}.{job.recipe.image_format}"
    return {"id": _image_id(job, view), "file_name": name, "width": width, "height": height}


def _annotations(job: Job) -> Iterator[dict[str, Any]]:
    path = job.folder / ("labels.json" if job.recipe.labels else "silhouettes.json")
    try:
        views = json.loads(path.read_bytes())["views"]
    except (OSError, ValueError) as error:
        raise LoadError(f"{path} cannot be read ({error}); run the batch again") from None
    for view, held in enumerate(views):
        for entry in map(_part, held) if job.recipe.labels else [held]:
            if entry["area"]:
                yield {"image_id": _image_id(job, view), "category_id": job.number, "iscrowd": 0, **entry}


def _part(label: dict[str, Any]) -> dict[str, Any]:
    full = {"full_bbox": label["full"]["bbox"], "full_segmentation": label["full"]["segmentation"]}
    own = {"node_id": label["id"], "node_name": label["name"], "visible_fraction": label["visible_fraction"]}
    return {**label["visible"], **own, **full}
