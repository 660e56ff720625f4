"""The user's shaders in the window: dropped, saved, broken, mended and tuned."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import renderer as rd
from renderer.cli import main
from renderer.viewer.ui.legends import KEYS
from tests.image_files import pixels_of
from tests.viewer.scenes import FRONT, count, flat
from tests.viewer.user import WITH_PANEL

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
INVERT = "out vec4 color;\nvoid main() { color = vec4(1.0 - texture(frame_color, v_uv).rgb, 1.0); }\n"


def paint(colour, head=""):
    return f"{head}\nvoid change_surface(inout Surface surface) {{\n\tsurface.base_color = {colour};\n}}\n"


def save(name, text):
    """As careful editors do."""
    Path("unfinished").write_text(text)
    return Path("unfinished").replace(name).absolute()


def shows(user, color):
    return count(user.sees()[:, : user.session.size[0]], color) > 1000


@pytest.fixture
def user(open_viewer):
    return open_viewer(rd.box(material=flat("white")), FRONT, **WITH_PANEL)


def test_a_dropped_shader_follows_its_files_and_outlives_their_errors(user):
    save("ink.glsl", "vec3 ink() { return vec3(1, 0, 0); }\n")
    assert shows(user.drop(save("a.glsl", paint("ink()", '#include "ink.glsl"'))), RED)
    save("ink.glsl", "vec3 ink() { return vec3(0, 1, 0); }\n")
    user.until(lambda: shows(user, GREEN))

    save("a.glsl", paint("imk()", '#include "ink.glsl"'))
    assert "a.glsl:3: " in user.until(user.take_errors)[0]
    assert user.settle().reads("3 |     surface.base_color = imk();")
    assert shows(user.press("3"), GREEN)

    save("a.glsl", paint("sky()", '#include "sky.glsl"'))
    assert "sky.glsl" in user.until(user.take_errors)[0]
    save("sky.glsl", "vec3 sky() { return vec3(0, 0, 1); }\n")
    user.until(lambda: shows(user, BLUE))
    assert not user.settle().reads("sky.glsl")
    assert shows(user.use("Remove"), WHITE)


def test_a_shader_that_never_compiled_is_left_out_until_it_does(open_viewer, folder):
    passes = [save("post.frag", INVERT)]
    user = open_viewer(
        rd.box(material=flat("#ff00ff")), FRONT, shader=save("a.glsl", paint("oops")), post=passes, **WITH_PANEL
    )
    assert "oops" in user.take_errors()[0]
    assert shows(user, GREEN)
    save("a.glsl", paint("vec3(1, 1, 0)"))
    user.until(lambda: shows(user, BLUE))
    save("post.frag", INVERT.replace("1.0 - ", "vec3(1, 0, 0) * "))
    user.until(lambda: shows(user, RED))


def test_uniforms_get_widgets_and_keep_their_values_through_a_reload(user):
    head = "uniform float gain = 0.5; // [2, 6]\nuniform int steps = 3;\nuniform bool lit;\nuniform vec2 shift;\n"
    head += "uniform vec3 tint = vec3(1, 0, 0);\nuniform mat4 view_from_world;\nuniform float turn = radians(5.0);"
    user.drop(save("a.glsl", paint("lit ? tint : vec3(0, 0, 1)", head)))
    assert shows(user, BLUE)
    assert not user.reads("view_from_world")
    assert shows(
        user.use("##gain", share=0.99).use("##steps", share=0.99).use("##lit").use("##shift1", share=0.02), RED
    )
    assert "##tint" in user.widgets
    save("a.glsl", paint("lit ? tint.grb : vec3(0, 0, 1)", head))
    user.until(lambda: shows(user, GREEN))
    values = {name: value.tolist() for name, value in user.viewer.settings["shader"].uniforms.items()}
    assert values == {"gain": 6, "steps": 12, "lit": 1, "shift": [0, -1]}
    assert shows(user.settle().use("Reset"), BLUE)


def test_materials_reload_too_and_the_program_keeps_its_hold_on_the_uniforms(open_viewer, folder):
    shader = rd.Shader(save("a.glsl", paint("ink", "uniform vec3 ink;")), uniforms={"ink": "red"})
    user = open_viewer(rd.box(material=flat("white", shader=shader)), FRONT, **WITH_PANEL)
    save("a.glsl", paint("ink.grb", "uniform vec3 ink;"))
    user.until(lambda: shows(user, GREEN))
    save("a.glsl", paint("ink.oops", "uniform vec3 ink;"))
    user.until(user.take_errors)
    shader.uniforms["ink"] = "blue"
    assert shows(user.settle(), BLUE)


def test_time_is_played_and_nothing_is_drawn_while_it_stands(user):
    assert shows(user.drop(save("a.glsl", paint("time > 0.2 ? vec3(0, 1, 0) : vec3(1, 0, 0)"))), RED)
    user.use("Play###play").until(lambda: shows(user, GREEN))
    assert user.press("space").use("##time", share=0.5).viewer.settings["time"] == pytest.approx(5, abs=0.1)
    pictures = user.app.picture.statistics.pictures
    for _ in range(20):
        user.step()
    assert user.app.picture.statistics.pictures == pictures


def test_a_click_finds_what_a_shader_has_moved(user):
    user.drop(save("a.glsl", "void move_vertex(inout Vertex vertex) { vertex.position.y += 1.2; }\n"))
    assert user.click((200, 140)).session.picked.position[1] > 0.7


def test_a_view_carries_shaders_uniforms_fog_and_state_to_another_folder(open_viewer, folder):
    (folder / "a").mkdir()
    Path("a/flag.obj").write_text("v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n")
    Image.new("RGB", (2, 2), "orange").save("a/map.png")
    head = "uniform sampler2D map;\nuniform float gain;"
    state = rd.DrawState(cull="back", stencil=rd.Stencil("equal", 0), scissor=(0, 0, 200, 300))
    settings = {"fog": rd.Fog("navy", end=9), "state": state, "caps": "red", "post": rd.Shader(fragment=INVERT)}
    user = open_viewer("a/flag.obj", **WITH_PANEL, **settings)
    user.drop(save("a/a.glsl", paint("gain * texture(map, vec2(0)).rgb", head)))
    assert "map" in user.take_errors()[0]
    user.use("##map").do("type", "a/map.png").press("Return").use("##gain", share=0.7)
    picture = pixels_of(user.viewer.screenshot())
    shader = json.loads(user.viewer.save_view("a/view.json").read_text())["settings"]["shader"]
    assert (shader["files"], shader["pictures"]) == ({"hooks": "a.glsl"}, {"map": "map.png"})
    user.viewer.close()
    Path("a").rename("b")
    assert main(["render", "--view", "b/view.json", "-o", "same.png"]) == 0
    assert main(["render", "--view", "b/view.json", "-o", "other.png", "--uniform", "gain=0"]) == 0
    assert np.array_equal(pixels_of("same.png"), picture)
    assert not np.array_equal(pixels_of("other.png"), picture)


def test_the_legend_has_the_colours_that_overdraw_is_drawn_in():
    scene = rd.Scene()
    for meaning, color in KEYS["overdraw"][1].items():
        scene.add(rd.Mesh([(-9, -9, 0), (9, -9, 0), (0, 9, 0)], [(0, 1, 2)]))
        assert count(rd.render(scene, FRONT, size=(2, 2), channel="overdraw").color, color) == 4, meaning
