"""What a scene keeps on the device, and uploading only what has changed.

Scenes share whatever they can: a mesh or an image is uploaded once while any scene still draws it.
"""

import copy
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from renderer.errors import warn
from renderer.gpu.context import Context
from renderer.gpu.geometry import GeometryBuffers
from renderer.gpu.textures import ImageTexture, RecordTexture
from renderer.maths.arrays import Array
from renderer.pipeline.layout import Batch, Layout
from renderer.pipeline.looks import Map
from renderer.pipeline.poses import Poses
from renderer.pipeline.shortcuts import Shortcuts
from renderer.pipeline.transparency import BlendOrder
from renderer.pipeline.vertices import Shape, Vertices, merge_vertices, prepare_vertices
from renderer.scene.table import NodeTable

Kept = TypeVar("Kept")
_SRGB_MAPS = ("base_color", "emissive")


class Shared:
    """Values that last for as long as some scene holds them."""

    def __init__(self) -> None:
        self._values: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    def get(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        value: Kept | None = self._values.get(key)
        if value is None:
            value = self._values[key] = make()
        return value


class Uploaded:
    """Vertices and their buffers, each made when it is first needed. What is never in view costs nothing."""

    def __init__(self, context: Context, prepare: Callable[[], Vertices]) -> None:
        self._context, self._prepare = context, prepare

    @cached_property
    def vertices(self) -> Vertices:
        return self._prepare()

    @cached_property
    def buffers(self) -> GeometryBuffers:
        return GeometryBuffers(self._context, self.vertices.elements, self.vertices.attributes)

    @cached_property
    def blend_order(self) -> BlendOrder:
        return BlendOrder(self.vertices)


class _Image:
    def __init__(self, context: Context, pixels: Array, srgb: bool, mipmaps: bool) -> None:
        self._pixels = pixels  # Its id is the key, and must not pass to another array while this lives.
        if max(pixels.shape[:2]) > context.max_size:
            from PIL import Image

            warn(f"a texture of {pixels.shape[1]}x{pixels.shape[0]} is reduced to the limit of {context.max_size}")
            size = min(pixels.shape[1], context.max_size), min(pixels.shape[0], context.max_size)
            pixels = np.stack([np.asarray(Image.fromarray(pixels[..., k]).resize(size)) for k in range(4)], axis=-1)
        self.texture = ImageTexture(context, pixels, srgb, mipmaps)


class ResidentScene:
    """One scene on one context. It holds the scene's table and not the scene, so dropping the scene drops it."""

    def __init__(self, context: Context, shared: Shared, table: NodeTable) -> None:
        self._context, self._shared, self._table = context, shared, table
        self.layout = Layout(table)
        self.poses = Poses(table, self.layout)
        self._load_layout()

    def refresh(self) -> None:
        layout, edited = self.layout.refreshed(self._table)
        if layout is not self.layout:
            self.layout = layout
            self._load_layout()
        elif edited:
            for index in edited:
                self._shapes[index] = self._shape(index)
                self._geometries[index] = self._geometry(index)
            # Geometry that is edited is never merged, so these batches are cheap to find again.
            self._batches |= {
                batch: self._batch(batch) for index in edited for batch in self._own_batches.get(index, ())
            }
            if self.shortcuts is not None:
                self.shortcuts.forget(edited)
        if not self.poses.are_current(self._table, layout):
            self.poses = Poses(self._table, layout)

    def vertices(self, batch: Batch) -> Uploaded:
        return self._batches[batch]

    def image(self, entry: Map) -> ImageTexture:
        return self._images[entry].texture

    def table(self, name: str, records: Array) -> RecordTexture:
        if name not in self._tables:
            self._tables[name] = RecordTexture(self._context, len(records))
        self._tables[name].hold(records)
        return self._tables[name]

    def _load_layout(self) -> None:
        """Each new collection is whole before the old one goes, so whatever is in both stays on the device."""
        layout = self.layout
        self._shapes = [self._shape(index) for index in range(len(layout.geometries))]
        self._geometries = [self._geometry(index) for index in range(len(layout.geometries))]
        self._batches = {batch: self._batch(batch) for batch in layout.batches}
        self._images = {entry: self._image(entry) for batch in layout.batches for entry in batch.look.maps}
        self._tables: dict[str, RecordTexture] = {}
        self._own_batches: dict[int, list[Batch]] = {}
        for batch in layout.batches:
            self._own_batches.setdefault(batch.pieces[0].geometry_index, []).append(batch)
        self.shortcuts = Shortcuts(layout, self._shapes) if self._context.is_software else None

    def _shape(self, index: int) -> Shape:
        geometry = self.layout.geometries[index]
        return self._shared.get(geometry.shape_token, lambda: Shape(geometry, self.layout.geometry_anchors[index]))

    def _geometry(self, index: int) -> Uploaded:
        geometry, shape, pieces = (
            self.layout.geometries[index],
            self._shapes[index],
            self.layout.pieces_of_geometry[index],
        )
        mapped = [piece.look for piece in pieces if piece.look.maps]
        uv_sets = frozenset().union(*(look.uv_sets for look in mapped))
        tangent_uv_set = next((look.tangent_uv_set for look in mapped if look.tangent_uv_set is not None), None)
        # The copy keeps today's arrays, whatever is done to the geometry before it first comes into view.
        return self._shared.get(
            (geometry.data_token, uv_sets, tangent_uv_set),
            lambda: Uploaded(
                self._context, partial(prepare_vertices, copy.copy(geometry), shape, uv_sets, tangent_uv_set)
            ),
        )

    def _batch(self, batch: Batch) -> Uploaded:
        members = [
            (self._geometries[piece.geometry_index], piece.start, piece.count, len(piece.rows))
            for piece in batch.pieces
        ]
        if not batch.is_merged:
            return members[0][0]
        names = batch.look.attributes

        def merge() -> Vertices:
            return merge_vertices(
                [(source.vertices, start, count, copies) for source, start, count, copies in members], names
            )

        return self._shared.get((names, *members), lambda: Uploaded(self._context, merge))

    def _image(self, entry: Map) -> _Image:
        pixels, form = entry.texture.pixels, (entry.name in _SRGB_MAPS, entry.texture.mip_filter is not None)
        return self._shared.get((id(pixels), *form), lambda: _Image(self._context, pixels, *form))
