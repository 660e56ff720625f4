"""Choosing the leanest shader that draws a batch in a pass."""

from typing import Literal, NamedTuple

from renderer.gpu.programs import Defines
from renderer.pipeline.looks import Look
from renderer.pipeline.maps import map_defines
from renderer.pipeline.settings import COLOR_OUTPUTS
from renderer.scene.material import MAPS

Role = Literal["data", "solid", "peel", "layer", "remainder", "over", "tint", "wireframe"]
"""What a pass does with its surfaces. `drawing` gives each its state."""
_BLENDING_ROLES = ("layer", "remainder", "over", "tint")
_BLENDED_CUTOFFS = {"data": "0.5", "solid": "0.999"}
"""A blended surface gives the data outputs where it is half there, and counts as solid where it is all there."""
_BOUNCE_MAPS = {"base_color", "emissive", "transmission", "thickness"}
_NO_LIGHTS = dict.fromkeys(("DIRECTIONAL_LIGHTS", "LOCAL_LIGHTS", "DIRECTIONAL_CASTERS", "LOCAL_CASTERS"), 0)


class PassKind(NamedTuple):
    """All about a pass that its shaders depend on."""

    role: Role
    outputs: tuple[str, ...]
    """In the order of the target's attachments."""
    samples: int
    is_perspective: bool
    writes_depth: bool
    """The fragment shader computes the depth that is tested."""
    is_linear: bool
    """The colour attachment holds linear values, which can be blended, and not sRGB bytes."""
    clip_planes: int
    channel: str | None
    shading: str | None
    tone_mapping: str
    lighting: Defines
    """Whatever matters only to surfaces that are lit."""


def output_defines(outputs: tuple[str, ...], samples: int, tone_mapping: str) -> dict[str, object]:
    defines: dict[str, object] = {f"OUT_{name.upper()}": slot for slot, name in enumerate(outputs)}
    return defines | {"SAMPLES": samples, f"TONE_MAPPING_{tone_mapping.upper()}": 1}


def surface_defines(look: Look, kind: PassKind, batch_defines: Defines) -> Defines:
    """The defines of surface.vert and surface.frag."""
    role, outputs = kind.role, set(kind.outputs)
    has_color = role != "wireframe" and not outputs.isdisjoint((*COLOR_OUTPUTS, "bounce"))
    channel = kind.channel if has_color else None
    wants_light = look.is_lit if kind.shading is None else kind.shading != "unlit"
    is_lit = has_color and not channel and role != "tint" and look.normals != "none" and wants_light
    is_whole = is_lit or channel is not None or role == "tint"
    has_normals = look.normals != "none" and (is_whole or not outputs.isdisjoint(("normal", "exit")))
    cutoff = None if channel == "alpha" else _alpha_cutoff(look, role)

    wanted = _maps_read(outputs, is_whole)
    wanted |= {"base_color"} if has_color or cutoff else set()
    wanted |= {"normal"} if "normal" in outputs else set()
    defines = output_defines(kind.outputs, kind.samples, kind.tone_mapping if is_lit else "none")
    defines |= dict(kind.lighting) if is_lit else _NO_LIGHTS
    defines |= map_defines(look.maps, wanted)
    uv_sets = [entry.texture.uv_set + 1 for entry in look.maps if entry.name in wanted]
    shows_uvs = (channel == "uv" or "uv" in outputs) and 0 in look.uv_sets
    defines["UV_SETS"] = max([*uv_sets, int(shows_uvs)])
    if cutoff:
        defines["ALPHA_CUTOFF"] = cutoff
    if kind.clip_planes:
        defines["CLIP_PLANES"] = kind.clip_planes
    flags = {
        "LIT": is_lit,
        "CHANNEL": channel,
        f"CHANNEL_{channel}".upper(): channel,
        **dict.fromkeys(look.extensions.features, is_whole),
        "FIRST_UV_SET": shows_uvs,
        "NORMALS": has_normals,
        "GIVEN_NORMALS": has_normals and look.normals == "given",
        "TWO_SIDED": has_normals and (look.is_two_sided or "bounce" in outputs),
        "TANGENTS": has_normals and look.tangent_uv_set is not None and "bounce" not in outputs,
        "COLORS": look.has_colors and "base_color" in wanted,
        "METALLIC": is_whole and look.is_metallic and (role == "tint" or "bounce" not in outputs),
        "EMISSIVE": is_whole and look.is_emissive,
        "POINTS": look.corners == 1,
        "LINES": look.corners == 2,
        "PERSPECTIVE": kind.is_perspective,
        "WRITE_DEPTH": kind.writes_depth,
        "LINEAR_TARGET": kind.is_linear,
        "BLENDED": look.coverage == "blend" and role in _BLENDING_ROLES,
        "MAY_BE_SOLID": look.may_be_solid and role in ("peel", "remainder"),
        role.upper(): role in ("peel", "remainder", "tint", "wireframe"),
    }
    return (*defines.items(), *batch_defines, *((name, 1) for name, is_set in flags.items() if is_set))


def _maps_read(outputs: set[str], is_whole: bool) -> set[str]:
    if "bounce" in outputs:
        return set(_BOUNCE_MAPS)
    if is_whole:
        return set(MAPS)
    return {"metallic_roughness"} if "facet" in outputs else set()


def _alpha_cutoff(look: Look, role: Role) -> str | None:
    if look.coverage == "opaque" or role == "wireframe":
        return None
    return "surface.alpha_cutoff" if look.coverage == "mask" else _BLENDED_CUTOFFS.get(role, "1e-4")
