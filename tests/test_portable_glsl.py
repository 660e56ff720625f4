"""Mesa accepts GLSL that stricter drivers refuse, so Khronos' reference compiler reads it too."""

import shutil
import subprocess
import threading

import pytest

import renderer as rd
from renderer.gpu.programs import Program
from renderer.pipeline import renderer
from tools.make_pictures import draw, gallery

ENDINGS = {"tess_control": "tesc", "tess_evaluation": "tese"}


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslangValidator, which tools/test installs")
def test_the_reference_compiler_accepts_every_stage(tmp_path, monkeypatch):
    files, compile_program = [], Program.__init__

    def saving(program, context, stages, *more):
        for stage, source in stages.items():
            files.append(tmp_path / f"{len(files)}.{ENDINGS.get(stage, stage[:4])}")
            files[-1].write_text(source.text, encoding="utf-8")
        compile_program(program, context, stages, *more)

    monkeypatch.setattr(Program, "__init__", saving)
    monkeypatch.setattr(renderer, "_of_this_thread", threading.local())
    for name in ("terrain", "geometry-normals", "two-bone-arm", "palette"):
        draw(gallery()[f"{name}.png"])
    scene = rd.demo_scene()
    for step in range(8):
        scene.add(rd.PointLight((step, 1, 0), range=2, shadows=step == 0))
    rd.render(scene, size=(32, 24), ambient_occlusion=True, ground_shadow=True, outputs=("color", "face", "normal"))

    assert {file.suffix for file in files} == {".vert", ".tesc", ".tese", ".geom", ".frag"}
    checked = subprocess.run(["glslangValidator", *files], capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout
