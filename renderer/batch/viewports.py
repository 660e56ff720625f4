"""Several cameras in one picture."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from renderer.batch.anywhere import render
from renderer.errors import InputError, quiet
from renderer.formats.frame import Frame
from renderer.maths.arrays import Array
from renderer.pipeline.renderer import Renderer
from renderer.pipeline.residents import as_scene
from renderer.pipeline.settings import Settings
from renderer.scene.camera import Camera
from renderer.scene.draw_state import Rectangle, checked_rectangle
from renderer.scene.graph import Scene


class Viewport:
    """A camera, the (x, y, width, height) in pixels that it fills, and any scene and settings of its own."""

    def __init__(self, camera: Camera | None, rectangle: Rectangle, scene: Any = None, **settings: Any) -> None:
        if shared := settings.keys() & {"size", "outputs"}:
            raise InputError(f"{shared.pop()} belongs to the whole picture, and not to one viewport")
        self.camera, self.rectangle = camera, checked_rectangle(rectangle, "rectangle")
        self.scene, self.settings = scene, settings


def render_viewports(
    scene: Any, viewports: Iterable[Viewport], *, renderer: Renderer | None = None, **settings: Any
) -> Frame:
    """Each viewport replaces its rectangle, in order. The picture is as large as they need, unless `size` says."""
    listed, scene = list(viewports) if isinstance(viewports, Iterable) else [], as_scene(scene)
    if not listed or not all(isinstance(each, Viewport) for each in listed):
        raise InputError("viewports must be a list of at least one Viewport")
    draw, checked = render if renderer is None else renderer.render, Settings.from_keywords(settings, scene)
    ends = np.max([np.add(each.rectangle[:2], each.rectangle[2:]) for each in listed], axis=0).clip(1)
    width, height = size = checked.size or (int(ends[0]), int(ends[1]))
    frames = []
    for each in listed:
        own: dict[str, Any] = settings | each.settings | {"size": each.rectangle[2:]}
        frames.append(draw(scene if each.scene is None else each.scene, each.camera, **own))
    whole: dict[str, Array] = {
        name: np.full((height, width, *own.shape[2:]), -(name in ("face", "triangle")), own.dtype)
        for name, own in frames[0].outputs.items()
    }
    if colors := [name for name in ("color", "hdr") if name in whole and not isinstance(checked.background, str)]:
        with quiet():
            whole |= draw(Scene(), size=size, outputs=colors, background=checked.background).outputs
    for each, frame in zip(listed, frames, strict=True):
        x, y = each.rectangle[:2]
        for name, values in frame.outputs.items():
            seen = values[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
            whole[name][max(y, 0) :, max(x, 0) :][: len(seen), : seen.shape[1]] = seen
    return Frame(whole, frames[0].camera)
