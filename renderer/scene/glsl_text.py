"""A user's GLSL as text: its includes, where each line came from, and what it declares at the top level.

This is no compiler. It finds names, so that they can be checked and wired up, and leaves all errors to the driver.
"""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from renderer.errors import InputError, LoadError, ShaderError, did_you_mean
from renderer.resources import SHADERS
from renderer.scene.glsl_conditions import Conditions

MOST_BYTES = 2**22
_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_DIRECTIVE = re.compile(r"^[ \t]*#(?:[^\n]*\\\n)*[^\n]*", re.MULTILINE)
_HEADER = re.compile(
    r'\s*#\s*(?:include\s*["<](?P<path>[^">]+)[">]|version\s+(?P<version>\d+)|(?P<extension>extension)\b|line\b)'
)
_DEFINE = re.compile(r"\s*#\s*define\s+(\w+)(.*)", re.DOTALL)
_RESTATED = re.compile(
    r"\b(?:in|out)\s+gl_PerVertex\s*\{[^}]*\}[^;]*;|\binvariant\s+gl_Position\s*;"
    r"|(?:\blayout\s*\([^)]*\)\s*)?\bout\s+float\s+gl_FragDepth\s*;"
)
"""Such declarations must come before any use, and the renderer's part of the stage comes first."""
_LAYOUT = re.compile(r"\blayout\s*\([^)]*\)")
_STORAGES = ("uniform", "in", "out", "attribute", "varying", "buffer", "shared", "const")
_QUALIFIERS = (
    *_STORAGES,
    *("flat", "smooth", "noperspective", "centroid", "sample", "patch", "invariant", "precise"),
    *("lowp", "mediump", "highp", "readonly", "writeonly", "coherent", "volatile", "restrict"),
)
_NO_TYPES = ("precision", "invariant", "precise")
"""A statement that starts so, and has no type after it, declares nothing."""
_VARIABLES = re.compile(rf"\s*((?:(?:{'|'.join(_QUALIFIERS)})\s+)*)(\w+)\s*(\[[^\]]*\])?\s*(?<!\w)(\w.*)", re.DOTALL)
_DECLARATOR = re.compile(r"\s*(\w+)\s*(\[[^\]]*\])?\s*(?:=(.*))?", re.DOTALL)


class Origin(NamedTuple):
    file: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Declaration(NamedTuple):
    kind: Literal["variable", "function", "struct", "block"]
    name: str
    span: tuple[int, int]
    """Of its whole statement, which may declare several."""
    qualifiers: tuple[str, ...] = ()
    type: str = ""
    array: str = ""
    """Such as "[4]"."""
    initial: str = ""
    body: str = ""
    location: str = ""

    @property
    def names(self) -> list[str]:
        """All that it makes global. A block's `type` is its instance, and without one its members are global."""
        if self.kind != "block":
            return [self.name]
        return [self.name, *(re.findall(r"^\w+", self.type) or (each.name for each in declarations_in(self.body)))]

    @property
    def storage(self) -> str:
        found = next((word for word in self.qualifiers if word in _STORAGES), "")
        return "in" if found == "attribute" else found

    def written(self, *qualifiers: str) -> str:
        if self.location:
            qualifiers = f"layout(location = {self.location})", *qualifiers
        return f"{' '.join(qualifiers)} {self.type} {self.name}{self.array}{self.initial and f' = {self.initial}'};"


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
        reader = _Reader()
        if isinstance(source, str) and re.search(r"[\n{;]", source):
            reader.take(source, f"<{label}>", Path())
        else:
            reader.take_file(Path(source))
        code, origins = _RESTATED.sub(_blank, "\n".join(reader.lines)), tuple(reader.origins)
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
        return {name: body for _, name, body in _defines_in(self.code)}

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


def quoted(origin: Origin) -> str:
    return f"{origin.line:>6} | {origin.text}"


def words_in(code: str) -> frozenset[str]:
    """All but the names of fields."""
    return frozenset(re.findall(r"(?<![\w.])[A-Za-z_]\w*", code))


def without_comments(text: str) -> str:
    return _COMMENT.sub(_blank, text)


def _blank(match: re.Match[str]) -> str:
    return " " + "\n" * match[0].count("\n")


def _defines_in(code: str) -> Iterator[tuple[int, str, str]]:
    """Where each is, its name, and all that follows that."""
    for directive in _DIRECTIVE.finditer(code):
        if define := _DEFINE.match(directive[0]):
            yield directive.start(), define[1], define[2]


