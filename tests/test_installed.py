"""The package as users get it: installed somewhere else, and run from another folder."""

import shutil

import pytest
from PIL import Image

from tests.processes import ROOT, output_of, run_python

OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index", "--quiet")


def pip(*arguments):
    result = run_python("-m", "pip", *arguments)
    assert result.returncode == 0, result.stderr


def wheel(folder):
    pip("wheel", *OFFLINE, "--wheel-dir", folder, ROOT)
    return next(folder.glob("gl_renderer-*.whl"))


def git_url(_):
    if not (ROOT / ".git").exists() or shutil.which("git") is None:
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_renders_from_any_folder(source, tmp_path):
    site, elsewhere = tmp_path / "site", tmp_path / "else where"
    elsewhere.mkdir()
    pip("install", *OFFLINE, "--target", site, source(tmp_path))
    place = {"cwd": elsewhere, "PYTHONPATH": site}
    assert output_of("from renderer.resources import *; print(SHADERS.parent, ASSETS.parent, sep='|')", **place).split(
        "|"
    ) == 2 * [str(site.resolve() / "renderer")]

    result = run_python(site / "bin" / "renderer", "render", "-o", "demo.png", "--size", "80x60", **place)
    assert result.returncode == 0, result.stderr
    with Image.open(elsewhere / "demo.png") as picture:
        assert len(picture.getcolors(80 * 60)) > 500
