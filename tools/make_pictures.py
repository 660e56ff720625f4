"""Draw the pictures in docs/ from the gallery's snippets and from examples/. They are also the tests' golden images.

Run it as `python -m tools.make_pictures`, and look at each picture that changes before committing it.
"""

import re
from pathlib import Path
from typing import Any

import numpy as np

import renderer as rd

DOCS = Path(__file__).resolve().parents[1] / "docs"
PICTURES = DOCS / "pictures"
EXAMPLES, PIPELINE = DOCS.parent / "examples", DOCS / "pipeline.md"
_LISTING = re.compile(r"(?P<link>\(\.\./examples/(?P<name>\w+\.py)\):\n\n)```python\n.*?```", re.DOTALL)
_EXAMPLE = re.compile(r"```python\n((?:(?!```).)*)```\n\n!\[[^\]]*\]\(pictures/([\w-]+\.png)\)", re.DOTALL)


def gallery() -> dict[str, str]:
    """Each picture's file name, and the code above it, which leaves the picture in `frame`."""
    snippets = {name: code for code, name in _EXAMPLE.findall((DOCS / "gallery.md").read_text(encoding="utf-8"))}
    files = sorted(EXAMPLES.glob("*.py"))
    return snippets | {f"{path.stem.replace('_', '-')}.png": path.read_text(encoding="utf-8") for path in files}


def pipeline_page() -> str:
    """As it should be: under each link to an example, that example's code, less its imports and its last step."""

    def listing(match: re.Match[str]) -> str:
        code = (EXAMPLES / match["name"]).read_text(encoding="utf-8").partition("import renderer as rd\n")[2]
        return f"{match['link']}```python\n{code.partition('if __name__')[0].strip()}\n```"

    return _LISTING.sub(listing, PIPELINE.read_text(encoding="utf-8"))


def draw(code: str) -> rd.Frame:
    names: dict[str, Any] = {"np": np, "rd": rd, "SIZE": (320, 200)}
    exec(code, names)
    frame: rd.Frame = names["frame"]
    return frame


def main() -> None:
    PIPELINE.write_text(pipeline_page(), encoding="utf-8")
    for name, code in gallery().items():
        draw(code).save(PICTURES / name)
    rd.render(rd.demo_scene(), size=(720, 480)).save(PICTURES / "demo.png")


if __name__ == "__main__":
    main()
