"""Other people's files, from the folder that RENDERER_CORPUS names."""

import os
import re
import warnings
from pathlib import Path

import cv2
import numpy as np
import pytest

import renderer as rd
from renderer.formats.loading import MODEL_EXTENSIONS

CORPUS = Path(os.environ.get("RENDERER_CORPUS") or "/nonexistent")
pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason="RENDERER_CORPUS names no folder")

MODELS = (
    sorted(path for path in CORPUS.rglob("*") if path.suffix.lower() in MODEL_EXTENSIONS) if CORPUS.is_dir() else []
)
GLTF_MODELS = [path for path in MODELS if path.relative_to(CORPUS).parts[0] in ("gltf", "fidelity")]
SETTINGS = {"size": (96, 72), "samples": 1, "outputs": ("hdr", "depth", "normal", "instance")}
TRUE_REASONS = re.compile(r"glTF 1\.0")


@pytest.mark.parametrize("path", MODELS, ids=lambda path: str(path.relative_to(CORPUS)))
def test_a_model_is_framed_and_drawn_or_refused_by_name(path):
    try:
        with warnings.catch_warnings():
            # One file's pointer leaves out KHR_texture_transform, and so names nothing.
            warnings.filterwarnings("ignore", ".*/normalTexture/offset", rd.RendererWarning)
            if path not in GLTF_MODELS:
                warnings.simplefilter("ignore", rd.RendererWarning)  # Many name textures that they do not come with.
            scene = rd.load(path)
    except rd.LoadError as error:
        refusal = str(error)
    else:
        refusal = None
    if refusal is not None:
        assert path.name in refusal
        assert TRUE_REASONS.search(refusal)
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        frame = rd.render(scene, **SETTINGS)
        if any("one-sided" in str(warning.message) for warning in caught):
            frame = rd.render(scene, rd.Camera.frame(scene, SETTINGS["size"], azimuth=210, elevation=-20), **SETTINGS)
    if not any(node.mesh for node in scene.nodes):
        assert "no geometry" in str(caught[-1].message)
        return
    covered = frame.instance != 0
    assert (frame.hdr[..., 3] > 0).any()
    assert not covered[[0, -1]].any()
    assert not covered[:, [0, -1]].any()
    assert np.isfinite(frame.hdr).all()
    assert np.array_equal(frame.depth > 0, covered)
    assert np.allclose(np.linalg.norm(frame.normal, axis=-1), covered, atol=1e-4)
    assert set(np.unique(frame.instance[covered])) <= {node.id for node in scene.nodes}
    for number, animation in enumerate(scene.animations):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*one-sided", rd.RendererWarning)
            posed = rd.render(scene, time=0.37 * animation.duration, animation=number, **SETTINGS)
        assert np.isfinite(posed.hdr).all()
        assert not posed.instance[[0, -1]].any()
        assert not posed.instance[:, [0, -1]].any()


@pytest.mark.parametrize(
    ("packed", "plain"),
    [
        ("Box-Draco/Box_Draco.glb", "Box"),
        ("Box-Meshopt/BoxMeshopt.glb", "Box"),
        ("BoxTextured-Meshopt/BoxTextured_meshopt.glb", "BoxTextured"),
    ],
)
def test_a_packed_model_looks_like_the_plain_one(packed, plain):
    scenes = rd.load(CORPUS / "gltf" / packed), rd.load(next((CORPUS / "fidelity" / plain).glob("*.gl*")))
    camera = rd.Camera.frame(scenes[1], SETTINGS["size"])
    first, second = (rd.render(scene, camera, size=SETTINGS["size"]).color.astype(int) for scene in scenes)
    assert np.abs(first - second).mean() < 1


@pytest.mark.parametrize("path", sorted(CORPUS.glob("environments/*")), ids=lambda path: path.name)
def test_an_environment_agrees_with_opencv(path):
    np.testing.assert_array_equal(rd.load_environment(path).radiance, cv2.imread(str(path), -1)[..., ::-1])
