"""The one draw loop, which every pass over surfaces goes through."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from renderer.errors import InputError
from renderer.gpu.context import Context
from renderer.gpu.programs import Program, Programs
from renderer.gpu.state import PipelineState, StateTracker
from renderer.gpu.textures import Samplers
from renderer.maths.arrays import Array
from renderer.pipeline.queue import Draw
from renderer.pipeline.residency import ResidentScene
from renderer.pipeline.shot import Sight
from renderer.pipeline.variants import PassKind, Role, surface_defines
from renderer.pipeline.view import View

# Of two coincident faces wound in opposite ways, the one that faces the camera wins. So back faces are
# pushed away by a little more than rounding moves a surface: a share of the depth, and of its slope.
_BACK_FACE_SHARE = 4e-6
# Snapping to 1/256 of a pixel turns some slivers over. They must lose to the faces that they overlap,
# or skipping a solid's back faces would change the picture. Coarse meshes have few, and keep the finer
# bias where depth comes from unsnapped vertices, as on llvmpipe, so that their crossings stay exact.
_BACK_FACE_PIXELS, _COARSE_BACK_FACE_PIXELS = 1 / 16, 1 / 1024
_CLASSIC_DEPTH_STEP = 2.0**-21
_NO_BIAS = np.zeros(2, np.float32)
_SMOOTHED_SHARPNESS, _SUPERSAMPLED_SHARPNESS = 0.5, 2.0
"""Mip levels. Trilinear filtering blurs over more than a pixel; and 4x4 passes do two levels' filtering themselves."""
_STATES: dict[Role, PipelineState] = {
    "data": PipelineState(),
    "solid": PipelineState(),
    "peel": PipelineState(),
    "layer": PipelineState(depth_test="same", depth_write=False, blend="under"),
    "remainder": PipelineState(depth_test="farther", depth_write=False, blend="under"),
    "over": PipelineState(depth_write=False, blend="over"),
    "tint": PipelineState(depth_write=False, blend="multiply"),
    "wireframe": PipelineState(blend="over", edges_only=True),
}


class SurfaceDrawer:
    def __init__(self, context: Context, programs: Programs, state: StateTracker) -> None:
        self._context, self._state = context, state
        self._samplers = Samplers(context)
        self._programs = programs
        self._finders: WeakKeyDictionary[object, Callable[..., Program]] = WeakKeyDictionary()
        """A cache for each scene, because its keys hold textures, which must not outlive the scene."""

    def draw(self, sight: Sight, draws: Iterable[Draw], kind: PassKind, uniforms: dict[str, Array]) -> None:
        """Draw into the target that is bound."""
        scene, view = sight.shot.scene, sight.view
        is_supersampled = ("SUPERSAMPLED", 1) in kind.lighting
        sharpness = _SUPERSAMPLED_SHARPNESS if is_supersampled else _SMOOTHED_SHARPNESS * (kind.samples > 1)
        if (find_program := self._finders.get(scene)) is None:
            programs = self._programs
            find_program = self._finders[scene] = lru_cache(4096)(
                lambda *key: programs.get("surface.vert", "surface.frag", surface_defines(*key))
            )
        for draw in draws:
            batch, look, is_back = draw.batch, draw.batch.look, draw.faces == "back"
            program: Program = find_program(look, kind, batch.defines)
            scene.bind_records(batch, program)
            if look.maps:
                scene.maps[look.maps].bind(program, self._samplers, sharpness)
            if look.extensions.features:
                program.set("extension_record", np.frombuffer(look.extensions.record, np.float32))
            for name, value in uniforms.items():
                program.set(name, value)
            margin = (
                self._size_marks(program, view, look.corners, look.mark_size * view.mark_scale) if look.mark_size else 0
            )
            is_exact = batch.is_coarse and kind.samples == 1 and self._context.is_software
            slope_bias = is_back * (_COARSE_BACK_FACE_PIXELS if is_exact else _BACK_FACE_PIXELS)
            program.set("depth_bias", self._back_face_bias(sight) if is_back else _NO_BIAS)
            program.set("fragment_depth_bias", np.array([is_back * _BACK_FACE_SHARE, slope_bias], np.float32))
            self._state.apply(
                _STATES[kind.role]._replace(
                    cull=None if look.corners < 3 or draw.faces == "both" else "front" if is_back else "back",
                    clockwise=view.is_clockwise != draw.is_mirrored,
                    slope_bias=slope_bias,
                    clip_planes=kind.clip_planes,
                    viewport=(-margin, -margin, view.size[0] + 2 * margin, view.size[1] + 2 * margin),
                )
            )
            program.use()
            if "triangle" in kind.outputs:
                _submit_numbered(scene, draw, program)
            else:
                _submit(scene, view, draw)

    def _size_marks(self, program: Program, view: View, corners: int, size: float) -> int:
        """Returns how many pixels wider than the frame the viewport must be."""
        if corners == 1 and size > self._context.max_point_size:
            raise InputError(f"the points' size is over this device's limit of {self._context.max_point_size:g}")
        margin = min(int(size / 2 + 2), (self._context.max_size - max(view.size)) // 2) if corners == 1 else 0
        program.set("mark_size", np.array(size, np.float32))
        program.set("viewport_margin", np.array(margin, np.float32))
        return margin

    def _back_face_bias(self, sight: Sight) -> Array:
        """What to take from clip z to move every depth away by the same share."""
        near, far = sight.draw_list.near, sight.draw_list.far
        bias = _BACK_FACE_SHARE * sight.view.clip_w(near) * max(abs(near), abs(far)) / (far - near)
        return np.array((bias, 0) if self._context.has_clip_control else (2 * bias, _CLASSIC_DEPTH_STEP), np.float32)


def _submit(scene: ResidentScene, view: View, draw: Draw) -> None:
    batch, items, layout = draw.batch, draw.items, scene.layout
    buffers = scene.vertices(batch).buffers
    if batch.item_count > 1 and not batch.is_merged:
        buffers.draw_instances(batch.pieces[0].start, batch.pieces[0].count, items - batch.first_item)
    else:
        shortcuts = scene.shortcuts if draw.faces != "both" else None
        trimmed = shortcuts.ranges(batch, scene.poses, view, draw.faces == "back") if shortcuts else None
        starts, counts = trimmed or (layout.starts.take(items), layout.counts.take(items))
        if len(starts):
            buffers.draw_ranges(starts, counts)


def _submit_numbered(scene: ResidentScene, draw: Draw, program: Program) -> None:
    """A call for each item, because the device counts primitives from the start of a call."""
    batch, layout = draw.batch, scene.layout
    buffers = scene.vertices(batch).buffers
    firsts = np.repeat([piece.start for piece in batch.pieces], [len(piece.rows) for piece in batch.pieces])
    for item in draw.items.tolist():
        own = item - batch.first_item
        program.set("first_element", np.array(firsts[own], np.int32))
        instance = own if batch.item_count > 1 and not batch.is_merged else None
        buffers.draw_unbroken(int(layout.starts[item]), int(layout.counts[item]), instance)
