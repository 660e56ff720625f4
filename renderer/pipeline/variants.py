"""Choosing the leanest shader that draws a batch in a pass."""

from typing import Literal, NamedTuple

from renderer.gpu.geometry import LAST_LOCATION
from renderer.gpu.programs import Defines, defines_of
from renderer.pipeline.looks import Look
from renderer.pipeline.maps import map_defines
from renderer.pipeline.settings import COLOR_OUTPUTS, OWN_PREFIX
from renderer.scene.draw_state import BlendMode
from renderer.scene.material import CLASSIC_MAPS, MAPS

Role = Literal[
    "data",
    "solid",
    "peel",
    "layer",
    "remainder",
    "among",
    "backing",
    "over",
    "tint",
    "wireframe",
    "count",
    "cover",
    "capture",
]
"""What a pass does with its surfaces. `draw_states` gives each its state. A cover discards nothing."""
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
    channel: str | None
    shading: str | None
    tone_mapping: str
    lighting: Defines
    """Whatever matters only to surfaces that are lit."""
    fog: str | None = None
    may_test_late: bool = False
    """The device draws faster if it tests depth after the shader. See shaders/surface.frag."""
    prepass: Literal["lay", "match"] | None = None
    """Whether it only lays depths down, or shades only what has the depth that was laid."""
    probe: Literal["pixels", "samples"] | None = None
    """It draws a few of the picture's pixels into a target of their size, for the inspector; and is shaded so often."""


def output_defines(outputs: tuple[str, ...], samples: int, tone_mapping: str) -> dict[str, object]:
    defines: dict[str, object] = {
        f"OUT_{name.upper()}": slot for slot, name in enumerate(outputs) if OWN_PREFIX not in name
    }
    if own := [slot for slot, name in enumerate(outputs) if name.startswith(OWN_PREFIX)]:
        defines |= {"OWN_OUTPUTS": len(own), "FIRST_OWN_OUTPUT": own[0]}
    return defines | {"SAMPLES": samples, f"TONE_MAPPING_{tone_mapping.upper()}": 1}


