"""Flags' values that are more than one word: `cull=front,polygon=wireframe`, or `1,0.5,0`."""

import argparse
import re
from contextlib import suppress
from typing import Any

_SWITCHES = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def value_of(text: str) -> Any:
    """A switch, a number or a list of them. Anything else stays text, for whatever takes it to check."""
    values = [_plain(part.strip()) for part in text.split(",")]
    return text.strip() if None in values else values[0] if len(values) == 1 else values


def assignment(text: str) -> tuple[str, str]:
    name, has_value, value = text.partition("=")
    if not (has_value and name.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name.strip(), value


def record(text: str) -> dict[str, Any]:
    """A comma ends a value only before the next name. `stencil.test` is a field of a field."""
    fields: dict[str, Any] = {}
    for name, value in map(assignment, re.split(r",(?=\s*[A-Za-z_][\w.-]*\s*=)", text)):
        outer, _, inner = name.replace("-", "_").partition(".")
        if inner and isinstance(fields.setdefault(outer, {}), dict):
            fields[outer][inner] = value_of(value)
        elif outer in fields:
            raise argparse.ArgumentTypeError(f"{outer} is given twice")
        else:
            fields[outer] = value_of(value)
    return fields


def in_rows(values: Any, width: int) -> Any:
    """A flat list as a list of rows. The last may be short, which whatever takes it will refuse."""
    return [values[at : at + width] for at in range(0, len(values), width)] if isinstance(values, list) else values


def _plain(word: str) -> bool | float | None:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(word)
    return _SWITCHES.get(word.lower())
