"""The manual's snippets run, and its links lead somewhere."""

import re
import shlex

import pytest
import trimesh

import renderer as rd
from renderer.cli import main
from tests.processes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trimesh.creation.box().export("model.glb")
    return tmp_path


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/animation.md", "docs/video.md", "docs/from-pyrender.md"]
)
def test_python_snippets_run(page, folder):
    exec("\n".join(blocks(page, "python")), {})
    assert (folder / "model.png").stat().st_size > 1000


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("page", ["docs/shaders.md", "docs/inspector.md"])
def test_reference_pages_run(page):
    exec("\n".join(blocks(page, "python")), names := {})
    assert names["frame"].color[..., 3].any()


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("line", "".join(blocks("docs/commands.md", "sh") + blocks("docs/video.md", "sh")).splitlines())
def test_commands_run(line, capsys):
    assert main(shlex.split(line)[1:]) == 0
    assert not capsys.readouterr().err


def test_the_data_set_page_runs_from_top_to_bottom(folder, capsys):
    (folder / "models/a").mkdir(parents=True)
    (folder / "model.glb").rename("models/a/chair.glb")
    for line in "".join(blocks("docs/datasets.md", "sh")).splitlines():
        assert main(shlex.split(line)[1:]) == 0
    exec("\n".join(blocks("docs/datasets.md", "python")), names := {})
    assert not capsys.readouterr().err
    assert abs(names["in_file"]).max(axis=1) == pytest.approx(0.5, abs=1e-3)
    assert (folder / "views/a/chair.glb/labels.json").exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / (target or page.name)).read_text(encoding="utf-8")
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_public_name_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in rd.__all__ if not re.search(rf"\b{name}\b", manual)] == []
