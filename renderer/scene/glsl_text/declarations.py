"""What GLSL declares at the top level."""

import re
from collections import deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

_DIRECTIVE = re.compile(r"^[ \t]*#(?:[^\n]*\\\n)*[^\n]*", re.MULTILINE)
_DEFINE = re.compile(r"\s*#\s*define\s+(\w+)(.*)", re.DOTALL)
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


def words_in(code: str) -> frozenset[str]:
    """All but the names of fields."""
    return frozenset(re.findall(r"(?<![\w.])[A-Za-z_]\w*", code))


def defines_in(code: str) -> Iterator[tuple[int, str, str]]:
    """Where each is, its name, and all that follows that."""
    for directive in _DIRECTIVE.finditer(code):
        if define := _DEFINE.match(directive[0]):
            yield directive.start(), define[1], define[2]


def declarations_in(code: str) -> Iterator[Declaration]:
    """Of code that has no comments."""
    # A macro that is only words may stand for a type or a qualifier.
    coming = deque(each for each in defines_in(code) if re.fullmatch(r"(\s+[A-Za-z_]\w*)*\s*", each[2]))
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
