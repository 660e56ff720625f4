"""What a scene keeps on the device, and uploading only what has changed.

Scenes share whatever they can: a mesh or an image is uploaded once while any scene still draws it.
"""

import copy
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np

from renderer.errors import warn
from renderer.gpu.context import Context
from renderer.gpu.geometry import GeometryBuffers
from renderer.gpu.textures import ImageTexture, RecordTexture
from renderer.maths.arrays import Array
from renderer.pipeline.layout import Batch, Layout, Piece
from renderer.pipeline.looks import Map
from renderer.pipeline.poses import Poses
from renderer.pipeline.transparency import BlendOrder
from renderer.pipeline.vertices import Shape, Vertices, merge_vertices, prepare_vertices
from renderer.scene.geometry import Mesh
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
        self._loaded: tuple[Layout, int] | None = None
        self._images: dict[Map, _Image] = {}
        self._shapes: list[Shape] = []
        self._geometries: list[Uploaded | None] = []
        self._batches: dict[Batch, Uploaded] = {}
        self._tables: dict[str, RecordTexture] = {}
        self._solids: Array | None = None
        self._views_drawn = 0

    def refresh(self) -> None:
        self.layout = layout = self.layout.refreshed(self._table)
        if not self.poses.are_current(self._table, layout):
            self.poses = Poses(self._table, layout)
        if self._loaded == (layout, layout.geometry_edits):
            return
        # Each new collection is whole before the old one goes, so whatever is in both stays on the device.
        self._shapes = [
            self._shared.get(geometry.shape_token, partial(Shape, geometry, anchor))
            for geometry, anchor in zip(layout.geometries, layout.geometry_anchors, strict=True)
        ]
        self._geometries = [self._geometry(pieces) if pieces else None for pieces in layout.pieces_of_geometry]
        self._batches = {batch: self._batch(batch) for batch in layout.batches}
        if self._loaded is None or self._loaded[0] is not layout:
            self._images = {entry: self._image(entry) for batch in layout.batches for entry in batch.look.maps}
            self._tables = {}
        self._loaded, self._solids, self._views_drawn = (layout, layout.geometry_edits), None, 0

    def vertices(self, batch: Batch) -> Uploaded:
        return self._batches[batch]

    def image(self, entry: Map) -> ImageTexture:
        return self._images[entry].texture

    def table(self, name: str, records: Array) -> RecordTexture:
        if name not in self._tables:
            self._tables[name] = RecordTexture(self._context, len(records))
        self._tables[name].hold(records)
        return self._tables[name]

    def solids_for_next_view(self) -> Array | None:
        """Which geometries hide their own back faces, once that is worth finding out.

        It halves a software device's work, but takes as long as several frames. So a picture that is
        drawn only once, a mesh that changes every frame, and a real GPU never pay for it.
        """
        self._views_drawn += 1
        if self._views_drawn == 2 and self._context.is_software and self.layout.is_two_sided.any():
            from renderer.maths.solids import are_solids

            candidates = [
                (index, self._shapes[index], pieces[0].geometry)
                for index, pieces in enumerate(self.layout.pieces_of_geometry)
                if pieces and all(piece.look.coverage == "opaque" and piece.look.is_two_sided for piece in pieces)
            ]
            if unknown := {shape: cast(Mesh, mesh).faces for _, shape, mesh in candidates if shape.is_solid is None}:
                verdicts = are_solids([(shape.positions, faces) for shape, faces in unknown.items()])
                for shape, verdict in zip(unknown, verdicts.tolist(), strict=True):
                    shape.is_solid = verdict
            self._solids = np.zeros(len(self._shapes), bool)
            self._solids[[index for index, shape, _ in candidates if shape.is_solid]] = True
        return self._solids

    def _geometry(self, pieces: list[Piece]) -> Uploaded:
        geometry, shape = pieces[0].geometry, self._shapes[pieces[0].geometry_index]
        mapped = [piece.look for piece in pieces if piece.look.maps]
        uv_sets = frozenset().union(*(look.uv_sets for look in mapped))
        tangent_uv_set = next((look.tangent_uv_set for look in mapped if look.tangent_uv_set is not None), None)
        # The copy keeps today's arrays, whatever is done to the geometry before it first comes into view.
        return self._shared.get(
            (geometry.data_token, uv_sets, tangent_uv_set),
            lambda: Uploaded(self._context, partial(prepare_vertices, copy.copy(geometry), shape, uv_sets, tangent_uv_set)),
        )

    def _batch(self, batch: Batch) -> Uploaded:
        members = [
            (cast(Uploaded, self._geometries[piece.geometry_index]), piece.start, piece.count, len(piece.rows))
            for piece in batch.pieces
        ]
        if not batch.is_merged:
            return members[0][0]
        names = batch.look.attributes

        def merge() -> Vertices:
            return merge_vertices([(source.vertices, start, count, copies) for source, start, count, copies in members], names)

        return self._shared.get((names, *members), lambda: Uploaded(self._context, merge))

    def _image(self, entry: Map) -> _Image:
        pixels, form = entry.texture.pixels, (entry.name in _SRGB_MAPS, entry.texture.mip_filter is not None)
        return self._shared.get((id(pixels), *form), lambda: _Image(self._context, pixels, *form))
