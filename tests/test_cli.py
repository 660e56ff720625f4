import json
import os

import numpy as np
import pytest
from PIL import Image

import renderer as rd
from renderer.cli import main
from renderer.pipeline.settings import DECLARED
from tests.image_files import pixels_of
from tests.processes import ROOT, run_python

WEDGE = "o wedge\nv 0 0 0\nv 2 0 0\nv 0 1 0\nv 0 0 3\nf 1 2 3\nf 1 3 4\nf 1 4 2\nf 2 4 3\n"
PAINT = """uniform float gain;
uniform bool is_on;
uniform mat2 turn;
uniform vec3 tint, inks[2];
uniform sampler2D map;
void change_surface(inout Surface surface) {
\tif (is_on) surface.base_color = gain * tint * inks[1] * texture(map, turn * vec2(0.25, 0.0)).rgb;
}
"""
DIM = "uniform float gain;\nout vec4 color;\nvoid main() { color = gain * texture(frame_color, v_uv); }\n"
SIZE = (61, 43)


@pytest.fixture(autouse=True)
def _in_a_folder_with_models(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wedge.obj").write_text(WEDGE)
    (tmp_path / "paint.glsl").write_text(PAINT)
    (tmp_path / "dim.frag").write_text(DIM)
    (tmp_path / "cut.ply").write_text("ply\nformat ascii 1.0\nelement vertex 3\n")
    (tmp_path / "corner.bin").write_bytes(np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], np.float32).tobytes())
    shot = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0, "name": "\x1b[31mred"}, {"camera": 0, "translation": [0, 0, 4]}],
        "cameras": [
            {"name": "front", "type": "perspective", "perspective": {"yfov": 0.7, "znear": 1, "aspectRatio": 2}}
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "corner.bin", "byteLength": 36}],
    }
    (tmp_path / "shot.gltf").write_text(json.dumps(shot))
    (tmp_path / "keys.bin").write_bytes(np.array([0, 2.5, 0, 0, 0, 1, 0, 0], np.float32).tobytes())
    mapping = {"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}}
    keys = [{"count": 2, "type": "SCALAR"}, {"count": 2, "type": "VEC3", "byteOffset": 8}]
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    shot |= {
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions": mapping}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 1]}}],
        "extensions": {"KHR_materials_variants": {"variants": [{"name": "blue"}]}},
        "animations": [{"name": "slide", "samplers": [{"input": 1, "output": 2}], "channels": [channel]}],
        "accessors": shot["accessors"] + [{"bufferView": 1, "componentType": 5126} | each for each in keys],
        "bufferViews": [*shot["bufferViews"], {"buffer": 1, "byteLength": 32}],
        "buffers": [*shot["buffers"], {"uri": "keys.bin", "byteLength": 32}],
    }
    (tmp_path / "lively.gltf").write_text(json.dumps(shot))


def run(line):
    return main(line.split())


def test_with_no_file_the_demo_is_drawn():
    assert run("render -o new/demo.png --size 61x43") == 0
    assert np.array_equal(pixels_of("new/demo.png"), rd.render(rd.demo_scene(), size=SIZE).color)


@pytest.mark.parametrize(
    ("flags", "camera", "settings"),
    [
        ("--samples 1 --background navy", None, {"samples": 1, "background": "navy"}),
        ("--tone-mapping aces --exposure 2", None, {"tone_mapping": "aces", "exposure": 2}),
        ("--fog color=rgb(255,0,0),end=20", None, {"fog": rd.Fog("red", end=20)}),
        ("--fog density=0.1,squared=true", None, {"fog": rd.Fog(density=0.1, squared=True)}),
        ("--state cull=front,polygon=wireframe", None, {"state": rd.DrawState(cull="front", polygon="wireframe")}),
        (
            "--state scissor=9,0,25,43,stencil.test=less_equal,clip-planes=1,0,0,-0.5 --caps teal",
            None,
            {"state": rd.DrawState(scissor=(9, 0, 25, 43), clip_planes=[(1, 0, 0, -0.5)]), "caps": "teal"},
        ),
        ("--shading unlit --quality fast", None, {"shading": "unlit"}),
        ("--azimuth -70 --elevation 5", lambda scene: rd.Camera.frame(scene, SIZE, azimuth=-70, elevation=5), {}),
        ("--orthographic", lambda scene: rd.Camera.frame(scene, SIZE, orthographic=True), {}),
        ("--eye -3 4 5 --target 0 0 1 --yfov 50", lambda _: rd.Camera.look_at((-3, 4, 5), (0, 0, 1), yfov=50), {}),
        ("--eye 1 1 6 --near 4.5", lambda _: rd.Camera.look_at((1, 1, 6), (1, 0.5, 1.5), yfov=30, near=4.5), {}),
    ],
)
def test_flags_give_what_python_gives(flags, camera, settings):
    scene = rd.load("wedge.obj")
    assert run(f"render wedge.obj -o out.png --size 61x43 {flags}") == 0
    assert np.array_equal(pixels_of("out.png"), rd.render(scene, camera and camera(scene), size=SIZE, **settings).color)


def test_uniforms_go_to_each_shader_that_declares_them():
    image = Image.fromarray(np.random.default_rng(1).integers(0, 256, (4, 4, 3), np.uint8))
    image.save("map.png")
    given = "gain=0.8", "is_on=true", "turn=1,2,3,4", "tint=orange", "inks=0,0,0,1,0.5,1", "map=map.png"
    flags = " --uniform ".join(["--shader paint.glsl --post dim.frag --post dim.frag", *given])
    assert run(f"render wedge.obj -o out.png --size 61x43 {flags}") == 0
    values = {"is_on": True, "turn": [(1, 2), (3, 4)], "tint": "orange", "inks": [(0, 0, 0), (1, 0.5, 1)], "map": image}
    shader, dim = rd.Shader(PAINT, uniforms=values | {"gain": 0.8}), rd.Shader(fragment=DIM, uniforms={"gain": 0.8})
    expected = rd.render(rd.load("wedge.obj"), size=SIZE, shader=shader, post=[dim, dim]).color
    assert np.array_equal(pixels_of("out.png"), expected)


def test_a_shaders_error_quotes_its_line_and_cannot_drive_the_terminal(tmp_path, capsys):
    (tmp_path / "dim.frag").write_text(DIM.replace("gain *", "gian /* \x1b[31m */ *"))
    assert run("render wedge.obj -o out.png --size 8 --post dim.frag") == 1
    lines = capsys.readouterr().err.splitlines()
    (place,) = [place for place, line in enumerate(lines) if line.startswith("dim.frag:3: ") and "gian" in line]
    assert lines[place + 1].startswith(r"     3 | void main() { color = gian /* \x1b[31m */")


def test_a_variant_and_a_moment_are_drawn_and_framed_as_in_python():
    scene = rd.load("lively.gltf")
    scene.variant = "blue"
    assert run("render lively.gltf -o out.png --size 61x43 --variant blue --animation slide --time 2") == 0
    assert np.array_equal(pixels_of("out.png"), rd.render(scene, size=SIZE, time=2).color)


def test_info_lists_animations_and_variants(capsys):
    assert run("info lively.gltf") == 0
    assert "animations 1 (slide 2.5 s)\nvariants   1 (blue)\n" in capsys.readouterr().out


def test_every_setting_is_a_flag(capsys):
    with pytest.raises(SystemExit):
        run("render --help")
    text = capsys.readouterr().out
    assert all(f"--{name.replace('_', '-')}" in text for name in DECLARED)


def test_up_axis_stands_the_long_side_upright():
    assert run("render wedge.obj -o y.png --size 64 --azimuth 90 --elevation 0") == 0
    assert run("render wedge.obj -o z.png --size 64 --azimuth 90 --elevation 0 --up z") == 0
    lying, standing = (np.ptp(np.argwhere(pixels_of(name)[..., 3]), axis=0) for name in ("y.png", "z.png"))
    assert lying[1] > 2 * lying[0]
    assert standing[0] > 2 * standing[1]


@pytest.mark.parametrize("key", ["0", "front"])
def test_a_files_own_camera_gives_the_view_and_its_shape(key):
    assert run(f"render shot.gltf -o out.npz --camera {key} --outputs depth") == 0
    with np.load("out.npz") as saved:
        assert saved["depth"].shape == (512, 1024)
        assert saved["depth"].max() == pytest.approx(4)


def test_further_outputs_go_beside_a_picture_as_previews(capsys):
    assert run("render wedge.obj -o out.png --size 20 --outputs depth,color") == 0
    assert pixels_of("out.png").shape == pixels_of("out_depth.png").shape
    assert "out_depth.png (a preview" in capsys.readouterr().out


def test_an_orbit_is_numbered(tmp_path):
    assert run("render wedge.obj -o turn/v.webp --size 20 --views 3") == 0
    assert sorted(path.name for path in (tmp_path / "turn").iterdir()) == ["v_000.webp", "v_001.webp", "v_002.webp"]


def test_a_background_image_gives_the_size_and_comes_back():
    photo = np.random.default_rng(0).integers(0, 256, (30, 50, 3), np.uint8)
    Image.fromarray(photo).save("photo.png")
    assert run("render wedge.obj -o out.png --background photo.png") == 0
    assert np.array_equal(pixels_of("out.png")[:, 0, :3], photo[:, 0])


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("", 2, "COMMAND"),
        ("draw", 2, "invalid choice"),
        ("render wedge.obj", 2, "-o"),
        ("render wedge.obj -o out.bmp", 2, ".png"),
        ("render wedge.obj -o out.png --size big", 2, "640x480"),
        ("render wedge.obj -o out.png --size 0x5", 2, "width"),
        ("render wedge.obj -o out.png --size 900000x900000", 2, "limit"),
        ("render wedge.obj -o out.png --outputs colour", 2, "'color'"),
        ("render wedge.obj -o out.png --background blurple", 2, "blurple"),
        ("render wedge.obj -o out.png --exposure nan", 2, "exposure"),
        ("render wedge.obj -o out.png --fog thick", 2, "NAME=VALUE"),
        ("render wedge.obj -o out.png --fog end=far", 2, "end"),
        ("render wedge.obj -o out.png --state cul=front", 2, "'cull'"),
        ("render wedge.obj -o out.png --state cull=front,cull=back", 2, "twice"),
        ("render wedge.obj -o out.png --uniform gain=1", 2, "--shader"),
        ("render wedge.obj -o out.png --shader gone.glsl", 1, "gone.glsl"),
        ("render wedge.obj -o out.png --shader paint.glsl --uniform gian=1", 2, "'gain'"),
        ("render wedge.obj -o out.png --shader paint.glsl --uniform gain=1,2", 2, "gain"),
        ("render wedge.obj -o out.png --shader paint.glsl --uniform turn=1,2,3", 2, "turn"),
        ("render wedge.obj -o out.png --shader paint.glsl --uniform map=gone.png", 1, "gone.png"),
        ("view wedge.obj --shader paint.glsl --uniform gian=1", 2, "'gain'"),
        ("render wedge.obj -o out.png --up w", 2, "up"),
        ("render wedge.obj -o out.png --yfov 200", 2, "yfov"),
        ("render wedge.obj -o out.png --near 5 --far 1", 2, "far"),
        ("render wedge.obj -o out.png --target 0 0 0", 2, "--eye"),
        ("render wedge.obj -o out.png --eye 1 1 1 --azimuth 4", 2, "--azimuth"),
        ("render wedge.obj -o out.png --views 0", 2, "--views"),
        ("render wedge.obj -o out.png --device tpu", 2, "tpu"),
        ("render wedge.obj -o out.png --environment none --background environment", 2, "environment"),
        ("render shot.gltf -o out.png --camera back", 2, "0 'front'"),
        ("render wedge.obj -o out.png --device cuda:99", 1, "cuda:99"),
        ("render wedge.obj -o out.png --environment gone.hdr", 1, "gone.hdr"),
        ("render wedge.obj -o out.png --background gone.jpg", 1, "gone.jpg"),
        ("render wedge.obj -o wedge.obj/out.png --size 8", 1, "out.png"),
        ("render gone.glb -o out.png", 1, "gone.glb"),
        ("render cut.ply -o out.png", 1, "cut.ply"),
        ("render wedge.obj -o out.png --variant gold", 2, "gold"),
        ("render wedge.obj -o out.png --animation walk", 2, "walk"),
        ("render -o out.png --view gone.json", 1, "gone.json"),
        ("view gone.glb", 1, "gone.glb"),
        ("view wedge.obj --size 0", 2, "width"),
        ("view wedge.obj --environment sky.png", 2, ".hdr"),
        ("view wedge.obj --up w", 2, "up"),
        ("view wedge.obj --views 3", 2, "--views"),
        ("inspect wedge.obj --size 9 --pixel 9 0", 2, "x"),
        ("inspect wedge.obj --vertex 5 0", 2, "id 5"),
        ("inspect wedge.obj --vertex wedge first", 2, "'first'"),
        ("inspect wedge.obj --vertex wedge 4", 2, "index"),
        ("inspect wedge.obj --triangle wedge 0", 2, "-o"),
        ("inspect wedge.obj --triangle wedge 0 --output=", 2, ".png"),
        ("inspect wedge.obj --sheet out.bmp", 2, ".png"),
        ("inspect wedge.obj --sheet=", 2, ".png"),
        ("info .", 1, "folder"),
    ],
)
def test_a_mistake_gets_one_line(line, status, words, capsys, tmp_path):
    assert run(line) == status
    (message,) = capsys.readouterr().err.splitlines()
    assert message.startswith("renderer: error: ")
    assert words in message
    assert not (tmp_path / "out.png").exists()


