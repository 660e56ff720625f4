"""A material's textures: which sampler each is read through, and their images on the device."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from renderer.errors import warn
from renderer.gpu.context import Context
from renderer.gpu.programs import Program
from renderer.gpu.textures import DeviceTexture, ImageStack, ImageTexture, Samplers
from renderer.maths.arrays import Array, Size
from renderer.pipeline.shared import Shared
from renderer.pipeline.slots import MOST_MAP_SAMPLERS, SLOTS
from renderer.scene.texture import Texture

_SRGB_MAPS = ("base_color", "emissive", "specular_color", "sheen_color", "diffuse_transmission_color")


@dataclass(frozen=True)
class Map:
    """A texture in one of a material's slots. Two are equal if they would sample alike."""

    name: str
    source: tuple[object, ...]
    """Maps with one source share a sampler."""
    place: tuple[int, bytes | None]
    """The UV set, and the transform."""
    texture: Texture = field(compare=False)

    @classmethod
    def of(cls, name: str, texture: Texture) -> "Map":
        transform = None if texture.transform is None else texture.transform.tobytes()
        filters = texture.mag_filter, texture.min_filter, texture.mip_filter
        source = name in _SRGB_MAPS, id(texture.pixels), texture.wrap, filters
        return cls(name, source, (texture.uv_set, transform), texture)


def _sources(maps: tuple[Map, ...]) -> tuple[list[Map], list[Map]]:
    """A map of each source: those that get a sampler of their own, and those that are stacked, which are all data."""
    distinct = sorted({entry.source: entry for entry in maps}.values(), key=lambda entry: entry.name not in _SRGB_MAPS)
    own = len(distinct) if len(distinct) <= MOST_MAP_SAMPLERS else MOST_MAP_SAMPLERS - 1
    return distinct[:own], distinct[own:]


def _moved(maps: tuple[Map, ...]) -> dict[tuple[int, bytes | None], Array]:
    return {entry.place: entry.texture.transform for entry in maps if entry.texture.transform is not None}


def map_defines(maps: tuple[Map, ...], wanted: set[str]) -> dict[str, object]:
    """The defines of shaders/lib/maps.glsl. The compiler merges lookups that come out the same."""
    own, stacked = ([entry.source for entry in entries] for entries in _sources(maps))
    moved, defines = list(_moved(maps)), dict[str, object]()
    for entry in (entry for entry in maps if entry.name in wanted):
        uv = f"PLAIN_UV({entry.place[0]})"
        if entry.place in moved:
            uv, defines["UV_TRANSFORMS"] = f"MOVED_UV({entry.place[0]}, {moved.index(entry.place)})", len(moved)
        if entry.source in own:
            lookup = f"OWN_MAP(map_{own.index(entry.source)}, {uv})"
        else:
            wraps = ", ".join(f"WRAP_{wrap.upper()}" for wrap in entry.texture.wrap)
            lookup = f"STACKED_MAP({stacked.index(entry.source)}, {wraps}, {uv})"
        defines[f"{entry.name.upper()}_MAP"] = lookup
    return defines


class _Held:
    """Images on the device. Their arrays' ids are its key, and must not pass to other arrays while it lives."""

    def __init__(self, context: Context, images: list[Array], srgb: bool, mipmaps: bool, is_stack: bool) -> None:
        self._context, self._images, self._kind = context, images, (srgb, mipmaps, is_stack)
        self._texture: DeviceTexture | None = None

    def bind(self, unit: int) -> None:
        if self._texture is None:
            srgb, mipmaps, is_stack = self._kind
            width, height = (max(image.shape[axis] for image in self._images) for axis in (1, 0))
            limit = self._context.max_size
            if max(width, height) > limit:
                warn(f"a texture of {width}x{height} is reduced to the limit of {limit}")
            layers = [_resized(image, (min(width, limit), min(height, limit))) for image in self._images]
            self._texture = (
                ImageStack(self._context, np.array(layers))
                if is_stack
                else ImageTexture(self._context, layers[0], srgb, mipmaps)
            )
        self._texture.bind(unit)


def _resized(pixels: Array, size: Size) -> Array:
    if pixels.shape[1::-1] == size:
        return pixels
    from PIL import Image

    # One channel at a time, because Pillow would weight the colours by their alpha.
    return np.stack([np.asarray(Image.fromarray(pixels[..., k]).resize(size)) for k in range(4)], axis=-1)


class ResidentMaps:
    def __init__(self, context: Context, shared: Shared, maps: tuple[Map, ...]) -> None:
        def held(entries: list[Map], *kind: bool) -> _Held:
            images = [entry.texture.pixels for entry in entries]
            return shared.get((*map(id, images), *kind), partial(_Held, context, images, *kind))

        own, stacked = _sources(maps)
        self._own = [
            (entry.texture, held([entry], entry.name in _SRGB_MAPS, entry.texture.mip_filter is not None, False))
            for entry in own
        ]
        self._stack = held(stacked, False, True, True) if stacked else None
        self._transforms = np.array([matrix.T for matrix in _moved(maps).values()], np.float32)

    def bind(self, program: Program, samplers: Samplers, sharpness: float) -> None:
        """An image is uploaded when some program first reads it."""
        for index, (texture, image) in enumerate(self._own):
            if program.reads(name := f"map_{index}"):
                image.bind(SLOTS[name])
                samplers.bind(texture, SLOTS[name], sharpness)
        if self._stack is not None and program.reads("stacked_maps"):
            self._stack.bind(SLOTS["stacked_maps"])
        program.set("uv_transforms", self._transforms)
