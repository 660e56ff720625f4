"""View files, with no window. version-1.json stands for the files that users have: never edit it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import renderer as rd
from renderer.cli import main
from renderer.viewer.saving import save_view
from renderer.viewer.session import Session
from tests.image_files import pixels_of
from tests.viewer.scenes import FRONT, flat, two_boxes

SAMPLE = Path(__file__).with_name("version-1.json")
STEPS = "v 0 0 0\nv 2 0 0\nv 0 0 1\nv -1 0 -1\no shown\nf 1 2 3\no hidden\nf 1 3 4\n"


@pytest.fixture(autouse=True)
def _files(folder):
    for name in ("models", "views"):
        (folder / name).mkdir()
    (folder / "models/steps.obj").write_text(STEPS)
    (folder / "models/sky.hdr").write_bytes(b"#?RADIANCE\n\n-Y 2 +X 4\n" + bytes(range(100, 132)))
    shutil.copy(SAMPLE, "views/view.json")


def rendered(*flags):
    assert main(["render", "-o", "out.png", *map(str, flags)]) == 0
    return pixels_of("out.png")


def the_samples_picture(camera=None, **overrides):
    scene = rd.load("models/steps.obj")
    scene.up, scene.environment = "z", rd.load_environment("models/sky.hdr", 1.5, 40)
    scene.node("hidden").visible = False
    camera = camera(scene) if camera else rd.Camera.look_at((4, -4.5, 0.25), (0.4, 0.3, 0.25), "z", 35, near=0.5)
    settings = {"background": "#336699", "tone_mapping": "aces", "exposure": 0.8, "wireframe": True, "size": (61, 43)}
    return rd.render(scene, camera, clip_planes=[(-1, 0, 0, 1.25)], **settings | overrides).color


def test_version_1_still_gives_its_picture():
    picture = rendered("--view", "views/view.json")
    assert len(np.unique(picture.reshape(-1, 4), axis=0)) > 5
    assert np.array_equal(picture, the_samples_picture())


def test_flags_override_parts_of_a_view():
    expected = the_samples_picture(lambda scene: rd.Camera.frame(scene, (30, 30), azimuth=5), size=(30, 30), exposure=2)
    assert np.array_equal(
        rendered("--view", "views/view.json", "--size", 30, "--exposure", 2, "--azimuth", 5), expected
    )


def test_another_models_nodes_are_not_hidden():
    scene = rd.Scene()
    nodes = [scene.add(rd.box(), name=name) for name in ("hidden", "other")]
    rd.load_view("views/view.json").apply(scene)
    assert [node.visible for node in nodes] == [True, True]


@pytest.mark.parametrize(
    "camera",
    [
        rd.Camera.orthographic((1, 2, 8), height=4, far=30),
        rd.Camera.from_opencv([[60, 1, 20], [0, 50, 25], [0, 0, 1]], rd.translation(0, 0, 6), (61, 43)),
        rd.Camera.orbit(two_boxes(), 1)[0],
    ],
    ids=["orthographic", "opencv", "orbit"],
)
def test_a_programs_scene_comes_back_with_any_camera(camera):
    def make_scene():
        scene = two_boxes()
        node = scene.add(rd.sphere().with_variants({"blue": flat("blue")}))
        scene.add_animation(rd.Animation([rd.Channel(node, "translation", [0, 1], [(0, 0, 0), (0, 1, 0)])], "rise"))
        return scene

    Image.new("RGB", (5, 4), "teal").save("models/photo.png")
    session = Session({"background": "models/photo.png", "time": 0.5, "animation": "rise"})
    session.show(make_scene(), None)
    session.size, session.scene.variant, session.scene.environment = (37, 43), "blue", None
    session.look_through(camera)
    view = rd.load_view(save_view(session, "views/new.json"))
    assert json.loads(Path("views/new.json").read_text())["settings"]["background"] == "../models/photo.png"
    expected = rd.render(session.scene, camera, size=(37, 43), **session.render_settings).color
    assert np.array_equal(rd.render(view.apply(make_scene()), view.camera, **view.settings).color, expected)


def test_a_view_of_a_programs_scene_asks_for_a_model(capsys):
    session = Session()
    session.show(two_boxes(), None)
    session.look_through(FRONT)
    assert main(["render", "-o", "out.png", "--view", str(save_view(session))]) == 2
    assert "scene_001.json" in capsys.readouterr().err
    assert rendered("models/steps.obj", "--view", "scene_001.json", "--size", 8).shape == (8, 8, 4)


def test_a_background_that_is_an_array_is_refused_and_leaves_no_file(folder):
    with pytest.raises(rd.SaveError, match="path"):
        save_view(Session({"background": np.zeros((2, 2, 3))}), "new.json")
    assert not (folder / "new.json").exists()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 3, "novelty": 0', "version 3, and the newest known is 2"),
        ('"version": 1', '"version": true', "version"),
        ('"version": 1,', "", "version"),
        ("gl-renderer view", "other", "not a view file"),
        ("[61, 43]\n  }", "[61,", "malformed"),
        ('"variant"', '"varient"', "varient"),
        ('"exposure"', '"exposur"', "'exposure'"),
        ('"exposure": 0.8', '"exposure": -1', "exposure"),
        ('"exposure": 0.8', '"exposure": {}', "exposure"),
        ('"exposure": 0.8', '"shader": "a.glsl"', "malformed shader"),
        ('"exposure": 0.8', '"shader": {"files": {"pixel": "a.glsl"}}', "'pixel'"),
        ('"exposure": 0.8', '"post": [{"files": {"fragment": "gone.frag"}}]', "gone.frag"),
        ('"exposure": 0.8', '"fog": {"ende": 1}', "'end'"),
        ('"variant": null', '"slices": [{"volume": 1, "point": [0, 0, 0], "normal": [0, 0, 0]}]', "normal"),
        (
            '"variant": null',
            '"volumes": [{"id": 1, "transfer": {"colors": "gray", "opacities": [2], "window": [0, 1]}}]',
            "opacities",
        ),
        ('"yfov": 35.0', '"yfov": 350', "yfov"),
        ('"perspective"', '"fisheye"', "lens"),
        ("[0.8, 0.6, 0.0, -0.5]", "[0.8, 0.6, 0.0]", "view_from_world"),
        ("[0.8, 0.6, 0.0, -0.5]", "[0, 0, 0, 0]", "singular"),
        ("[0.4, 0.3, 0.25]", "[NaN, 0, 0]", "pivot"),
        ('"up": [0.0, 0.0, 1.0]', '"up": [0, 0, 0]', "up"),
        ('"intensity": 1.5', '"intensity": -1', "intensity"),
        ("[0.2, 0.4, 0.6, 1.0]", '"gone.png"', "gone.png"),
        ("{\n", "[" * 100_000, "malformed"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_view_gets_one_line(old, new, words, capsys):
    assert old in SAMPLE.read_text()
    Path("views/view.json").write_text(SAMPLE.read_text().replace(old, new, 1))
    assert main(["render", "--view", "views/view.json", "-o", "out.png"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert "views" in line