def test_a_warning_is_one_line_and_the_picture_is_written(capsys):
    assert run("render wedge.obj -o out.png --size 8 --eye 0 0 9 --target 0 0 20") == 0
    (message,) = capsys.readouterr().err.splitlines()
    assert message.startswith("renderer: warning: The frame is empty: the scene is behind the camera")
    assert not pixels_of("out.png").any()


def test_inspect_gives_what_python_gives(capsys):
    scene, camera = rd.load("wedge.obj"), rd.Camera.look_at((-3, 4, 5), (0, 0, 1), yfov=50)
    node, settings = scene.node("wedge"), {"size": SIZE, "samples": 1}
    history, trace = (
        rd.pixel_history(scene, camera, 30, 20, **settings),
        rd.trace_vertex(scene, camera, node, 3, **settings),
    )
    line = "inspect wedge.obj --size 61x43 --samples 1 --eye -3 4 5 --target 0 0 1 --yfov 50"
    assert len(history) == 2
    assert run(f"{line} --pixel 30 20 --vertex wedge 3") == 0
    assert capsys.readouterr().out == f"{history}\n\n{trace}\n"
    assert run(f"{line} --pixel 30 20 --triangle {node.id} 1 -o face.png --json") == 0
    assert json.loads(capsys.readouterr().out) == {"pixel": history.as_dict(), "triangle": "face.png"}
    magnified = rd.magnify_triangle(scene, camera, node, 1, around=(30, 20), **settings)
    assert np.array_equal(pixels_of("face.png"), magnified.color)
    assert run(f"{line} --json") == 0
    assert max(each["triangles"] for each in json.loads(capsys.readouterr().out)["counters"]["passes"]) >= 4


