"""sRGB, tone mapping and backgrounds."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import renderer as rd
from tests.picture.checks import assert_everywhere, assert_light, assert_shown_as
from tests.picture.optics import TONE_CURVES, linear, srgb_bytes
from tests.picture.props import CARD_UVS, MIDDLE, QUAD, card, head_on, nearest_texture, scene_of, unlit

# Each channel takes all 256 values, in an order of its own.
BYTES = (np.arange(256)[:, None] * (1, -1, 7) + (0, 255, 90)).astype(np.uint8)
CHART = BYTES.reshape(8, 32, 3)
CHART_SIZE = (37, 8)
"""The chart is at the left, and the columns that are left over hold other things."""


def tile(index, material=None, **attributes):
    return card(material, size=(1, 1), centre=(index % 32 - 18, 3.5 - index // 32), **attributes)


def tiles(colors):
    positions = np.concatenate([tile(index).positions for index in range(256)])
    return rd.Mesh(
        positions, np.concatenate([QUAD + 4 * index for index in range(256)]), colors=colors, material=unlit()
    )


CHARTS = {
    "materials": lambda: [tile(index, unlit(color)) for index, color in enumerate(BYTES)],
    "vertex colours": lambda: [tiles(BYTES.repeat(4, axis=0))],
    "float vertex colours": lambda: [tiles(BYTES.repeat(4, axis=0) / 255)],
    "face colours": lambda: [tiles(BYTES.repeat(2, axis=0))],
    "texture": lambda: [
        card(unlit(base_color_texture=nearest_texture(CHART)), size=(32, 8), centre=(-2.5, 0), uvs=CARD_UVS)
    ],
}


@pytest.fixture(params=[1, 0.5], ids=["all opaque", "glass elsewhere"])
def bystander(request):
    return card(unlit("red", opacity=request.param), size=(1, 1), centre=(17, 0.5))


@pytest.mark.parametrize("chart", CHARTS)
@pytest.mark.parametrize("outputs", [("color",), ("color", "hdr")], ids="+".join)
def test_unlit_colours_come_back_byte_for_byte(chart, bystander, samples, outputs):
    frame = head_on(
        scene_of(*CHARTS[chart](), bystander), size=CHART_SIZE, samples=samples, exposure=3, outputs=outputs
    )
    assert_array_equal(frame.color[:, :32, :3], CHART)
    assert_everywhere(frame.color[:, :32, 3], 255)


def test_an_image_background_comes_back_byte_for_byte(bystander, samples):
    image = np.pad(CHART, ((0, 0), (0, 5), (0, 0)))
    frame = head_on(scene_of(bystander), size=CHART_SIZE, samples=samples, background=image, exposure=3)
    assert_array_equal(frame.color[:, :32, :3], CHART)
    assert_everywhere(frame.color[..., 3], 255)
    # Drivers may approximate the sRGB curve when they decode a texture, so this is judged in bytes.
    assert_array_equal(np.rint(srgb_bytes(frame.hdr[:, :32, :3])), CHART)


def test_a_colour_background_comes_back_byte_for_byte(bystander, samples):
    scene = scene_of(bystander)
    settings = {"size": CHART_SIZE, "samples": samples, "outputs": ("color",), "exposure": 3}
    corners = [
        head_on(scene, background=color, **settings).color[0, 0]
        for color in np.arange(258).astype(np.uint8).reshape(-1, 3)
    ]
    assert_array_equal(np.array(corners)[:, :3].ravel(), np.arange(258) % 256)


def test_a_background_keeps_its_own_alpha(bystander, samples):
    frame = head_on(scene_of(bystander), size=CHART_SIZE, samples=samples, background="#c8641e40")
    assert_everywhere(frame.color[:, :32], (200, 100, 30, 64))


def test_the_default_background_is_zero_in_every_output(samples):
    frame = head_on(scene_of(card(size=(3, 3)), rd.AmbientLight()), samples=samples)
    for array in frame.outputs.values():
        assert_everywhere(array[:10], 0)
        assert array[MIDDLE].any()


def test_linear_vertex_colours_are_not_decoded():
    frame = head_on(scene_of(card(unlit(), colors=[(0.5, 0.2, 0.05)] * 4, color_space="linear")))
    assert_light(frame.hdr, (0.5, 0.2, 0.05, 1))
    assert_shown_as(frame.color, (0.5, 0.2, 0.05))


def test_the_shading_setting_replaces_each_materials_own():
    assert_everywhere(head_on(scene_of(card(rd.Material("#c8641e"))), shading="unlit").color, (200, 100, 30, 255))
    assert_everywhere(head_on(scene_of(card(unlit("#c8641e"))), shading="pbr").color, (0, 0, 0, 255))


GLOWS = np.geomspace(0.004, 60, 256)


@pytest.fixture(scope="module")
def glowing_chart():
    """Lit materials with no light on them, so that their radiance is their emission."""
    materials = [rd.Material(emissive=color, emissive_strength=glow) for color, glow in zip(BYTES, GLOWS, strict=True)]
    return scene_of(*(tile(index, material) for index, material in enumerate(materials)))


@pytest.mark.parametrize("curve", [None, *TONE_CURVES])
@pytest.mark.parametrize("exposure", [1, 0.3])
def test_tone_mapping_and_exposure_act_on_colour_but_not_on_hdr(glowing_chart, curve, exposure, samples):
    light = linear(CHART / 255) * GLOWS.reshape(8, 32, 1)
    frame = head_on(glowing_chart, size=CHART_SIZE, samples=samples, tone_mapping=curve, exposure=exposure)
    assert_light(frame.hdr[:, :32, :3], light)
    assert_shown_as(frame.color[:, :32], TONE_CURVES[curve or "neutral"](light * exposure))


def test_an_edge_is_its_coverage_of_the_surface_over_the_background():
    scene = scene_of()
    scene.add(card(rd.Material(emissive="white", emissive_strength=50), size=(21, 13)), rd.rotation("z", 17))
    coverage = head_on(scene, samples=4).color[..., 3:] / 255
    assert len(np.unique(coverage)) == 5
    frame = head_on(scene, samples=4, background="blue", tone_mapping="none")
    assert_shown_as(frame.color, coverage * (1, 1, 1) + (1 - coverage) * (0, 0, 1), steps=1.5)
