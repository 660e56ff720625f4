"""What `compare` forgives and what it does not."""

from pathlib import Path

import numpy as np
import pytest

import renderer as rd
from renderer.cli import main
from tests.image_files import pixels_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RENDERER_UPDATE", raising=False)


def torus(color="tomato", **settings):
    return rd.render(rd.torus(material=rd.Material(color, roughness=0.8)), size=(160, 120), **settings)


def test_what_drivers_differ_in_is_forgiven():
    pixels = torus().color
    noisy = (pixels + np.random.default_rng(0).integers(-1, 2, pixels.shape) * (1, 1, 1, 0)).clip(0, 255)
    unseen = np.where(pixels[..., 3:] == 0, np.uint8([9, 200, 9, 0]), pixels)
    assert all(rd.compare(other, pixels) for other in (noisy.astype(np.uint8), unseen, torus(samples=1)))
    assert not rd.compare(torus(samples=1), pixels, shift=0)


def test_what_people_see_is_not():
    pixels = torus().color
    scratched = pixels.copy()
    scratched[5, 20:60] = 255
    others = [torus("coral"), torus(exposure=1.2), torus(background="white"), torus(background="black")]
    assert not any(rd.compare(other, pixels) for other in (*others, scratched, np.roll(pixels, 3, axis=1)))
    assert rd.compare(scratched, pixels).share == 40 / (160 * 120)
    assert str(rd.compare(pixels[1:], pixels)) == "the size is 160x119, not 160x120"


def test_the_assertion_stores_only_when_asked_and_shows_what_differs(monkeypatch):
    with pytest.raises(AssertionError, match="RENDERER_UPDATE=1"):
        rd.assert_matches(torus(), "stored/t.png")
    with monkeypatch.context() as patch:
        patch.setenv("RENDERER_UPDATE", "1")
        rd.assert_matches(torus(), "stored/t.png")
    with pytest.raises(AssertionError, match=r"of the pixels differ.*t\.difference\.png"):
        rd.assert_matches(torus("teal"), "stored/t.png")
    marked = (pixels_of("stored/t.difference.png")[2:-2, -162:-2] == (230, 0, 0, 255)).all(axis=-1)
    assert marked[torus().color[..., 3] == 255].mean() > 0.95
    assert not marked[torus().color[..., 3] == 0].any()
    rd.assert_matches(torus(), "stored/t.png")
    assert [path.name for path in Path("stored").iterdir()] == ["t.png"]


def test_the_command_names_what_differs_is_new_or_is_missing(capsys):
    for name in ("new/same.png", "old/same.png", "old/a/changed.png", "old/gone.png", "new/added.png"):
        torus().save(name)
    torus("teal").save("new/a/changed.png")
    assert main(["compare", "new", "old", "-o", "differences"]) == 1
    out, err = capsys.readouterr()
    assert [line.partition(":")[0] for line in out.splitlines()] == [
        "new/a/changed.png",
        "new/added.png",
        "new/gone.png",
    ]
    assert "3 of 4" in err
    assert Path("differences/a/changed.difference.png").exists()
    Path("old/gone.png").unlink()
    assert main(["compare", "new", "old", "--update"]) == main(["compare", "new", "old"]) == 0
    assert main(["compare", "new/same.png", "old/a/changed.png", "-o", "old/a/changed.png"]) == 2
    assert main(["compare", "new/same.png", "old/a/changed.png", "--tolerance", "1"]) == 0
