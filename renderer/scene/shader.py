"""The user's own GLSL, and the values of its uniforms."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from renderer.errors import InputError, RendererError, ShaderError, did_you_mean
from renderer.maths.arrays import number
from renderer.resources import SHADERS
from renderer.scene.glsl_text import Declaration, GlslText, words_in
from renderer.scene.uniforms import Uniforms, shape_of

GlslSource: TypeAlias = str | os.PathLike[str]
HOOKS = {"move_vertex": "vertex", "change_surface": "fragment", "change_color": "fragment"}
"""And the stage that each runs in."""
PRIMITIVES = {1: "points", 2: "lines", 3: "triangles"}
"""By their corners."""
STAGE_OF_EXTENSION = {
    ".vert": "vertex",
    ".tesc": "tess_control",
    ".tese": "tess_evaluation",
    ".geom": "geometry",
    ".frag": "fragment",
    ".comp": "compute",
}


@dataclass(frozen=True)
class ShaderCode:
    """All that a shader's programs are compiled from. Shaders with equal code share them."""

    hooks: GlslText | None = None
    vertex: GlslText | None = None
    tess_control: GlslText | None = None
    tess_evaluation: GlslText | None = None
    geometry: GlslText | None = None
    fragment: GlslText | None = None
    compute: GlslText | None = None
    runs_fragment_hooks: bool = True

    @cached_property
    def texts(self) -> dict[str, GlslText]:
        return {name: text for name in ("hooks", *STAGE_OF_EXTENSION.values()) if (text := getattr(self, name))}

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset().union(*(text.words for text in self.texts.values()))

    def hooks_in(self, stage: str) -> list[str]:
        if self.hooks is None or (stage == "fragment" and not self.runs_fragment_hooks):
            return []
        return [name for name, own in HOOKS.items() if own == stage and name in self.hooks.functions]

    def text_of(self, stage: str) -> GlslText | None:
        return self.hooks if self.hooks_in(stage) else self.texts.get(stage)

    @property
    def makes_primitives(self) -> bool:
        return bool(self.tess_evaluation or self.geometry)

    @cached_property
    def moves_vertices(self) -> bool:
        return bool(self.text_of("vertex")) or self.makes_primitives

    @cached_property
    def counts_primitives(self) -> bool:
        return not self.words.isdisjoint(("gl_PrimitiveID", "gl_PrimitiveIDIn"))

    @property
    def reads_time(self) -> bool:
        return "time" in self.words

    @cached_property
    def only_paints(self) -> bool:
        return not (self.moves_vertices or self.counts_primitives or self.words & {"discard", "gl_FragDepth"})

    @property
    def without_fragment_code(self) -> "ShaderCode":
        return replace(self, fragment=None, runs_fragment_hooks=False)

    @cached_property
    def made_corners(self) -> int | None:
        """Of the primitives that the last stage makes, if it makes any."""
        if self.geometry:
            made = re.search(
                r"layout\s*\([^)]*\b(points|line_strip|triangle_strip)\b[^)]*\)\s*out\b", self.geometry.code
            )
            return {"points": 1, "line_strip": 2}.get(made[1] if made else "", 3)
        return self.tessellated_corners

    @cached_property
    def geometry_input(self) -> str | None:
        """The primitive that the geometry shader says it takes."""
        words = r"points|(?:lines|triangles)(?:_adjacency)?"
        taken = self.geometry and re.search(rf"layout\s*\([^)]*\b({words})\b[^)]*\)\s*in\b", self.geometry.code)
        return taken[1] if taken else None

    @cached_property
    def tessellated_corners(self) -> int | None:
        if self.tess_evaluation is None:
            return None
        return 1 if "point_mode" in self.tess_evaluation.words else 2 if "isolines" in self.tess_evaluation.words else 3

    @cached_property
    def outputs(self) -> dict[str, Declaration]:
        """The `out` variables of the hooks, or those of the fragment shader after its first, which is the colour."""
        text = self.text_of("fragment")
        declared = text.outputs if text else []
        return {each.name: each for each in declared[self.fragment is not None :]}


