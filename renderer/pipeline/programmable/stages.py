"""Whole stages from a user's texts: the renderer's part from shaders/user, some generated glue, and then theirs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from renderer.errors import ShaderError, did_you_mean
from renderer.gpu.glsl import Source, assemble
from renderer.gpu.programs import USER_PREFIX
from renderer.pipeline.programmable.naming import PROVIDED, STOOD_IN_FOR, Provided, built_in_macros, own_name
from renderer.scene.glsl_text import Declaration, GlslText
from renderer.scene.shader import ShaderCode

Attributes = tuple[tuple[str, int], ...]
"""The name and width of each of a mesh's own, in the order of `Vertex.customs`."""
GIVEN, IS_GIVEN = "given_for_", "is_given_"
"""Before the names of the two uniforms that let Python replace a provided value."""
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
    written: set[str] = set()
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
        joiner = Joiner(stage, text, provided, code.hooks_in(stage), written, "AFFINE" in defines)
        sources[stage] = joiner.joined(own, _output_glue(code, text, outputs or ()) if stage == "fragment" else "")
        written = {each.name for each in text.variables("out", "varying")}
    return sources


def color_glue(text: GlslText) -> str:
    """The function that returns a whole fragment shader's colour."""
    outs = text.variables("out")
    if not outs and "gl_FragColor" not in text.words:
        raise ShaderError(f"{text.origins[0].file} writes no colour: declare one, as in `out vec4 color;`")
    if outs and outs[0].type not in _AS_VEC4:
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
    own: dict[str, object] = {name: 1 for name, is_set in flags.items() if is_set}
    if stage == "geometry" and text:
        taken = re.search(r"layout\s*\([^)]*\b(points|lines)\b[^)]*\)\s*in\b", text.code)
        own["CORNERS_IN"] = {"points": 1, "lines": 2}.get(taken[1] if taken else "", 3)
        own["PRIMITIVE_IN"] = taken[1] if taken else "triangles"
    return own


@dataclass
class Joiner:
    """Joins one text to the renderer's part of its stage."""

    stage: str
    text: GlslText
    provided: Mapping[str, Provided]
    hooks: list[str] = field(default_factory=list)
    written: set[str] = field(default_factory=set)
    """What the user's stage before it hands on."""
    is_affine: bool = False
    generated: tuple[str, ...] = ()
    """What the glue declares for it."""

    def joined(self, defines: Mapping[str, object], glue: str = "", least_version: int = 0) -> Source:
        text, taken = self.text, self._taken()
        version = max(text.version, least_version)
        source = assemble([f"user/{self.stage}.glsl", *text.libraries], defines, version, text.extensions)
        outs = text.variables("out") if self.hooks or self.stage in ("fragment", "post") else []
        generated = [
            *(f"{each.type} {own_name(each.name)} = {each.type}(0);" for each in outs),
            *self._providing(taken),
            glue,
            *(f"#undef {macro}" for macro in sorted(text.words & (built_in_macros() | defines.keys()))),
        ]
        used = self._used_functions()

        def rewrite(each: Declaration) -> str | None:
            is_unused = each.kind == "function" and each.name not in used
            is_foreign = each.storage == "in" and self.hooks and each.kind == "variable"
            if is_unused or is_foreign or each in outs or (each.name in taken and each.kind == "variable"):
                return ""
            if each.storage == "uniform" and self.stage == "post" and each.name.startswith("frame_"):
                return "" if own_name(each.name) != each.name else None
            if each.storage == "varying":
                kept = [word for word in each.qualifiers if word != "varying"] or ["noperspective"] * self.is_affine
                return each.written(*kept, "out" if self.stage == "vertex" else "in")
            return None

        code = self._renamed(text.rewritten(rewrite), taken)
        if self.stage == "tess_control":
            code = re.sub(rf"\b{USER_PREFIX}(main\s*\([^)]*\)\s*\{{)", r"\1 begin_stage();", code)
        return source.followed_by("\n".join(generated)).followed_by(code, text.origins)

    def _taken(self) -> dict[str, Declaration | None]:
        """The provided names that the text uses, each with its own declaration if it has one."""
        declared = {each.name: each for each in self.text.declarations}
        for each in self.text.variables("in"):
            self._check_input(each)
        return {
            name: own
            for name in sorted(self.text.words & self.provided.keys())
            if (own := declared.get(name)) is None
            or (own.kind == "variable" and own.storage == "uniform" and not own.initial)
            or (own.kind == "variable" and own.storage == "in" and name not in self.written)
            or (own.storage == "varying" and self.stage != "vertex" and name not in self.written)
        }

    def _check_input(self, declared: Declaration) -> None:
        """A driver may leave an input that nothing writes undefined, and say nothing."""
        is_attribute = self.stage == "vertex" or bool(self.hooks)
        inputs = {**PROVIDED["vertex" if is_attribute else self.stage], **self.provided}.keys() - PROVIDED[
            "geometry"
        ].keys()
        is_located = not is_attribute and "location" in self.text.code[slice(*declared.span)]
        if declared.name not in (*self.provided, *inputs, *self.written) and not is_located:
            known = sorted(name for name in inputs | self.written if not name.startswith("gl_"))
            lack = "the mesh has no attribute" if is_attribute else "the stage before this one does not write"
            message = f"{lack} {declared.name!r}; there are {', '.join(known) or 'none'}."
            raise self.text.error(declared, message + did_you_mean(declared.name, known))

    def _providing(self, taken: Mapping[str, Declaration | None]) -> list[str]:
        lines, steps = [], []
        for name, declared in taken.items():
            kind = declared.type if declared else self.provided[name].type
            value = f"{kind}({self.provided[name].value})"
            if declared and declared.storage == "uniform":
                lines.append(f"uniform {kind} {GIVEN}{name}; uniform bool {IS_GIVEN}{name};")
                value = f"{IS_GIVEN}{name} ? {GIVEN}{name} : {value}"
            lines.append(f"{kind} {own_name(name)};")
            steps.append(f"{own_name(name)} = {value};")
        return [*lines, f"void provide() {{ {' '.join(steps)} }}"]

    def _used_functions(self) -> set[str]:
        """One text holds the hooks of two stages, and neither may see what only the other can compile."""
        functions = self.text.functions
        used, reached = set[str](), set(self.hooks or functions)
        while reached:
            used |= reached
            reached = {word for name in reached for word in functions[name] if word in functions} - used
        return used

    def _renamed(self, code: str, taken: Mapping[str, object]) -> str:
        declared = {each.name for each in self.text.declarations if each.kind != "block"}
        if self.stage == "post":
            declared = {name for name in declared if not name.startswith("frame_")}
        names = {name for name in (*declared, *taken, *self.generated, *STOOD_IN_FOR) if own_name(name) != name}
        if self.stage not in ("fragment", "post"):
            names.discard("dFdy")
        choice = "|".join(sorted(names))

        def rename(match: re.Match[str]) -> str:
            if match["body"] is None:
                return own_name(match[0])
            # The fields of a struct keep their names, and only their types change.
            head, types = rename_in(match["head"]), rf"(?<![\w.])({choice})(?=\s+\w)|(?<=\[)({choice})(?=\])"
            return head + re.sub(types, lambda name: own_name(name[0]), match["body"])

        def rename_in(text: str) -> str:
            return re.sub(rf"(?P<head>\bstruct\s+\w+\s*)(?P<body>\{{[^}}]*\}})|(?<![\w.])(?:{choice})\b", rename, text)

        return rename_in(code)
