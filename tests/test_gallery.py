"""Golden images: the gallery's examples against the pictures that the docs show."""

import io

import numpy as np
import pytest
from PIL import Image

from renderer.pipeline.renderer import default_renderer
from tests.picture.test_compute import has_compute
from tools.make_pictures import PICTURES, PIPELINE, draw, gallery, pipeline_page

EXAMPLES = gallery()


def premultiplied(image):
    pixels = np.asarray(image.convert("RGBA"), np.float32)
    pixels[..., :3] *= pixels[..., 3:] / 255
    return pixels


def test_every_stored_picture_has_an_example():
    assert len(EXAMPLES) >= 20
    assert {path.name for path in PICTURES.iterdir()} == {*EXAMPLES, "demo.png", "viewer.png"}


def test_the_pipeline_page_lists_the_examples_as_they_are():
    assert PIPELINE.read_text(encoding="utf-8") == pipeline_page()


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_matches_its_picture(name, tmp_path):
    if "rd.compute(" in EXAMPLES[name] and not has_compute(default_renderer()):
        pytest.skip("compute shaders need OpenGL 4.3")
    actual = Image.open(io.BytesIO(draw(EXAMPLES[name])._repr_png_()))
    with Image.open(PICTURES / name) as expected:
        assert actual.size == expected.size
        difference = np.abs(premultiplied(actual) - premultiplied(expected)).max(axis=-1)
        # Drivers place their samples differently, so edge pixels may differ. Flat areas may not.
        if difference.mean() > 1 or (difference > 16).mean() > 0.02:
            expected.save(tmp_path / "expected.png")
            actual.save(tmp_path / "actual.png")
            Image.fromarray((4 * difference).clip(0, 255).astype(np.uint8)).save(tmp_path / "difference.png")
            pytest.fail(f"{name} differs by {difference.mean():.2f} on average; see the pictures in {tmp_path}")
