"""One stage's text, or the hooks', and the questions that are asked of it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from renderer.errors import InputError, ShaderError
from renderer.scene.glsl_text.declarations import Declaration, declarations_in, defines_in, words_in
from renderer.scene.glsl_text.reading import Origin, Reader, quoted


@dataclass(frozen=True)
class GlslText:
    code: str
    """With the user's own includes expanded. Comments, #version, #extension and what #if leaves out are blank."""
    origins: tuple[Origin, ...]
    version: int = 0
    extensions: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    """Those of the renderer's that it includes."""
    files: tuple[Path, ...] = field(default=(), compare=False)

    def __hash__(self) -> int:
        return hash(self.code)

    @classmethod
    def read(cls, source: object, label: str) -> "GlslText":
        """From a path, or from the text itself, which `label` names in messages."""
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"{label} must be GLSL text or a path, not a {type(source).__name__}")
        reader = Reader()
        if isinstance(source, str) and re.search(r"[\n{;]", source):
            reader.take(source, f"<{label}>", Path())
        else:
            reader.take_file(Path(source))
        code, origins = reader.code, tuple(reader.origins)
        return cls(
            code, origins, reader.version, tuple(reader.extensions), tuple(reader.libraries), tuple(reader.files)
        )

    @cached_property
    def declarations(self) -> tuple[Declaration, ...]:
        return tuple(declarations_in(self.code))

    @cached_property
    def functions(self) -> dict[str, frozenset[str]]:
        """The words that each uses."""
        found: dict[str, frozenset[str]] = {}
        for each in self.declarations:
            if each.kind == "function":
                found[each.name] = found.get(each.name, frozenset()) | words_in(each.body)
        return found

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(self.code)

    def variables(self, *storages: str) -> list[Declaration]:
        return [each for each in self.declarations if each.kind == "variable" and each.storage in storages]

    @property
    def outputs(self) -> list[Declaration]:
        """The `out` variables by their locations, and else as they are written."""
        outs = {each.name: each for each in self.variables("out")}.values()
        return sorted(outs, key=lambda each: int(each.location) if each.location.isdecimal() else 0)

    @cached_property
    def macros(self) -> dict[str, str]:
        return {name: body for _, name, body in defines_in(self.code)}

    def origin_of(self, declaration: Declaration) -> Origin:
        start, stop = declaration.span
        name = re.compile(rf"\b{declaration.name}\b").search(self.code, start, stop)
        return self.origins[self.code.count("\n", 0, name.start() if name else start)]

    def error(self, declaration: Declaration, message: str) -> ShaderError:
        origin = self.origin_of(declaration)
        return ShaderError(f"{origin}: {message}\n{quoted(origin)}")

    def rewritten(self, rewrite: Callable[[Declaration], str | None]) -> str:
        """The code with some declarations replaced, and every other line where it was. None keeps one."""
        by_span: dict[tuple[int, int], list[tuple[Declaration, str | None]]] = {}
        for each in self.declarations:
            by_span.setdefault(each.span, []).append((each, rewrite(each)))
        code = self.code
        for (start, stop), changes in reversed(by_span.items()):
            if any(text is not None for _, text in changes):
                texts = (each.written(*each.qualifiers) if text is None else text for each, text in changes)
                code = (
                    code[:start]
                    + " ".join(" ".join(texts).split())
                    + "\n" * code.count("\n", start, stop)
                    + code[stop:]
                )
        return code
