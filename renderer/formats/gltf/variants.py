"""KHR_materials_variants."""

from collections.abc import Mapping, Sequence

from renderer.formats.gltf import schema
from renderer.formats.gltf.document import entry
from renderer.scene.geometry import Geometry
from renderer.scene.material import Material


def variant_names(gltf: schema.Gltf) -> list[str]:
    """A variant is chosen by its name, so one that has none, or another's, is told apart by its number."""
    names: dict[str, None] = {}
    for index, variant in enumerate(gltf.extensions.variants.variants):
        name = variant.name or f"variant {index}"
        while name in names:
            name += f" ({index})"
        names[name] = None
    return list(names)


def material_numbers(primitive: schema.Primitive) -> list[int | None]:
    """Every material that a primitive can have."""
    return [primitive.material, *(mapping.material for mapping in primitive.extensions.variants.mappings)]


def with_variants(
    geometry: Geometry,
    primitives: Sequence[schema.Primitive],
    names: Sequence[str],
    materials: Mapping[int | None, Material],
) -> Geometry:
    """`primitives` has one for each of the geometry's parts. A part that a variant does not name keeps its own."""
    variants = {name: list(geometry.parts) for name in names}
    for place, primitive in enumerate(primitives):
        for mapping in primitive.extensions.variants.mappings:
            for index in mapping.variants:
                parts = variants[entry(names, index, "variant")]
                parts[place] = parts[place]._replace(material=materials[mapping.material])
    return geometry.with_variants(variants)
