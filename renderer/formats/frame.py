"""What a render returns: arrays, and the cameras that saw them."""

import operator
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import overload

import numpy as np

from renderer.errors import InputError, RendererError
from renderer.formats.color_bars import with_color_bar
from renderer.formats.frame_files import checked_path, not_rendered, save_outputs, shown_output
from renderer.formats.image_files import encode_png
from renderer.formats.masks import Box, regions_of
from renderer.formats.previews import contact_sheet, preview
from renderer.maths.arrays import Array, Size, one_of
from renderer.maths.transforms import transform_points
from renderer.scene.camera import Camera
from renderer.scene.color_maps import ColorMap
from renderer.scene.transfer import TransferFunction


class MissingOutputError(RendererError, AttributeError):
    """An output was asked of a frame that was rendered without it."""


class _Rendered:
    """The outputs by name. In `Frames`, each array has a leading axis of views."""

    outputs: dict[str, Array]

    @property
    def color(self) -> Array:
        """uint8 (H, W, 4): sRGB, with straight alpha."""
        return self._output("color")

    @property
    def hdr(self) -> Array:
        """float32 (H, W, 4): linear light before tone mapping, with straight alpha."""
        return self._output("hdr")

    @property
    def depth(self) -> Array:
        """float32 (H, W): distance along the camera's axis, and 0 where there is nothing."""
        return self._output("depth")

    @property
    def normal(self) -> Array:
        """float32 (H, W, 3): the unit world-space normal of the side that is seen, and 0 where there is nothing."""
        return self._output("normal")

    @property
    def instance(self) -> Array:
        """int32 (H, W): `node.id`, and 0 where there is nothing."""
        return self._output("instance")

    @property
    def triangle(self) -> Array:
        """int32 (H, W): the row of `mesh.faces`, or the segment's or point's number, and -1 where there is nothing."""
        return self._output("triangle")

    @property
    def face(self) -> Array:
        """int32 (H, W): as `triangle`, but the number of the file's polygon that the triangle was cut from."""
        return self._output("face")

    @property
    def uv(self) -> Array:
        """float32 (H, W, 2): the first UV set, and 0 where there is nothing or the mesh has none."""
        return self._output("uv")

    @property
    def position(self) -> Array:
        """float64 (H, W, 3): the world point, and 0 where there is nothing."""
        return self._output("position")

    @property
    def barycentric(self) -> Array:
        """float32 (H, W, 3): the weights of `triangle`'s corners, and 0 where there is nothing."""
        return self._output("barycentric")

    @property
    def flow(self) -> Array:
        """float32 (H, W, 2): pixels right and down to the same point in the next view. NaN where it has no place."""
        return self._output("flow")

    @property
    def overdraw(self) -> Array:
        """float32 (H, W): how many fragments the rasteriser made at each pixel, hidden or not."""
        return self._output("overdraw")

    def _output(self, name: str) -> Array:
        if name not in self.outputs:
            raise MissingOutputError(not_rendered(name, self.outputs))
        return self.outputs[name]