def surface_defines(
    look: Look, kind: PassKind, batch_defines: Defines, clip_planes: int = 0, blend: BlendMode | None = None
) -> Defines:
    """The defines of surface.vert and surface.frag."""
    role, outputs, has_code = kind.role, set(kind.outputs), look.shader is not None
    is_shaded = any(name in (*COLOR_OUTPUTS, "bounce") or name.startswith(OWN_PREFIX) for name in outputs)
    has_color = role != "wireframe" and is_shaded
    channel = kind.channel if has_color else None
    shading = _shading_of(look, kind) if has_color and channel in (None, "nan") and role != "tint" else "unlit"
    is_lit = shading not in ("unlit", "matcap")
    # A user's code may discard by anything about a surface, so it must see the same one in every pass.
    is_whole = shading != "unlit" or channel is not None or role == "tint" or has_code
    has_normals = look.normals != "none" and (is_whole or not outputs.isdisjoint(("normal", "exit")))
    cutoff = None if channel == "alpha" else _alpha_cutoff(look, "layer" if blend else role)

    wanted = _maps_read(outputs - {"bounce"} if has_code else outputs, is_whole)
    wanted |= {"base_color"} if has_color or cutoff else set()
    wanted |= {"light_map"} if has_color else set()
    wanted |= {"normal"} if "normal" in outputs else set()
    defines = output_defines(kind.outputs, kind.samples, kind.tone_mapping if is_lit else "none")
    defines |= dict(kind.lighting) if is_lit else _NO_LIGHTS
    defines |= map_defines(look.maps, wanted)
    uv_sets = [entry.texture.uv_set + 1 for entry in look.maps if entry.name in wanted]
    shows_uvs = (channel == "uv" or "uv" in outputs or has_code) and 0 in look.uv_sets
    defines["UV_SETS"] = max([*uv_sets, int(shows_uvs or has_code)])
    counts: dict[str, object] = {"ALPHA_CUTOFF": cutoff, "CLIP_PLANES": clip_planes, "CUSTOMS": len(look.customs)}
    counts["FIRST_CUSTOM"] = look.customs and LAST_LOCATION + 1 - len(look.customs)
    has_colors = look.has_colors and "base_color" in wanted
    flags = {
        "LIT": is_lit,
        "CLASSIC": shading in ("phong", "gouraud", "flat"),
        f"SHADING_{shading.upper()}": shading not in ("pbr", "unlit"),
        "SHININESS": look.shininess and is_lit,
        "CHANNEL": channel,
        f"CHANNEL_{channel}".upper(): channel,
        **dict.fromkeys(look.extensions.features, is_whole),
        "FIRST_UV_SET": shows_uvs,
        "NORMALS": has_normals,
        "GIVEN_NORMALS": has_normals and look.normals == "given",
        "FACET_NORMALS": has_normals and look.normals == "facets",
        "TWO_SIDED": has_normals and (look.is_two_sided or "bounce" in outputs),
        "TANGENTS": has_normals and look.tangent_uv_set is not None and ("bounce" not in outputs or has_code),
        "COLORS": has_colors or has_code,
        "GIVEN_COLORS": has_colors,
        "METALLIC": is_whole and look.is_metallic and (role == "tint" or "bounce" not in outputs),
        "EMISSIVE": is_whole and look.is_emissive,
        "PERSPECTIVE": kind.is_perspective,
        "WRITE_DEPTH": kind.writes_depth,
        "LINEAR_TARGET": kind.is_linear,
        "BLENDED": blend or (look.coverage == "blend" and role in _BLENDING_ROLES),
        f"BLEND_{blend}".upper(): blend,
        "MAY_BE_SOLID": look.may_be_solid and role in ("peel", "remainder"),
        role.upper(): role in ("peel", "remainder", "among", "tint", "wireframe", "cover", "capture"),
        "USER_SHADER": has_code,
        "PROBE": kind.probe,
        "PROBE_SAMPLES": kind.probe == "samples",
        **_state_flags(look, kind, has_fog=has_color and not channel),
    }
    defines |= {name: count for name, count in counts.items() if count}
    return (*defines.items(), *batch_defines, *defines_of(flags).items())


def _shading_of(look: Look, kind: PassKind) -> str:
    shading = "unlit" if look.normals == "none" else kind.shading or look.shading
    return "pbr" if "bounce" in kind.outputs and shading != "unlit" else shading


def _state_flags(look: Look, kind: PassKind, has_fog: bool) -> dict[str, object]:
    state, code = look.state, look.shader and look.shader.code
    polygon = state.polygon if state else "fill"
    has_fog = has_fog and kind.fog is not None and (state is None or state.fog)
    is_point = look.drawn_corners == 1 or polygon == "points"
    return {
        "POINTS": look.is_mark and look.corners == 1,
        "SIZED_IN_SCENE": look.is_sized_in_scene,
        "LINES": look.corners == 2,
        "SQUARE_POINTS": is_point and not look.is_mark and not (code and "gl_PointSize" in code.words),
        "NO_FACETS": look.drawn_corners < 3 or polygon != "fill",
        "SCISSORED": kind.samples > 1 and (kind.probe or (state and state.scissor)),
        "AFFINE": state and state.interpolation == "affine",
        "FOG": has_fog,
        f"FOG_{kind.fog}".upper(): has_fog,
        "LATE_DEPTH_TEST": kind.may_test_late
        and not kind.prepass
        and not (state and (state.stencil or state.back_stencil)),
    }


def _maps_read(outputs: set[str], is_whole: bool) -> set[str]:
    if "bounce" in outputs:
        return set(_BOUNCE_MAPS)
    if is_whole:
        return {*MAPS, *CLASSIC_MAPS}
    return {"metallic_roughness"} if "facet" in outputs else set()


def _alpha_cutoff(look: Look, role: Role) -> str | None:
    if look.coverage == "opaque" or role in ("wireframe", "count", "cover"):
        return None
    return "surface.alpha_cutoff" if look.coverage == "mask" else _BLENDED_CUTOFFS.get(role, "1e-4")
