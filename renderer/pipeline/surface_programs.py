"""The program that draws a look in a pass: a variant of the built-in shaders, with any of the user's code in it."""

from dataclasses import replace
from functools import partial

from renderer.gpu.programs import Defines, Program, Programs
from renderer.pipeline.extensions import Extensions
from renderer.pipeline.looks import Look
from renderer.pipeline.programmable.stages import surface_stages
from renderer.pipeline.settings import OWN_PREFIX
from renderer.pipeline.variants import PassKind, surface_defines
from renderer.scene.draw_state import BlendMode
from renderer.scene.shader import ShaderCode

TRACED = {"given": 3, "moved": 3, "rows": 12, "clip": 4, "watch": 4, "watch_count": 1, "position": 3}
"""What a capture with the output "trace" keeps of each vertex, and how many floats."""


def surface_program(
    programs: Programs,
    look: Look,
    kind: PassKind,
    batch_defines: Defines,
    clip_planes: int,
    blend: BlendMode | None,
    cap_step: str | None,
) -> Program:
    if cap_step:
        kind = kind._replace(may_test_late=False)
    if cap_step in ("count", "wipe"):
        kind = kind._replace(role="cover", outputs=())
    if cap_step in ("fill", "wipe"):
        defines = surface_defines(_cap_look(look), kind, (("CAP", 1),), clip_planes, None)
        return programs.get("cap.vert", "surface.frag", defines)
    defines = surface_defines(look, kind, batch_defines, clip_planes, blend)
    if look.shader is None and kind.role != "capture":
        return programs.get("surface.vert", "surface.frag", defines)

    code, captured = look.shader.code if look.shader else ShaderCode(), tuple[str, ...]()
    outputs = tuple(name.removeprefix(OWN_PREFIX) for name in kind.outputs if name.startswith(OWN_PREFIX))
    if kind.role in ("cover", "count"):
        code = code.without_fragment_code
    if kind.role == "capture":
        captured = tuple(f"traced_{name}" for name in list(TRACED)[:-1]) * ("trace" in kind.outputs) + ("v_position",)
        if "primitives" not in kind.outputs:
            code = replace(code, tess_control=None, tess_evaluation=None, geometry=None)
    stages = partial(surface_stages, code, dict(defines), look.customs, None if captured else outputs)
    return programs.made((code, defines, look.customs), stages, captured)


def _cap_look(look: Look) -> Look:
    """A cap has its material's factors, and nothing that needs vertices."""
    return Look(
        "opaque", 3, 0.0, look.shading, "made", False, False, True, True, False, (), frozenset(), None, Extensions()
    )._replace(state=look.state, shininess=look.shininess)