class Frame(_Rendered):
    """One view. Row 0 of each array is the top."""

    def __init__(self, outputs: dict[str, Array], camera: Camera) -> None:
        self.outputs = outputs
        self.camera = camera

    def __repr__(self) -> str:
        return f"Frame(size={self.size}, outputs={tuple(self.outputs)})"

    @property
    def size(self) -> Size:
        """(width, height)."""
        height, width = next(iter(self.outputs.values())).shape[:2]
        return width, height

    def masks(self) -> dict[int, Array]:
        """For each id in `instance`, bool (H, W): where that node is seen. No two overlap."""
        return {id: region.mask for id, region in regions_of(self.instance)}

    def boxes(self) -> dict[int, Box]:
        """For each id in `instance`, the (x, y, width, height) of the pixels where that node is seen."""
        return {id: box for id, region in regions_of(self.instance) if (box := region.box)}

    def points(self, space: str = "world") -> Array:
        """float64 (N, 3): `depth` back-projected, in the order of `color[depth != 0]`.

        `space` is "world", "view" (y up, looking down -z) or "opencv" (y down, looking down z).
        """
        rows, columns = np.nonzero(self.depth)
        is_world = one_of(space, "space", ("world", "view", "opencv")) == "world"
        points = self.camera.unproject(np.column_stack([columns, rows]), self.depth[rows, columns], self.size)
        if is_world:
            return points
        return transform_points(self.camera.view_from_world, points) * ((1, -1, -1) if space == "opencv" else 1)

    def with_color_bar(self, colors: ColorMap | TransferFunction, title: str = "") -> "Frame":
        """A frame whose `color` has the key to a colour map at its right. The other outputs are shared."""
        if not isinstance(colors, ColorMap | TransferFunction):
            raise InputError(f"colors must be a ColorMap or a TransferFunction, not a {type(colors).__name__}")
        color_map = colors if isinstance(colors, ColorMap) else colors.color_map
        return Frame(self.outputs | {"color": with_color_bar(self.color, color_map, str(title))}, self.camera)

    def save(self, path: str | os.PathLike[str], output: str | None = None, quality: int | None = None) -> Path:
        """Write a .png, .jpg, .webp, .exr or .npz file, whole or not at all. Missing folders are made.

        NPZ holds every output exactly. EXR holds them as channels: premultiplied linear R, G, B and A (from
        `hdr`, or else `color`), Z, normal.X, .Y and .Z, and instance. With `output`, either holds that one alone.

        The others hold one 8-bit picture: `color`, the frame's only output, or `output`. For any but
        `color` that is a preview to look at, not data. Depth runs from light at this frame's nearest
        point to dark at its farthest, a normal is `n / 2 + 0.5`, each id has a hue, and `hdr` is clipped.

        JPEG is flattened over white. `quality`, from 1 to 100, is JPEG's (92 by default) and makes WebP lossy.
        """
        return save_outputs(self.outputs, checked_path(path), output, quality)

    def _repr_png_(self) -> bytes:
        name = shown_output(self.outputs)
        return encode_png(preview(name, self.outputs[name]))


class Frames(_Rendered, Sequence[Frame]):
    """Many views of one size. An index gives a Frame and a slice gives Frames; both share these arrays' memory."""

    def __init__(self, outputs: dict[str, Array], cameras: Iterable[Camera]) -> None:
        self.outputs = outputs
        self.cameras = tuple(cameras)

    def __repr__(self) -> str:
        return f"Frames({len(self)} views, size={self.size}, outputs={tuple(self.outputs)})"

    def __len__(self) -> int:
        return len(self.cameras)

    @overload
    def __getitem__(self, index: int) -> Frame: ...

    @overload
    def __getitem__(self, index: slice) -> "Frames": ...

    def __getitem__(self, index: int | slice) -> "Frame | Frames":
        if isinstance(index, slice):
            return Frames({name: stack[index] for name, stack in self.outputs.items()}, self.cameras[index])
        view = operator.index(index)
        if not -len(self) <= view < len(self):
            raise IndexError(f"there is no view {view} among {len(self)}")
        return Frame({name: stack[view] for name, stack in self.outputs.items()}, self.cameras[view])

    @property
    def size(self) -> Size:
        """(width, height) of each view."""
        height, width = next(iter(self.outputs.values())).shape[1:3]
        return width, height

    def save(self, path: str | os.PathLike[str], output: str | None = None, quality: int | None = None) -> list[Path]:
        """Write the stacked arrays to one .npz, or a file for each view: view.png gives view_000.png and so on.

        Returns the files written. The formats and arguments are those of `Frame.save`.
        """
        from concurrent.futures import ThreadPoolExecutor

        file = checked_path(path)
        if file.suffix.lower() == ".npz":
            return [save_outputs(self.outputs, file, output, quality)]
        digits = max(3, len(str(len(self) - 1)))

        def save_view(view: int) -> Path:
            return self[view].save(file.with_name(f"{file.stem}_{view:0{digits}}{file.suffix}"), output, quality)

        # On a failure or Ctrl-C, `map` drops the views not yet begun, and the pool waits for the rest to be whole.
        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
            return list(pool.map(save_view, range(len(self))))

    def _repr_png_(self) -> bytes | None:
        name = shown_output(self.outputs)
        return encode_png(contact_sheet(name, self.outputs[name])) if len(self) else None