def declarations_in(code: str) -> Iterator[Declaration]:
    """Of code that has no comments."""
    # A macro that is only words may stand for a type or a qualifier.
    coming = deque(each for each in _defines_in(code) if re.fullmatch(r"(\s+[A-Za-z_]\w*)*\s*", each[2]))
    aliases: dict[str, str] = {}
    code = _DIRECTIVE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), code)
    start, depth, opened = 0, 0, 0
    for mark in re.finditer(r"[{};]", code):
        if mark[0] == "{" and depth == 0:
            opened = mark.start()
        depth += {"{": 1, "}": -1, ";": 0}[mark[0]]
        is_function = mark[0] == "}" and code[start:opened].rstrip().endswith(")")
        if depth == 0 and (mark[0] == ";" or is_function):
            statement = code[start : mark.end()].lstrip()
            span, head = (mark.end() - len(statement), mark.end()), re.split(r"[={]", statement, maxsplit=1)[0]
            while coming and coming[0][0] < span[0]:
                _, name, body = coming.popleft()
                aliases[name] = body
            expanded = re.sub(r"\w+", lambda word: aliases.get(word[0], word[0]), head)
            yield from _declared_by(expanded + statement[len(head) :], span)
            start = mark.end()


def _declared_by(statement: str, span: tuple[int, int]) -> Iterator[Declaration]:
    head, has_body, body = _LAYOUT.sub(" ", statement).rstrip(";").partition("{")
    if function := re.fullmatch(r"([\w\s\[\]]+?)\b(\w+)\s*\(.*\)\s*", head, re.DOTALL):
        yield Declaration("function", function[2], span, tuple(function[1].split()), body=body)
    elif has_body and "=" not in head and (words := head.split()):
        body, _, instance = body.rpartition("}")
        kind: Literal["struct", "block"] = "struct" if "struct" in words else "block"
        yield Declaration(kind, words[-1], span, tuple(words[:-1]), instance.strip(), body=body)
        if kind == "struct" and instance.strip():
            yield from _declared_by(" ".join([*words[:-2], words[-1], instance]), span)
    elif (variables := _VARIABLES.fullmatch(head + has_body + body)) and variables[2] not in _NO_TYPES:
        location = "".join(re.findall(r"\blocation\s*=\s*(\w+)", "".join(_LAYOUT.findall(statement)))[-1:])
        qualifiers, type_name, type_array, rest = variables.groups("")
        for declarator in filter(None, map(_DECLARATOR.fullmatch, _split_at_commas(rest))):
            name, array, initial = declarator.groups("")
            declared = Declaration("variable", name, span, tuple(qualifiers.split()), type_name, array or type_array)
            yield declared._replace(initial=initial.strip(), location=location)


def _split_at_commas(text: str) -> Iterator[str]:
    start = depth = 0
    for mark in re.finditer(r"[(\[{,}\])]", text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == "," and depth == 0:
            yield text[start : mark.start()]
            start = mark.end()
    yield text[start:]


class _Reader:
    """Each file is included once, wherever it is first named."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.origins: list[Origin] = []
        self.version = 0
        self.extensions: list[str] = []
        self.libraries: list[str] = []
        self.files: list[Path] = []
        self._conditions = Conditions()

    def take_file(self, path: Path) -> None:
        if (whole := path.resolve()) in self.files:
            return
        self.files.append(whole)
        try:
            # Only comments may hold anything but ASCII, so their encoding does not matter.
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                text = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise LoadError(f"{path}: {error.strerror}") from None
        if len(text) > MOST_BYTES:
            raise LoadError(f"{path} is over a shader's limit of {MOST_BYTES >> 20} MiB")
        if "\0" in text:
            raise LoadError(f"{path} is not UTF-8 text: it is binary, or was saved as UTF-16")
        self.take(text, str(path), path.parent)

    def take(self, text: str, label: str, folder: Path) -> None:
        depth = self._conditions.depth
        shown = re.split(r"\r\n?|\n", text)
        for number, line in enumerate(map(self._conditions.kept, without_comments("\n".join(shown)).split("\n")), 1):
            origin, header = Origin(label, number, shown[number - 1].rstrip()), _HEADER.match(line)
            self.lines.append("" if header else line)
            self.origins.append(origin)
            if header and header["path"]:
                self._include(header["path"], folder, origin)
            elif header and header["version"]:
                self.version = max(self.version, int(header["version"]))
            elif header and header["extension"]:
                self.extensions.append(line)
        if self._conditions.depth > depth:
            raise ShaderError(f"{label} has an #if with no #endif")

    def _include(self, name: str, folder: Path, origin: Origin) -> None:
        libraries = [f"lib/{path.name}" for path in (SHADERS / "lib").iterdir()]
        if (folder / name).is_file():
            self.take_file(folder / name)
        elif name in libraries:
            self.libraries.append(name)
        else:
            raise ShaderError(
                f"{origin}: {name!r} is neither in {folder.resolve()} nor one of the renderer's libraries."
                f"{did_you_mean(name, libraries)}\n{quoted(origin)}"
            )
