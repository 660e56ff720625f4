"""Whole stages from a user's texts: the renderer's part from shaders/user, some generated glue, and then theirs."""

import re
from collections.abc import Mapping

from renderer.errors import ShaderError
from renderer.gpu.glsl import Source, assemble
from renderer.gpu.programs import defines_of
from renderer.pipeline.programmable.joining import Joiner
from renderer.pipeline.programmable.naming import PROVIDED, Provided, own_name
from renderer.scene.glsl_text import Declaration, GlslText
from renderer.scene.shader import PRIMITIVES, ShaderCode

Attributes = tuple[tuple[str, int], ...]
"""The name and width of each of a mesh's own, in the order of `Vertex.customs`."""
_BEFORE_RASTERISING = ("vertex", "tess_control", "tess_evaluation", "geometry")
_ATTRIBUTES_IN = {
    "vertex": "given_vertex.customs",
    "tess_evaluation": "input_vertex().customs",
    "fragment": "v_customs",
}
_ASSIGNS_NORMAL = re.compile(r"\.normal(\.\w+)?\s*[-+*/]?=(?!=)")
_AS_VEC4 = {"float": "vec4(vec3({}), 1.0)", "vec2": "vec4({}, 0.0, 1.0)", "vec3": "vec4({}, 1.0)", "vec4": "{}"}


def vector_type(width: int) -> str:
    return f"vec{width}" if width > 1 else "float"


def surface_stages(
    code: ShaderCode, defines: Mapping[str, object], attributes: Attributes, outputs: tuple[str, ...] | None
) -> dict[str, Source]:
    """`outputs` are the user's that the pass writes, or None if it stops before the rasteriser."""
    stages = [name for name in _BEFORE_RASTERISING if name == "vertex" or name in code.texts]
    shared = dict(defines) | ({"MOVED_IN_CLIP_SPACE": 1} if "gl_Position" in code.words else {})
    handed_on: list[Declaration] = []
    sources = {}
    for stage in stages + ["fragment"] * (outputs is not None):
        text = code.text_of(stage)
        own = shared | _stage_defines(code, stage, defines) | ({"LAST_STAGE": 1} if stage == stages[-1] else {})
        if text is None:
            sources[stage] = assemble(["user/vertex.glsl" if stage == "vertex" else "surface.frag"], own)
            continue
        provided = PROVIDED[stage] | {
            name: Provided(vector_type(width), f"{_ATTRIBUTES_IN[stage]}[{index}]")
            for index, (name, width) in enumerate(attributes)
            if stage in _ATTRIBUTES_IN
        }
        joiner = Joiner(stage, text, provided, code.hooks_in(stage), handed_on, "AFFINE" in defines)
        sources[stage] = joiner.joined(own, _output_glue(code, text, outputs or ()) if stage == "fragment" else "")
        handed_on = text.variables("out", "varying")
    return sources


def color_glue(text: GlslText) -> str:
    """The function that returns a whole fragment shader's colour."""
    outs = text.outputs
    if not outs and "gl_FragColor" not in text.words:
        raise ShaderError(f"{text.origins[0].file} writes no colour: declare one, as in `out vec4 color;`")
    if outs and (outs[0].array or outs[0].type not in _AS_VEC4):
        raise text.error(outs[0], "the colour must be a vec4, or a vec3")
    color = _AS_VEC4[outs[0].type].format(own_name(outs[0].name)) if outs else own_name("gl_FragColor")
    return f"vec4 {own_name('gl_FragColor')} = vec4(0.0);\nvec4 written_color() {{ return {color}; }}"


def _output_glue(code: ShaderCode, text: GlslText, outputs: tuple[str, ...]) -> str:
    own = code.outputs
    writes = (
        f"out_own[{slot}] = {_AS_VEC4[own[name].type].format(own_name(name))};"
        for slot, name in enumerate(outputs)
        if name in own
    )
    return f"void write_own_outputs() {{ {' '.join(writes)} }}\n{color_glue(text) if code.fragment else ''}"


def _stage_defines(code: ShaderCode, stage: str, defines: Mapping[str, object]) -> dict[str, object]:
    text, hooks = code.text_of(stage), code.hooks_in(stage)
    words = text.words if text else frozenset()
    flags = {
        "OWN_CODE": text is not None,
        "OWN_STAGE": stage in code.texts,
        "WRITES_POSITION": "gl_Position" in words,
        "OWN_DEPTH": "gl_FragDepth" in words,
        "FOLLOWING_NORMALS": text and "NORMALS" in defines and not _ASSIGNS_NORMAL.search(text.code),
        **{f"HOOK_{name.upper()}": True for name in hooks},
    }
    own = defines_of(flags)
    if stage == "geometry":
        own["PRIMITIVE_IN"] = taken = code.geometry_input or "triangles"
        own["CORNERS_IN"] = next(corners for corners, name in PRIMITIVES.items() if name == taken)
    return own