def test_info_as_json(capsys):
    assert run("info wedge.obj --json") == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary["triangles"], summary["vertices"], summary["points"]) == (4, 4, 0)
    assert summary["bounds"] == [[0, 0, 0], [2, 1, 3]]
    assert summary["instances"] == [{"id": 1, "name": "wedge"}]


def test_info_keeps_names_from_driving_the_terminal(capsys):
    assert run("info shot.gltf") == 0
    text = capsys.readouterr().out
    assert "\x1b" not in text
    assert r"\x1b[31mred" in text
    assert "front" in text


def test_doctor_lists_devices_and_checks_a_frame():
    result = run_python("-m", "renderer", "doctor")
    assert result.returncode == 0, result.stderr
    assert "Devices:" in result.stdout
    assert "are right" in result.stdout


@pytest.mark.parametrize(
    "line",
    ["render lacking.obj -o out.png --size 8", "info lacking.obj", "render wedge.obj -o out.png --size 8 --far 0.01"],
)
def test_strict_turns_a_warning_into_a_failure(line, tmp_path, capsys):
    (tmp_path / "lacking.obj").write_text("mtllib gone.mtl\n" + WEDGE)
    assert main([*line.split(), "--strict"]) == 1
    assert not (tmp_path / "out.png").exists()
    failure = capsys.readouterr().err
    assert main(line.split()) == 0
    assert capsys.readouterr().err.replace("warning:", "error:") == failure


@pytest.mark.parametrize(
    ("start", "is_quiet"), [("-m renderer info", True), ("renderer info", True), ("mine.py renderer", False)]
)
def test_an_interrupt_during_the_imports_prints_a_traceback_only_in_other_programs(start, is_quiet, tmp_path):
    (tmp_path / "numpy.py").write_text("raise KeyboardInterrupt")
    for script in ("renderer", "mine.py"):
        (tmp_path / script).write_text("from renderer.cli import main")
    result = run_python(*start.split(), PYTHONPATH=os.pathsep.join([str(tmp_path), str(ROOT)]))
    assert result.returncode != 0
    assert result.stderr == "" if is_quiet else "KeyboardInterrupt" in result.stderr
