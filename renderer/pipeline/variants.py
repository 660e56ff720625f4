"""Choosing the leanest shader that draws a batch in a pass."""

from typing import NamedTuple

from renderer.gpu.programs import Defines
from renderer.pipeline.looks import Look
from renderer.pipeline.settings import COLOR_OUTPUTS


class PassKind(NamedTuple):
    """All about a pass that its shaders depend on."""

    outputs: tuple[str, ...]
    """In the order of the target's attachments."""
    samples: int
    is_perspective: bool
    writes_depth: bool
    """The fragment shader computes the depth that is tested."""
    is_linear: bool
    """The colour attachment holds linear values, which can be blended, and not sRGB bytes."""
    shading: str | None
    tone_mapping: str
    lighting: Defines


def output_defines(outputs: tuple[str, ...], samples: int, tone_mapping: str) -> dict[str, object]:
    defines: dict[str, object] = {f"OUT_{name.upper()}": slot for slot, name in enumerate(outputs)}
    return defines | {"SAMPLES": samples, f"TONE_MAPPING_{tone_mapping.upper()}": 1}


def surface_defines(look: Look, kind: PassKind, blend: bool, pose_table: bool, material_table: bool) -> Defines:
    """The defines of surface.vert and surface.frag."""
    has_color = any(name in COLOR_OUTPUTS for name in kind.outputs)
    is_lit = has_color and look.normals != "none" and (look.is_lit if kind.shading is None else kind.shading != "unlit")
    has_normals = look.normals != "none" and (is_lit or "normal" in kind.outputs)
    reads_color = has_color or look.coverage != "opaque"
    needed = {"base_color": reads_color, "normal": has_normals, "emissive": is_lit and look.is_emissive}
    maps = {entry.name: entry for entry in look.maps if needed.get(entry.name, is_lit)}
    packed = [maps[name].sampling for name in ("occlusion", "metallic_roughness") if name in maps]

    defines = output_defines(kind.outputs, kind.samples, kind.tone_mapping if is_lit else "none")
    defines |= dict(kind.lighting) if is_lit else {"DIRECTIONAL_LIGHTS": 0, "LOCAL_LIGHTS": 0}
    defines |= {f"{name.upper()}_MAP": entry.texture.uv_set for name, entry in maps.items()}
    defines["UV_SETS"] = max((entry.texture.uv_set + 1 for entry in maps.values()), default=0)
    if look.coverage == "mask":
        defines["ALPHA_CUTOFF"] = "surface.alpha_cutoff"
    elif look.coverage == "blend":
        # Unblended, such a surface gives the data outputs where it is half there, and colour where it is solid.
        defines["ALPHA_CUTOFF"] = "1e-4" if blend else "0.999" if has_color else "0.5"
    flags = {
        "LIT": is_lit,
        "NORMALS": has_normals,
        "GIVEN_NORMALS": has_normals and look.normals == "given",
        "TWO_SIDED": has_normals and look.is_two_sided,
        "TANGENTS": "normal" in maps,
        "COLORS": look.has_colors and reads_color,
        "METALLIC": is_lit and look.is_metallic,
        "EMISSIVE": needed["emissive"],
        "PACKED_OCCLUSION": len(packed) == 2 and packed[0] == packed[1],
        "UV_TRANSFORMS": any(entry.texture.transform is not None for entry in maps.values()),
        "POINTS": look.corners == 1,
        "LINES": look.corners == 2,
        "POSE_TABLE": pose_table,
        "MATERIAL_TABLE": material_table,
        "PERSPECTIVE": kind.is_perspective,
        "WRITE_DEPTH": kind.writes_depth,
        "LINEAR_TARGET": kind.is_linear,
        "BLEND": blend,
    }
    return (*defines.items(), *((name, 1) for name, is_set in flags.items() if is_set))
