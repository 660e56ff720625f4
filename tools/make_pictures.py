"""Draw the pictures in docs/ from the gallery's own examples. They are also the tests' golden images.

Run it as `python -m tools.make_pictures`, and look at each picture that changes before committing it.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np

import renderer as rd

DOCS = Path(__file__).resolve().parents[1] / "docs"
PICTURES = DOCS / "pictures"
_EXAMPLE = re.compile(r"```python\n((?:(?!```).)*)```\n\n!\[[^\]]*\]\(pictures/([\w-]+\.png)\)", re.DOTALL)


def gallery() -> dict[str, str]:
    """Each picture's file name, and the code above it, which leaves the picture in `frame`."""
    return {name: code for code, name in _EXAMPLE.findall((DOCS / "gallery.md").read_text(encoding="utf-8"))}


def draw(code: str) -> rd.Frame:
    names: dict[str, Any] = {"np": np, "rd": rd, "SIZE": (320, 200)}
    exec(code, names)
    frame: rd.Frame = names["frame"]
    return frame


def main() -> None:
    for name, code in gallery().items():
        draw(code).save(PICTURES / name)
    rd.render(rd.demo_scene(), size=(720, 480)).save(PICTURES / "demo.png")


if __name__ == "__main__":
    main()
