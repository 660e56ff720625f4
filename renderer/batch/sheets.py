"""Contact sheets: the first view of every model, with its name."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from renderer.batch.dataset import Dataset
from renderer.batch.inputs import SHEETS
from renderer.batch.jobs import Job
from renderer.batch.recipe import digest_of
from renderer.batch.records import fresh_record
from renderer.formats.atomic import atomic_file

_PER_SHEET, _TILE, _CAPTION, _MARGIN = 100, 192, 18, 4
_PAPER, _INK = "#8c939c", "black"


def write_sheets(dataset: Dataset) -> list[Path]:
    """A sheet holds a digest of what it shows, and is made again only when that changes."""
    from PIL import Image, PngImagePlugin

    pictures = [(job, job.folder / facts["picture"]) for job, facts in dataset.finished()]
    paths: list[Path] = []
    for start in range(0, len(pictures), _PER_SHEET):
        paths.append(path := dataset.top / SHEETS / f"{len(paths):03}.png")
        shown = pictures[start : start + _PER_SHEET]
        digest = digest_of([fresh_record(job) for job, _ in shown])
        with suppress(OSError), Image.open(path) as old:
            if old.info.get("digest") == digest:
                continue
        notes = PngImagePlugin.PngInfo()
        notes.add_text("digest", digest)
        with atomic_file(path) as stream:
            _sheet(shown).save(stream, "PNG", pnginfo=notes, compress_level=1)
    spare = len(paths)
    with suppress(OSError):
        while True:
            (dataset.top / SHEETS / f"{spare:03}.png").unlink()
            spare += 1
    return paths


def _sheet(pictures: Sequence[tuple[Job, Path]]) -> Any:
    from PIL import Image, ImageDraw

    size = pictures[0][0].recipe.size
    tile = max(1, _TILE * size[0] // max(size)), max(1, _TILE * size[1] // max(size))
    columns = math.ceil(math.sqrt(len(pictures)))
    across, down = _TILE + 2 * _MARGIN, tile[1] + _CAPTION + _MARGIN
    sheet = Image.new("RGB", (columns * across, math.ceil(len(pictures) / columns) * down), _PAPER)
    pen = ImageDraw.Draw(sheet)
    for place, (job, path) in enumerate(pictures):
        left, top = place % columns * across + _MARGIN, place // columns * down + _MARGIN
        with suppress(OSError), Image.open(path) as picture:
            small = picture.convert("RGBA").resize(tile, Image.Resampling.BILINEAR, reducing_gap=2)
            sheet.paste(small, (left + (_TILE - tile[0]) // 2, top), small)
        caption = ascii(job.name)[1:-1][-64:]  # The built-in font has few other letters.
        while pen.textlength(caption) > _TILE:
            caption = "..." + caption[4:]
        pen.text((left + (_TILE - pen.textlength(caption)) / 2, top + tile[1] + 2), caption, fill=_INK)
    return sheet
