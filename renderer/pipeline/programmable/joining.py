"""Joining one of a user's texts to the renderer's part of its stage, with generated glue between them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from renderer.errors import did_you_mean
from renderer.gpu.glsl import Source, assemble, lines_of
from renderer.gpu.programs import USER_PREFIX
from renderer.pipeline.programmable.naming import (
    EVERYWHERE,
    LATER_KEYWORDS,
    PROVIDED,
    STOOD_IN_FOR,
    Provided,
    built_in_macros,
    own_name,
    renamed,
)
from renderer.pipeline.settings import POST_INPUTS
from renderer.scene.glsl_text import Declaration, GlslText, words_in

GIVEN, IS_GIVEN = "given_for_", "is_given_"
"""Before the names of the two uniforms that let Python replace a provided value."""
_FRAME_SAMPLERS = frozenset(f"frame_{name}" for name in POST_INPUTS)


@dataclass
class Joiner:
    stage: str
    text: GlslText
    provided: Mapping[str, Provided]
    hooks: Sequence[str] = ()
    handed_on: Sequence[Declaration] = ()
    """By the user's stage before it."""
    is_affine: bool = False
    generated: tuple[str, ...] = ()
    """The names that the glue declares for it."""

    def joined(self, defines: Mapping[str, object], glue: str = "", least_version: int = 0) -> Source:
        text = self.text
        for each in text.variables("in"):
            self._check_input(each)
        version = max(text.version, least_version)
        source = assemble([f"user/{self.stage}.glsl", *text.libraries], defines, version, text.extensions)
        generated = [
            *(f"{each.type} {own_name(each.name)} = {each.type}(0);" for each in self._results.values()),
            *self._providing(),
            glue,
            *(f"#undef {macro}" for macro in sorted(text.words & (built_in_macros() | defines.keys()))),
        ]
        code = renamed(text.rewritten(self._rewritten), self._own_names())
        source = source.followed_by("\n".join(generated))
        if self.stage != "tess_control":
            return source.followed_by(code, text.origins)
        code = re.sub(rf"\b{USER_PREFIX}(main\s*\([^)]*\)\s*\{{)", r"\1 begin_stage();", code)
        return source.followed_by(code, text.origins).followed_by("\n".join(lines_of("user/tess_control_end.glsl")))

    def _rewritten(self, each: Declaration) -> str | None:
        """Blank for what is unused or is the glue's to declare, and None for what stays as it is."""
        if each.kind == "function":
            return None if not self.hooks or each.name in self._reached_by_hooks else ""
        if each.kind != "variable":
            return None
        is_attribute = each.storage == "in" and bool(self.hooks)
        if is_attribute or each.name in (*self._results, *self._taken, *self._samplers):
            return ""
        if each.storage == "varying":
            kept = [word for word in each.qualifiers if word != "varying"] or ["noperspective"] * self.is_affine
            return each.written(*kept, "out" if self.stage == "vertex" else "in")
        if starter := self._starters.get(each.name):
            return f"{each._replace(initial='').written()} void {starter}() {{ {each.name} = {each.initial}; }}"
        return None

    @cached_property
    def _results(self) -> dict[str, Declaration]:
        """The `out` variables that are plain ones in the program, which the glue reads."""
        has_any = self.hooks or self.stage in ("fragment", "post")
        return {each.name: each for each in self.text.variables("out") if has_any}

    @property
    def _samplers(self) -> frozenset[str]:
        """The renderer's own, which the text may declare too."""
        return _FRAME_SAMPLERS if self.stage == "post" else frozenset()

    @cached_property
    def _taken(self) -> dict[str, Declaration | None]:
        """The provided names that the text uses, each with its own declaration if it has one."""
        declared = {name: each for each in self.text.declarations for name in each.names}
        names = sorted(self.text.words & self.provided.keys())
        return {name: declared.get(name) for name in names if name not in declared or self._is_unset(declared[name])}

    def _is_unset(self, each: Declaration) -> bool:
        if each.kind != "variable":
            return False
        is_input = each.storage == "in" or (each.storage == "varying" and self.stage != "vertex")
        return not self._is_handed_on(each) if is_input else each.storage == "uniform" and not each.initial

    def _is_handed_on(self, each: Declaration) -> bool:
        return any(own.name == each.name or (own.location and own.location == each.location) for own in self.handed_on)

    @cached_property
    def _starters(self) -> dict[str, str]:
        """Globals get their first values before main() runs, so those that may need a provided one wait for it.

        This gives the function that sets each of those.
        """
        late, starters = {*self._taken, *self.text.functions, *self.text.macros}, dict[str, str]()
        for each in self.text.variables(""):
            if words_in(each.initial) & late and each.array != "[]":
                starters.setdefault(each.name, f"start_global_{len(starters)}")
                late.add(each.name)
        return starters

    @cached_property
    def _reached_by_hooks(self) -> set[str]:
        """One text holds the hooks of two stages, and neither may see what only the other can compile."""
        uses = {name: words_in(body) for name, body in self.text.macros.items()} | self.text.functions
        used, reached = set[str](), set(self.hooks).union(*(words_in(each.initial) for each in self.text.declarations))
        while reached:
            used |= reached
            reached = {word for name in reached for word in uses.get(name, ())} - used
        return used

    def _check_input(self, declared: Declaration) -> None:
        """A driver may leave an input that nothing writes undefined, and say nothing."""
        is_attribute = self.stage == "vertex" or bool(self.hooks)
        inputs = self.provided.keys() | PROVIDED["vertex" if is_attribute else self.stage].keys()
        if declared.name not in inputs and not self._is_handed_on(declared):
            names = inputs - EVERYWHERE.keys() | {each.name for each in self.handed_on}
            known = sorted(name for name in names if not name.startswith("gl_"))
            lack = "the mesh has no attribute" if is_attribute else "the stage before this one does not write"
            message = f"{lack} {declared.name!r}; there are {', '.join(known) or 'none'}."
            raise self.text.error(declared, message + did_you_mean(declared.name, known))

    def _providing(self) -> list[str]:
        lines, steps = [f"void {starter}();" for starter in self._starters.values()], []
        for name, declared in self._taken.items():
            kind = declared.type if declared else self.provided[name].type
            value = f"{kind}({self.provided[name].value})"
            if declared and declared.storage == "uniform":
                lines.append(f"uniform {kind} {GIVEN}{name}; uniform bool {IS_GIVEN}{name};")
                value = f"{IS_GIVEN}{name} ? {GIVEN}{name} : {value}"
            lines.append(f"{kind} {own_name(name)};")
            steps.append(f"{own_name(name)} = {value};")
        steps += [f"{starter}();" for starter in self._starters.values()]
        return [*lines, f"void provide() {{ {' '.join(steps)} }}"]

    def _own_names(self) -> set[str]:
        declared = {name for each in self.text.declarations for name in each.names if not name.startswith("gl_")}
        names = {*declared - self._samplers, *self._taken, *self.generated, *STOOD_IN_FOR}
        if 0 < self.text.version < 400:
            names.update(LATER_KEYWORDS)
        return names if self.stage in ("fragment", "post") else names - {"dFdy"}
