"""Following #if and its kin, so that what a text leaves out declares and includes nothing."""

import operator
import re
from dataclasses import dataclass

LEAST_VERSION = 410
_DIRECTIVE = re.compile(r"\s*#\s*(\w+)\s*((\w*)(.*))")
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_UNKNOWN = "?"
_MOST_CHARACTERS = 500


@dataclass
class _Group:
    """From an #if to its #endif. None stands for what only the driver can tell."""

    is_active: bool | None = False
    was_taken: bool | None = False

    def enter(self, holds: bool | None) -> None:
        self.is_active = False if self.was_taken or holds is False else holds if self.was_taken is False else None
        self.was_taken = self.was_taken or holds or (None if None in (self.was_taken, holds) else False)


class Conditions:
    """It settles those that compare whole numbers or ask what is defined, and keeps both sides of any other."""

    def __init__(self) -> None:
        self._macros: dict[str, str | None] = {"GL_ES": None, "__VERSION__": str(LEAST_VERSION)}
        self._groups: list[_Group] = []

    @property
    def depth(self) -> int:
        return len(self._groups)

    def kept(self, line: str) -> str:
        """Takes each line in turn, with no comments. It comes back blank if it is left out."""
        match = _DIRECTIVE.match(line)
        word, rest, name, value = match.groups() if match else ("",) * 4
        if word in ("if", "ifdef", "ifndef"):
            self._groups.append(_Group())
        if word in ("if", "ifdef", "ifndef", "elif") and self._groups:
            condition = {"ifdef": f"defined {name}", "ifndef": f"!defined {name}"}.get(word, rest)
            self._groups[-1].enter(holds := self._holds(condition))
            # The driver is told the answer, so that the two cannot disagree.
            return line if holds is None else f"#{'elif' if word == 'elif' else 'if'} {holds:d}"
        if word in ("else", "endif") and self._groups:
            self._groups[-1].enter(True) if word == "else" else self._groups.pop()
            return line
        states = {group.is_active for group in self._groups}
        if False in states:
            return ""
        if word in ("define", "undef"):
            self._macros[name] = _UNKNOWN if None in states else value.strip() if word == "define" else None
        elif word == "version" and name.isdecimal():
            self._macros["__VERSION__"] = str(max(int(name), LEAST_VERSION))
        return line

    def _value_of(self, name: str) -> str | None:
        return self._macros.get(name, _UNKNOWN if name.startswith(("GL_", "__")) else None)

    def _holds(self, condition: str) -> bool | None:
        def replaced(match: re.Match[str]) -> str:
            value = self._value_of(name := match[1] or match[2] or match[3])
            if name == match[3]:
                return "0" if value is None else value or _UNKNOWN
            return _UNKNOWN if value == _UNKNOWN else str(int(value is not None))

        text = re.sub(r"\bdefined\s*\(\s*(\w+)\s*\)|\bdefined\s+(\w+)|\b([A-Za-z_]\w*)", replaced, condition)
        if len(text := f"({''.join(text.split())})") > _MOST_CHARACTERS:
            return None
        while inner := re.search(r"\(([^()]*)\)", text):
            if (value := _evaluated(inner[1])) is None:
                return None
            text = f"{text[: inner.start()]}{value}{text[inner.end() :]}"
        return bool(int(text)) if text.isdecimal() else None


def _evaluated(text: str) -> int | None:
    """Of an expression with no names, spaces or brackets."""
    for sign, combine in (("||", max), ("&&", min)):
        if sign in text:
            parts = [_evaluated(part) for part in text.split(sign)]
            return None if None in parts else combine(int(bool(part)) for part in parts)
    if compared := re.fullmatch(rf"(!?\d+)({'|'.join(_COMPARISONS)})(!?\d+)", text):
        left, right = _evaluated(compared[1]), _evaluated(compared[3])
        return None if left is None or right is None else int(_COMPARISONS[compared[2]](left, right))
    if number := re.fullmatch(r"(!?)(0|[1-9]\d*)", text):
        return int(number[2] == "0") if number[1] else int(number[2])
    return None
