"""The one draw loop, which every pass over surfaces goes through."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from renderer.errors import InputError
from renderer.gpu.context import Context
from renderer.gpu.programs import Program, Programs
from renderer.gpu.state import PipelineState, StateTracker
from renderer.gpu.textures import Samplers
from renderer.maths.arrays import Array
from renderer.pipeline.layout import Batch
from renderer.pipeline.queue import Draw, DrawList
from renderer.pipeline.residency import ResidentScene
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.variants import PassKind, surface_defines
from renderer.pipeline.view import View
from renderer.scene.material import MAPS

# Of two coincident faces wound in opposite ways, the one that faces the camera wins. So back faces are
# pushed away by a little more than rounding moves a surface: a share of the depth, and of its slope.
_BACK_FACE_SHARE = 4e-6
# Snapping to 1/256 of a pixel turns some slivers over. They must lose to the faces that they overlap,
# or skipping a solid's back faces would change the picture. Coarse meshes have few, and keep the finer
# bias where depth comes from unsnapped vertices, as on llvmpipe, so that their crossings stay exact.
_BACK_FACE_PIXELS, _COARSE_BACK_FACE_PIXELS = 1 / 16, 1 / 1024
_CLASSIC_DEPTH_STEP = 2.0**-21
_NO_BIAS = np.zeros(2, np.float32)


class SurfaceDrawer:
    def __init__(self, context: Context, programs: Programs, state: StateTracker) -> None:
        self._context, self._state = context, state
        self._samplers = Samplers(context)
        self._program = lru_cache(4096)(
            lambda *key: programs.get("surface.vert", "surface.frag", surface_defines(*key))
        )

    def draw(
        self, scene: ResidentScene, view: View, draw_list: DrawList, draws: Iterable[Draw], kind: PassKind
    ) -> None:
        """Draw into the target that is bound."""
        for draw in draws:
            batch, look = draw.batch, draw.batch.look
            is_back, is_sorted = draw.faces == "back", draw.faces == "sorted"
            program: Program = self._program(look, kind, is_sorted, batch.item_count > 1, not batch.has_one_material)
            self._bind_records(scene, batch, program)
            self._bind_maps(scene, batch, program)
            if look.corners == 1 and look.mark_size > self._context.max_point_size:
                raise InputError(f"the points' size is over this device's limit of {self._context.max_point_size:g}")
            margin = min(int(look.mark_size / 2 + 2), (self._context.max_size - max(view.size)) // 2) * (
                look.corners == 1
            )
            if look.mark_size:
                program.set("mark_size", np.array(look.mark_size, np.float32))
                program.set("viewport_margin", np.array(margin, np.float32))
            is_exact = batch.is_coarse and kind.samples == 1 and self._context.is_software
            slope_bias = is_back * (_COARSE_BACK_FACE_PIXELS if is_exact else _BACK_FACE_PIXELS)
            program.set("depth_bias", self._back_face_bias(view, draw_list) if is_back else _NO_BIAS)
            program.set("fragment_depth_bias", np.array([is_back * _BACK_FACE_SHARE, slope_bias], np.float32))
            shows_both = look.corners < 3 or (is_sorted and look.is_two_sided)
            self._state.apply(
                PipelineState(
                    cull=None if shows_both else "front" if is_back else "back",
                    clockwise=view.is_clockwise != draw.is_mirrored,
                    depth_write=not is_sorted,
                    slope_bias=slope_bias,
                    blend=is_sorted,
                    viewport=(-margin, -margin, view.size[0] + 2 * margin, view.size[1] + 2 * margin),
                )
            )
            program.use()
            _submit(scene, view, draw)

    def _back_face_bias(self, view: View, draw_list: DrawList) -> Array:
        """What to take from clip z to move every depth away by the same share."""
        near, far = draw_list.near, draw_list.far
        bias = _BACK_FACE_SHARE * view.clip_w(near) * max(abs(near), abs(far)) / (far - near)
        return np.array((bias, 0) if self._context.has_clip_control else (2 * bias, _CLASSIC_DEPTH_STEP), np.float32)

    def _bind_records(self, scene: ResidentScene, batch: Batch, program: Program) -> None:
        first = batch.first_item
        if batch.item_count > 1:
            program.set("first_item", np.array(first, np.int32))
            scene.table("poses", scene.poses.records).bind(SLOTS["pose_table"])
        else:
            program.set("pose_record", scene.poses.records[first])
        if batch.has_one_material:
            program.set("material_record", scene.layout.material_records[first])
        else:
            scene.table("materials", scene.layout.material_records).bind(SLOTS["material_table"])

    def _bind_maps(self, scene: ResidentScene, batch: Batch, program: Program) -> None:
        for entry in batch.look.maps:
            unit = SLOTS[f"{entry.name}_map"]
            scene.image(entry).bind(unit)
            self._samplers.bind(entry.texture, unit)
        if moved := [entry for entry in batch.look.maps if entry.texture.transform is not None]:
            transforms = np.tile(np.eye(3, 2, dtype=np.float32), (len(MAPS), 1, 1))
            for entry in moved:
                transforms[MAPS.index(entry.name)] = np.transpose(entry.texture.transform)  # type: ignore[arg-type]
            program.set("uv_transforms", transforms)


def _submit(scene: ResidentScene, view: View, draw: Draw) -> None:
    batch, items, layout = draw.batch, draw.items, scene.layout
    vertices = scene.vertices(batch)
    is_instanced = batch.item_count > 1 and not batch.is_merged
    if draw.faces == "sorted":
        # Instances share their indices, so each needs a call of its own to have its own order.
        for run in items[:, None] if is_instanced else [items]:
            order = vertices.blend_order.back_to_front(layout, scene.poses, view, run)
            vertices.buffers.draw_in_order(order, run - batch.first_item if is_instanced else None)
    elif is_instanced:
        vertices.buffers.draw_instances(batch.pieces[0].start, batch.pieces[0].count, items - batch.first_item)
    else:
        trimmed = scene.shortcuts.ranges(batch, scene.poses, view, draw.faces == "back") if scene.shortcuts else None
        starts, counts = trimmed or (layout.starts.take(items), layout.counts.take(items))
        if len(starts):
            vertices.buffers.draw_ranges(starts, counts)
