"""Draw the pictures in docs/volumes.md by running its examples: `python -m tools.make_volume_pictures`."""

import re
from contextlib import chdir
from pathlib import Path
from typing import Any

from tools.make_pictures import DOCS

PAGE, PICTURES = DOCS / "volumes.md", DOCS / "volume-pictures"


def examples(language: str) -> str:
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL))


def draw_into(folder: Path) -> dict[str, Any]:
    """Returns the names that the examples leave."""
    names: dict[str, Any] = {}
    with chdir(folder):
        exec(examples("python"), names)
    return names


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    draw_into(PICTURES)
