"""Textures: an image, a sampler, and the UVs that a material reads it with."""

import math
from collections.abc import Iterable
from urllib.parse import unquote

from renderer.formats import ktx2
from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.buffers import Buffers, embedded_bytes
from renderer.formats.gltf.document import Document, entry
from renderer.maths.arrays import Array
from renderer.maths.decomposition import uv_transform
from renderer.scene.texture import Filter, Texture, Wrap

# The keys are OpenGL's constants. Any other value, such as the 0 that some exporters write, means the default.
_NEAREST = 9728
_WRAPS: dict[int | None, Wrap] = {33071: "clamp", 33648: "mirror"}
_MIN_AND_MIP_FILTERS: dict[int | None, tuple[Filter, Filter | None]] = {
    _NEAREST: ("nearest", None),
    9729: ("linear", None),
    9984: ("nearest", "nearest"),
    9985: ("linear", "nearest"),
    9986: ("nearest", "linear"),
}


def read_textures(
    document: Document, buffers: Buffers, uses: Iterable[schema.TextureInfo]
) -> dict[schema.TextureInfo, Texture]:
    """A texture for each use whose image can be decoded. Only those images are, and each of them once."""
    gltf = document.gltf
    image_of_use: dict[schema.TextureInfo, schema.Image] = {}
    for use in uses:
        source = _best_source(use.index, entry(gltf.textures, use.index, "texture"))
        image = schema.Image() if source is None else entry(gltf.images, source, "image")
        if image.uri is None and image.buffer_view is None:
            document.files.warn("a texture has no image, so the surface is drawn without it")
        else:
            image_of_use[use] = image
    images = {(image.uri, image.buffer_view): image for image in image_of_use.values()}
    decoded = document.files.images([_name_and_bytes(image, buffers) for image in images.values()]) if images else []
    pixels_at = dict(zip(images, decoded, strict=True))
    return {
        use: _texture(gltf, use, pixels)
        for use, image in image_of_use.items()
        if (pixels := pixels_at[image.uri, image.buffer_view]) is not None
    }


def _best_source(index: int, texture: schema.Texture) -> int | None:
    """An extension's image comes before the plain one, which is there for readers that lack the extension."""
    webp, basis = texture.extensions.webp.source, texture.extensions.ktx2.source
    if basis is not None and ktx2.is_installed():
        return basis
    fallback = texture.source if webp is None else webp
    if basis is not None and fallback in (None, basis):
        raise FormatError(f"texture {index} is KTX2 (KHR_texture_basisu), which {ktx2.NEEDS_EXTRA}")
    return fallback


def _name_and_bytes(image: schema.Image, buffers: Buffers) -> tuple[str, bytes | memoryview | None]:
    if image.buffer_view is not None:
        return image.name or f"in buffer view {image.buffer_view}", buffers.view(image.buffer_view)[0]
    uri = image.uri or ""
    content = embedded_bytes(uri)
    return unquote(uri) if content is None else image.name or "in a data URI", content


def _texture(gltf: schema.Gltf, use: schema.TextureInfo, pixels: Array) -> Texture:
    index, transform = gltf.textures[use.index].sampler, use.extensions.transform
    sampler = schema.Sampler() if index is None else entry(gltf.samplers, index, "sampler")
    min_filter, mip_filter = _MIN_AND_MIP_FILTERS.get(sampler.min_filter, ("linear", "linear"))
    return Texture(
        pixels,
        wrap=(_WRAPS.get(sampler.wrap_s, "repeat"), _WRAPS.get(sampler.wrap_t, "repeat")),
        mag_filter="nearest" if sampler.mag_filter == _NEAREST else "linear",
        min_filter=min_filter,
        mip_filter=mip_filter,
        uv_set=use.tex_coord if transform.tex_coord is None else transform.tex_coord,
        transform=_uv_matrix(transform),
    )


def _uv_matrix(transform: schema.TextureTransform) -> Array | None:
    if (transform.offset, transform.rotation, transform.scale) == ((0, 0), 0, (1, 1)):
        return None
    return uv_transform(transform.offset, math.degrees(transform.rotation), transform.scale)