class Shader:
    """Hooks into the built-in shaders, or stages that replace them. Each is GLSL text, or the path of a file.

    `reach` is the farthest that it moves a vertex, in the mesh's own units. Without one, that is measured.
    """

    def __init__(
        self,
        hooks: GlslSource | None = None,
        *,
        vertex: GlslSource | None = None,
        tess_control: GlslSource | None = None,
        tess_evaluation: GlslSource | None = None,
        geometry: GlslSource | None = None,
        fragment: GlslSource | None = None,
        compute: GlslSource | None = None,
        uniforms: Mapping[str, Any] | None = None,
        reach: float | None = None,
    ) -> None:
        given = hooks, vertex, tess_control, tess_evaluation, geometry, fragment, compute
        names = "hooks", *STAGE_OF_EXTENSION.values()
        self._sources = {name: source for name, source in zip(names, given, strict=True) if source is not None}
        texts = {name: GlslText.read(source, name) for name, source in self._sources.items()}
        self.files = tuple(dict.fromkeys(path for text in texts.values() for path in text.files))
        """All that it was read from, with what they include."""
        self._sources |= {name: text.files[0] for name, text in texts.items() if text.origins[0].file != f"<{name}>"}
        if tess_evaluation is not None and tess_control is None:
            texts["tess_control"] = GlslText.read(SHADERS / "user" / "even.tesc", "tess_control")
        self.code = _checked(ShaderCode(**texts, runs_fragment_hooks=True))
        self._reach = None if reach is None else number(reach, "reach", 0)
        self._uniforms = Uniforms(texts.values())
        if not isinstance(uniforms, Mapping | None):
            raise InputError(f"uniforms must be a dict from names to values, not {uniforms!r}")
        self._uniforms.update(uniforms or {})

    @classmethod
    def from_files(cls, *paths: GlslSource, uniforms: Mapping[str, Any] | None = None) -> "Shader":
        """A file with a main() is the stage that its extension names, or else the fragment one. Others are hooks."""
        stages: dict[str, Any] = {}
        for path in map(Path, paths):
            has_main = "main" in GlslText.read(path, "shader").functions
            suffixes = (STAGE_OF_EXTENSION.get(suffix.lower()) for suffix in reversed(path.suffixes))
            stage = next(filter(None, suffixes), "fragment") if has_main else "hooks"
            if stage in stages:
                raise InputError(
                    f"{stages[stage]} and {path} are both {stage}; stages end in {', '.join(STAGE_OF_EXTENSION)}"
                )
            stages[stage] = path
        return cls(**stages, uniforms=uniforms)

    def __repr__(self) -> str:
        parts = (f"{name}={str(own)!r}" if isinstance(own, Path) else name for name, own in self._sources.items())
        return f"Shader({', '.join(parts)})"

    @property
    def uniforms(self) -> Uniforms:
        return self._uniforms

    @property
    def reach(self) -> float | None:
        return self._reach

    @property
    def sources(self) -> dict[str, GlslSource]:
        """The keywords that it was made with. Each is text, or an absolute Path."""
        return dict(self._sources)

    def reloaded(self) -> "Shader":
        """A new shader from what its files hold now, with each of these uniforms that still fits."""
        fresh = Shader(**self._sources, uniforms=None, reach=self._reach)
        for name, value in self._uniforms.items():
            with suppress(RendererError):
                fresh.uniforms[name] = value
        return fresh


def as_shader(value: Any, name: str) -> Shader:
    """A Shader, or the path of one's file, or a list of its stages' paths."""
    if isinstance(value, Shader):
        return value
    paths: Iterable[Any] = value if isinstance(value, list | tuple) else [value]
    if not paths or not all(isinstance(path, str | os.PathLike) and "\n" not in str(path) for path in paths):
        raise InputError(f"{name} must be a Shader, or the paths of its files, not {str(value)[:60]!r}")
    return Shader.from_files(*paths)


def surface_shader(value: Any, name: str) -> Shader:
    if (shader := as_shader(value, name)).code.compute:
        raise InputError(f"{name} is a compute shader, which draws nothing: run it with compute()")
    return shader


def _checked(code: ShaderCode) -> ShaderCode:
    if not code.texts:
        raise InputError("a Shader needs hooks, or at least one stage")
    if code.compute and len(code.texts) > 1:
        raise InputError("a compute shader stands alone, with no hooks or other stages")
    if code.tess_control and not code.tess_evaluation:
        raise InputError("tess_control needs a tess_evaluation shader too")
    for name, text in code.texts.items():
        # Where brackets do not match, functions cannot be told apart, and the compiler has more to say.
        if name != "hooks" and not re.search(r"\bmain\s*\(", text.code):
            hint = " Hooks go in the first argument." if text.functions.keys() & HOOKS else ""
            raise ShaderError(f"{text.origins[0].file} has no main().{hint}")
        for each in text.declarations:
            if each.kind == "function" and each.storage not in ("", "const"):
                raise text.error(each._replace(name=each.storage), "this declaration has no ; at its end")
    if code.hooks:
        _check_hooks(code, code.hooks)
    for output in code.outputs.values():
        if output.array or not output.type.startswith(("float", "vec")) or shape_of(output.type) is None:
            raise (code.fragment or code.texts["hooks"]).error(output, "an output must be a float, vec2, vec3 or vec4")
    return code


def _check_hooks(code: ShaderCode, hooks: GlslText) -> None:
    label, called = hooks.origins[0].file, words_in(" ".join(hooks.macros.values())).union(*hooks.functions.values())
    if hooks.code.count("{") != hooks.code.count("}"):
        last = hooks.declarations[-1].span[1] if hooks.declarations else 0
        unfinished = Declaration("function", r"\w+", (last, len(hooks.code)))
        raise hooks.error(unfinished, "the braces from here on do not match")
    for each in hooks.declarations:
        if each.kind != "function" or each.name in called:
            continue
        if each.name == "main":
            raise hooks.error(each, "hooks have no main(); give a whole stage as vertex=, fragment= and so on")
        if each.name not in HOOKS and (guess := did_you_mean(each.name, HOOKS.keys() - hooks.functions.keys(), 0.85)):
            raise hooks.error(each, f"{each.name} is no hook.{guess}")
        if each.name in HOOKS and HOOKS[each.name] in code.texts:
            raise hooks.error(each, f"{each.name} hooks into the built-in {HOOKS[each.name]} shader, which is replaced")
    if not hooks.functions.keys() & HOOKS:
        raise ShaderError(f"{label} defines none of the hooks {', '.join(HOOKS)}")
