"""A view as a JSON file: enough for `renderer render --view` to draw the picture that the viewer showed."""

import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from renderer.errors import InputError
from renderer.formats.environments import load_environment
from renderer.formats.faults import FormatError
from renderer.formats.loading import reading
from renderer.maths.arrays import Array, number, positive
from renderer.maths.transforms import axis_vector
from renderer.scene.camera import Camera, FixedLens, Orthographic, Perspective
from renderer.scene.environment import Environment
from renderer.scene.graph import Scene
from renderer.viewer import view_schema as schema
from renderer.viewer.slices import plane_of, replace_slices
from renderer.viewer.view_settings import read_settings, written, written_settings
from renderer.viewer.volume_looks import apply_look, check_look

FORMAT, VERSION = "gl-renderer view", 2
DEMO = "demo"
"""Stands for the demo scene in place of a model's path. No model has this name, as it has no extension."""
Visibility = dict[tuple[int, str], bool]
"""The nodes that the user hid or showed, by id and name. Both must match, so another model is left alone."""


@dataclass(frozen=True, eq=False)
class SavedView:
    """Draw it with `render(view.apply(scene), view.camera, **view.settings)`."""

    camera: Camera
    settings: dict[str, Any]
    model: Path | str | None
    """The model's path; "demo"; or None for a scene that a program made."""
    up: Array
    environment: tuple[Path | None, float, float] | None
    """The map's file, or None for the scene's own; its intensity; and its rotation."""
    variant: str | None
    visibility: Visibility
    pivot: Array | None
    volumes: list[schema.Volume]
    slices: list[schema.Slice]
    color_bar: bool

    def apply(self, scene: Scene) -> Scene:
        """Give a scene the view's up axis, environment, variant, hidden nodes, volumes and slices, and return it."""
        environment = None
        if self.environment is not None:
            file, intensity, rotation = self.environment
            source = (scene.environment or Environment()) if file is None else load_environment(file)
            environment = replace(source, intensity=intensity, rotation=rotation)
        scene.variant, scene.up, scene.environment = self.variant, self.up, environment
        apply_visibility(scene, self.visibility)
        for look in self.volumes:
            apply_look(scene, look)
        replace_slices(scene, self.slices)
        return scene


def apply_visibility(scene: Scene, visibility: Visibility) -> None:
    for (node_id, name), is_visible in visibility.items():
        if node_id in scene.table.row_of_id and (node := scene.node(node_id)).name == name:
            node.visible = is_visible


def encode_view(view: SavedView, folder: Path) -> bytes:
    """Paths are written relative to `folder`, so that a view can travel with its model."""
    camera, environment = view.camera, view.environment
    pivot = None if view.pivot is None else view.pivot.tolist()
    document = schema.View(
        format=FORMAT,
        version=VERSION,
        model=written(view.model, folder),
        camera=schema.Camera(camera.view_from_world.tolist(), _written_lens(camera), camera.near, camera.far, pivot),
        up=view.up.tolist(),
        environment=environment and schema.Environment(*written(environment, folder)),
        variant=view.variant,
        visibility=[schema.NodeVisibility(*key, is_visible) for key, is_visible in view.visibility.items()],
        volumes=view.volumes,
        slices=view.slices,
        color_bar=view.color_bar,
        settings=written_settings(view.settings, folder),
    )
    # Unlike msgspec, `json` can write a file name that is not valid Unicode.
    text = json.dumps(msgspec.to_builtins(document), indent=2)
    # Only the layout has real line breaks, so this puts each list of numbers on one line and touches no name.
    return re.sub(r"\[\n[-+\d.e,\s]+\]", lambda row: json.dumps(json.loads(row[0])), text).encode() + b"\n"


def read_view(path: str | os.PathLike[str]) -> SavedView:
    with reading(path) as (file, data):
        try:
            parsed = json.loads(data)
            header = msgspec.convert(parsed if isinstance(parsed, dict) else {}, schema.Header)
            if header.format != FORMAT:
                raise FormatError(f'this is not a view file: it has no "format": "{FORMAT}"')
            if type(header.version) is not int or header.version < 1:
                raise FormatError(f"the version must be a whole number from 1, not {header.version!r}")
            if header.version > VERSION:
                raise FormatError(
                    f"this view is version {header.version}, and the newest known is {VERSION}: upgrade gl-renderer"
                )
            document = msgspec.convert(parsed, schema.View)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise FormatError(f"this view is malformed: {error}") from None
        try:
            return _checked(document, file.absolute().parent)
        except msgspec.ValidationError as error:
            raise FormatError(f"this view has a malformed shader: {error}") from None


def _checked(document: schema.View, folder: Path) -> SavedView:
    settings = read_settings(document.settings, folder)
    environment = None
    if given := document.environment:
        checked = Environment(None, given.intensity, given.rotation)
        environment = None if given.file is None else folder / given.file, checked.intensity, checked.rotation
    for look in document.volumes:
        check_look(look)
    for each in document.slices:
        plane_of(each)
    pivot = document.camera.pivot
    return SavedView(
        camera=_read_camera(document.camera),
        settings=settings,
        model=document.model if document.model in (None, DEMO) else folder / str(document.model),
        up=axis_vector(document.up, "up"),
        environment=environment,
        variant=document.variant,
        visibility={(node.id, node.name): node.visible for node in document.visibility},
        pivot=None if pivot is None else np.array([number(part, "pivot") for part in pivot]),
        volumes=document.volumes,
        slices=document.slices,
        color_bar=document.color_bar,
    )


def _written_lens(camera: Camera) -> Any:
    lens = camera.lens
    if isinstance(lens, FixedLens):
        return schema.MatrixLens(lens.matrix.tolist())
    if isinstance(lens, Orthographic):
        return schema.OrthographicLens(lens.height)
    return schema.PerspectiveLens(lens.yfov, lens.min_aspect)


def _read_camera(camera: schema.Camera) -> Camera:
    pose, given = np.array(camera.view_from_world), camera.lens
    lens: Perspective | Orthographic | FixedLens
    if isinstance(given, schema.MatrixLens):
        lens = Camera.from_matrices(pose, given.clip_from_view).lens
    elif isinstance(given, schema.OrthographicLens):
        lens = Orthographic(positive(given.height, "height"))
    elif 0 < given.yfov < 180:
        lens = Perspective(given.yfov, number(given.min_aspect, "min_aspect", 0))
    else:
        raise InputError(f"yfov must be between 0 and 180, not {given.yfov}")
    return Camera(pose, lens, camera.near, camera.far)
