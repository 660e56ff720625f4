"""What a render asks of every material, and how a shader and a draw state change a look."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from renderer.errors import InputError, warn
from renderer.gpu.geometry import LAST_LOCATION
from renderer.pipeline.looks import Look
from renderer.scene.draw_state import DrawState
from renderer.scene.geometry import Geometry, Lines, Mesh
from renderer.scene.material import Material
from renderer.scene.shader import PRIMITIVES, Shader

_FIRST_UV_LOCATION = 6


class Overrides(NamedTuple):
    with_uvs: bool = False
    """Whether the first UV set is drawn with, even where no texture reads it."""
    shader: Shader | None = None
    state: DrawState | None = None
    """These two are for materials that have none of their own."""
    computed: Mapping[Geometry, bool] = {}
    """Geometry that compute shaders have written, and whether its normals have been left behind."""

    def applied(self, look: Look, geometry: Geometry, material: Material) -> Look:
        shader, state = material.shader or self.shader, material.state or self.state
        if (self.with_uvs or shader) and geometry.attribute("uv0") is not None:
            look = look._replace(uv_sets=look.uv_sets | {0})
        if self.computed and geometry in self.computed:
            normals = "facets" if self.computed[geometry] else look.normals
            look = look._replace(is_computed=True, normals=normals, tangent_uv_set=None)
            look = look._replace(maps=tuple(entry for entry in look.maps if not entry.name.endswith("normal")))
        if shader:
            look = _with_shader(look, geometry, material, shader)
        return _with_state(look, geometry, state) if state else look


def _with_shader(look: Look, geometry: Geometry, material: Material, shader: Shader) -> Look:
    code, attributes = shader.code, geometry.attributes
    if isinstance(geometry, Lines) and (code.vertex or code.makes_primitives):
        raise InputError(f"{geometry!r} takes hooks and fragment shaders, but {shader!r} replaces an earlier stage")
    if code.tess_evaluation and look.corners == 1 and "tess_control" not in shader.sources:
        raise InputError(f"{geometry!r} has no triangles to cut evenly, so {shader!r} needs a tess_control stage")
    given, taken = PRIMITIVES[code.tessellated_corners or look.corners], code.geometry_input or "triangles"
    if code.geometry and given != taken:
        raise InputError(f"the geometry stage of {shader!r} takes {taken}, and {geometry!r} gives it {given}")
    if not code.words.isdisjoint(attributes):
        if _FIRST_UV_LOCATION + max(look.uv_sets, default=0) + len(attributes) > LAST_LOCATION:
            raise InputError(f"{geometry!r} has more UV sets and attributes than a vertex shader can read")
        look = look._replace(customs=tuple((name, values.shape[1]) for name, values in reversed(attributes.items())))
    wants_tangents = "in_tangent" in code.words or any(".tangent" in text.code for text in code.texts.values())
    if wants_tangents and look.tangent_uv_set is None and isinstance(geometry, Mesh) and 0 in look.uv_sets:
        look = look._replace(tangent_uv_set=None if look.is_computed else 0)
    # Its code may set any alpha, though nothing in the material is less than opaque.
    if material.alpha_mode in ("mask", "blend"):
        look = look._replace(coverage=material.alpha_mode)
    may_be_solid = look.coverage == "blend" and not look.is_glass
    return look._replace(shader=shader, is_metallic=True, is_emissive=True, may_be_solid=may_be_solid)


def _with_state(look: Look, geometry: Geometry, state: DrawState) -> Look:
    if state.cull is not None and look.drawn_corners == 3:
        look = look._replace(is_two_sided=state.cull != "back")
    if not (state.is_ordered or state.cull == "front"):
        return look._replace(state=state)
    if look.is_glass:
        warn(f"{geometry!r} has transmission, so its order, depth, stencil, scissor and blend state is not applied")
        return look._replace(state=state)
    return look._replace(state=state, ordering=ordering_of(look, state))


def ordering_of(look: Look, state: DrawState) -> DrawState:
    """What is drawn in order cannot be peeled, so where it is see-through it is blended as it comes."""
    return replace(state, blend="alpha") if state.blend is None and look.coverage == "blend" else state
