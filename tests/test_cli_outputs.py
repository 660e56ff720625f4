"""A shader's own outputs, and shaders in a batch, from the command line."""

from pathlib import Path

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from renderer.cli import main

HEAT = """uniform float gain = 1.0;
out float heat;
out vec4 four;
void change_surface(inout Surface surface) {
    heat = gain * surface.position.x;
    four = vec4(1.0, 2.0, 3.0, 4.0);
}
"""


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("heat.glsl").write_text(HEAT)
    Path("flag.obj").write_text("v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n")


def test_own_outputs_are_saved_as_data_and_as_previews():
    for name in ("a.npz", "a.exr", "a.png"):
        flags = "--shader heat.glsl --uniform gain=3 --outputs color,heat,four,position,overdraw --size 41x31"
        assert main(f"render flag.obj -o {name} {flags}".split()) == 0
    with np.load("a.npz") as saved, OpenEXR.File("a.exr", separate_channels=True) as exr:
        heat, channels = saved["heat"], exr.channels()
        assert heat == pytest.approx(3 * saved["position"][..., 0], abs=0.01)
        assert np.array_equal(channels["heat"].pixels, heat)
        assert channels["four.W"].pixels.max() == 4
    with Image.open("a_heat.png") as picture:
        assert np.asarray(picture)[..., 1] == pytest.approx(255 * heat / heat.max(), abs=0.51)


def test_a_batch_is_out_of_date_when_its_shader_or_a_uniform_changes():
    def is_drawn(flags):
        before = {file: file.stat().st_mtime_ns for file in Path("set").rglob("*.png")}
        assert main(f"batch flag.obj -o set --size 8 --workers 1 -q --shader heat.glsl {flags}".split()) == 0
        return before != {file: file.stat().st_mtime_ns for file in Path("set").rglob("*.png")}

    assert [is_drawn(""), is_drawn(""), is_drawn("--uniform gain=2")] == [True, False, True]
    Path("heat.glsl").write_text(HEAT.replace("4.0", "5.0"))
    assert is_drawn("--uniform gain=2")


def test_an_error_is_not_hidden_behind_warnings_about_the_renderers_own_lines(capsys):
    Path("heat.glsl").write_text(HEAT.replace("gain *", "gian *"))
    assert main(["render", "flag.obj", "-o", "a.png", "--shader", "heat.glsl"]) == 1
    assert capsys.readouterr().err.splitlines()[1].startswith("heat.glsl:5: ")
