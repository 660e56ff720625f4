"""One labelled picture that follows a scene through the pipeline."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from renderer.errors import quiet
from renderer.formats.frame import Frame
from renderer.formats.previews import preview
from renderer.inspector import diagrams
from renderer.inspector.captured import Captured
from renderer.inspector.diagrams import Diagram, camera_for
from renderer.inspector.lettering import Page
from renderer.inspector.subject import Subject
from renderer.maths.arrays import Array
from renderer.pipeline.draw_states import blend_of
from renderer.pipeline.renderer import Renderer
from renderer.pipeline.tracing import Call, Tracer, VolumeCall
from renderer.scene.camera import Camera

_PANEL, _CAPTION, _GAP, _COLUMNS = (340, 255), 48, 14, 5
_BACKGROUND = "#f1f3f6"
_COARSE_PIXELS = 56


def stage_sheet(
    scene: Any, camera: Camera | None = None, *, renderer: Renderer | None = None, **settings: Any
) -> Frame:
    """Ten panels, from object space to the finished frame. The settings are those of `render`."""
    from PIL import Image, ImageOps

    subject = Subject(scene, camera, renderer, settings)
    panels, (width, height) = list(_panels(subject, settings)), _PANEL
    rows = -(-len(panels) // _COLUMNS)
    page = Page((_COLUMNS * (width + _GAP) + _GAP, rows * (height + _CAPTION + _GAP) + _GAP))
    for at, (title, note, pixels) in enumerate(panels):
        x, y = _GAP + at % _COLUMNS * (width + _GAP), _GAP + at // _COLUMNS * (height + _CAPTION + _GAP)
        page.write((x, y), f"{at + 1}. {title}", 18)
        page.write((x, y + 24), note, 13, is_faint=True)
        resampling = Image.Resampling.NEAREST if pixels.shape[1] < width else Image.Resampling.LANCZOS
        picture = ImageOps.contain(Image.fromarray(pixels), _PANEL, resampling)
        corner = x + (width - picture.width) // 2, y + _CAPTION + (height - picture.height) // 2
        page.image.paste(Image.alpha_composite(Image.new("RGBA", picture.size, _BACKGROUND), picture), corner)
    return page.frame(subject.camera)


def _panels(subject: Subject, settings: dict[str, Any]) -> Iterator[tuple[str, str, Array]]:
    fitted = Subject(subject.scene, _with_planes(subject), subject.renderer, settings | {"size": subject.size})
    captured = Captured(fitted)

    def drawn(diagram_of: Callable[[Captured], Diagram]) -> Array:
        diagram = diagram_of(captured)
        with quiet():
            return subject.renderer.render(diagram.scene, camera_for(diagram, _PANEL), background=_BACKGROUND).color

    yield "Object space", "Meshes about their own origins. x red, y green, z blue", drawn(diagrams.object_space)
    yield "World space", "world_from_object places each node, and the camera", drawn(diagrams.world_space)
    yield "View space", "The eye is the origin, and the frustum runs down -z", drawn(diagrams.view_space)
    yield "Clipping", "In clip space, all that is outside the frustum is cut off", drawn(diagrams.clipping)
    yield "Normalised space", "Dividing by w makes the frustum a cube", drawn(diagrams.normalised_space)
    counts = f"{captured.triangles.culled.sum():,} of {len(captured.triangles.faces):,}"
    yield "Culling", f"Red is culled: {counts}. Amber backs are drawn", drawn(diagrams.culling)
    width, height = (max(1, round(_COARSE_PIXELS * side / max(subject.size))) for side in subject.size)
    triangles = subject.render(size=(width, height), outputs="triangle").triangle
    yield "Rasterisation", f"Each pixel's triangle, here at {width}x{height}", preview("triangle", triangles)
    yield "Depth", "The nearest fragment wins. Near is light", preview("depth", subject.render(outputs="depth").depth)
    yield "Shading", "The opaque surfaces, lit", subject.render(_OpaqueOnly(), outputs="color", post=()).color
    yield "Blending", "With what is see-through: the finished frame", subject.render(outputs="color").color


def _with_planes(subject: Subject) -> Camera:
    """The fitted planes leave room to spare, in which a perspective z would squeeze the scene flat."""
    with subject.seen() as (_, sight):
        nearest, farthest = (
            depth * math.hypot(*subject.camera.view_from_world[2, :3]) for depth in sight.draw_list.depths
        )
    camera, slack = subject.camera, 0.05 * (farthest - nearest) or 0.05 * farthest
    near = max(nearest - slack, nearest / 2) if camera.near is None else camera.near
    return replace(camera, near=near, far=max(farthest + slack, 1.1 * near) if camera.far is None else camera.far)


class _OpaqueOnly(Tracer):
    def draw(self, call: Call, run: Callable[[Call], None]) -> None:
        if call.kind.role != "peel" and blend_of(call.draw, call.kind) is None:
            run(call)

    def draw_volumes(self, call: VolumeCall, run: Callable[[], None]) -> None:
        if call.is_solid:
            run()
