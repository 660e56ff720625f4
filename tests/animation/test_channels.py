"""Keyframes give the values that glTF defines, and leave the scene as it was."""

import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from renderer.maths.decomposition import uv_transform
from renderer.scene.properties import properties_of


def about_z(degrees):
    return 0, 0, math.sin(math.radians(degrees) / 2), math.cos(math.radians(degrees) / 2)


def animated(path, times, values, interpolation="linear", content=None, matrix=None):
    scene = rd.Scene()
    node = scene.add(content, matrix)
    scene.add_animation(rd.Animation([rd.Channel(node, path, times, values, interpolation)], "only"))
    return scene


def matrix_at(scene, time):
    return scene.at(time).nodes[0].matrix


@pytest.mark.parametrize(
    ("interpolation", "expected"), [("step", [2, 2, 2, 6, 6, 0, 0]), ("linear", [2, 2, 3, 6, 3, 0, 0])]
)
def test_keys_are_held_or_mixed_and_the_ends_hold_still(interpolation, expected):
    scene = animated("translation", [1, 3, 4], [(2, 0, 0), (6, 0, 0), (0, 0, 0)], interpolation)
    assert_allclose([matrix_at(scene, time)[0, 3] for time in (-5, 1, 1.5, 3, 3.5, 4, 99)], expected)
    assert scene.animations[0].duration == 4


def test_a_cubic_channel_reproduces_a_cubic():
    curve, times = np.polynomial.Polynomial([1, -2, 0.5, 0.3]), np.array([0.5, 2, 5])
    keys = np.stack([curve.deriv()(times), curve(times), curve.deriv()(times)], axis=1)[..., None] * (1, 0, -2)
    keys[0, 0] = keys[-1, 2] = 999
    scene = animated("translation", times, keys, "cubic")
    for time in (0, 0.7, 2, 3.1, 4.9, 6):
        assert_allclose(matrix_at(scene, time)[:3, 3], curve(np.clip(time, 0.5, 5)) * np.array([1, 0, -2]))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("degrees", [0, 1e-5, 160])
def test_rotations_take_the_shorter_arc_at_an_even_speed(sign, degrees):
    scene = animated("rotation", [0, 4], [about_z(10), sign * 3 * np.array(about_z(10 + degrees))])
    assert_allclose(matrix_at(scene, 1), rd.rotation("z", 10 + degrees / 4), atol=1e-12)


def test_a_cubic_rotation_stays_a_rotation():
    flat = (0, 0, 0, 0)
    scene = animated("rotation", [0, 2], [(flat, about_z(0), flat), (flat, about_z(120), flat)], "cubic")
    assert_allclose(matrix_at(scene, 1), rd.rotation("z", 60), atol=1e-12)


def test_a_frame_time_reaches_the_float32_key_that_stands_for_it():
    scene = animated("translation", (np.arange(50) / 24).astype(np.float32), np.arange(150).reshape(50, 3), "step")
    assert [matrix_at(scene, frame / 24)[0, 3] for frame in range(50)] == list(range(0, 150, 3))


def test_two_keys_at_one_time_make_a_jump():
    scene = animated("scale", [0, 1, 1, 2], np.repeat([[1], [2], [6], [8]], 3, axis=1))
    assert [matrix_at(scene, time)[0, 0] for time in (0.5, 1, 1.5)] == [1.5, 6, 7]


def test_channels_with_their_own_times_do_not_disturb_each_other():
    random, scene = np.random.default_rng(1), rd.Scene()
    keys = [(np.sort(random.random(count)) * 4, random.normal(size=(count, 3))) for count in (1, 7, 2, 30, 5)]
    scene.add_animation(rd.Animation(rd.Channel(scene.add(), "translation", *pair) for pair in keys))
    for time in (0, 0.9, 2.2, 5):
        expected = [[np.interp(time, times, column) for column in values.T] for times, values in keys]
        assert_allclose([node.matrix[:3, 3] for node in scene.at(time).nodes], expected)


def test_what_is_not_animated_stays_as_it_was_set():
    scene = animated("rotation", [0], [about_z(90)])
    for scale in [(2, 3, 4), (2, -3, 4), (0, 1, 1)]:
        scene.nodes[0].matrix = rd.translation(1, 2, 3) @ rd.rotation("x", 20) @ rd.scaling(scale)
        expected = rd.translation(1, 2, 3) @ rd.rotation("z", 90) @ rd.scaling(scale)
        assert_allclose(matrix_at(scene, 0), expected, atol=1e-12)
    scene = animated("scale", [0], [(5, 6, 7)], matrix=rd.rotation((1, 2, 3), 130) @ rd.scaling(0, 2, 2))
    assert_allclose(matrix_at(scene, 0), rd.rotation((1, 2, 3), 130) @ rd.scaling(5, 6, 7), atol=1e-12)


def test_poses_are_copies_that_leave_each_other_and_the_scene_alone():
    scene = animated("translation", [0, 1], [(0, 0, 0), (8, 0, 0)], content=rd.box())
    revision, early, late = scene.revision, scene.at(0.25), scene.at(0.75)
    late.add(rd.box(), rd.translation(20, 0, 0))
    assert [each.bounds[1, 0] for each in (scene, scene.at(None), early, late)] == [0.5, 0.5, 2.5, 20.5]
    assert (scene.revision, len(scene.nodes)) == (revision, 1)


def test_animations_are_chosen_by_name_or_number_or_played_together():
    scene = animated("translation", [0], [(1, 0, 0)])
    second = scene.add_animation(rd.Animation([rd.Channel(scene.nodes[0], "scale", [0], [(2, 2, 2)])], "grow"))
    for key in ("grow", 1, second):
        assert_allclose(scene.at(0, key).nodes[0].matrix, rd.scaling(2))
    assert_allclose(matrix_at(scene, 0), rd.translation(1, 0, 0))
    assert_allclose(scene.at(0, scene.animations).nodes[0].matrix, rd.translation(1, 0, 0) @ rd.scaling(2))
    for key in ("walk", 2):
        with pytest.raises(rd.InputError, match=r"no animation .*; it has 0 \('only'\), 1 \('grow'\)"):
            scene.at(0, key)


def test_visibility_steps():
    scene = animated("visible", [0, 1], [True, False], content=rd.box())
    assert [scene.at(time).nodes[0].visible for time in (0.9, 1)] == [True, False]


def test_one_morph_weight_can_be_driven_alone():
    mesh = rd.box().with_targets([rd.MorphTarget()] * 3, [0.1, 0.2, 0.3])
    scene = animated("morph_weights.1", [0, 1], [0, 1], content=mesh)
    assert_array_equal(scene.at(0.5).nodes[0].morph_weights, [0.1, 0.5, 0.3])


def test_lights_and_cameras_are_animated_through_their_nodes():
    light = rd.SpotLight(color="black")
    posed = animated("color", [0, 1], ["black", "white"], content=light).at(0.5)
    assert_allclose(posed.nodes[0].light.color, (0.735357,) * 3 + (1,), atol=1e-6)
    assert light.color == (0, 0, 0, 1)
    scene = animated("yfov", [0, 1], [20, 60], content=rd.Camera.look_at((0, 0, 3)))
    assert scene.at(0.25).cameras[0].lens.yfov == 30


@pytest.mark.parametrize("value", [-1e9, 1e9])
def test_every_number_of_a_material_can_be_animated_and_stays_in_its_range(value):
    material, scene = rd.Material(attenuation_distance=1), rd.Scene()
    scene.add(rd.box(material=material))
    kinds = properties_of(material)
    numbers = {name for name in material._checks if isinstance(getattr(material, name), float | tuple)}
    assert set(kinds) == numbers
    channels = [rd.Channel(material, p, [0], [[value] * k.width], color_space="linear") for p, k in kinds.items()]
    scene.add_animation(rd.Animation(channels))
    (posed,) = scene.at(0).nodes[0].materials
    rebuilt = rd.Material(**{name: getattr(posed, name) for name in kinds})
    assert (rebuilt.roughness, material.roughness) == (value > 0, 0.5)


def test_one_part_of_a_texture_transform_can_be_animated():
    texture = rd.Texture(np.zeros((2, 2)), transform=uv_transform((0.1, 0.2), 30, (2, -3)))
    material, scene = rd.Material(emissive_texture=texture), rd.Scene()
    scene.add(rd.box(material=material))
    scene.add_animation(rd.Animation([rd.Channel(material, "emissive_texture.rotation", [0, 1], [0, 180])]))
    moved = scene.at(0.5).nodes[0].materials[0].emissive_texture
    assert_allclose(moved.transform, [(0, -3, 0.1), (-2, 0, 0.2)], atol=1e-12)
    assert moved.pixels is texture.pixels


def test_a_channel_lets_go_of_a_node_that_was_removed_or_refilled():
    scene = animated("translation", [0], [(1, 0, 0)])
    scene.remove(scene.nodes[0])
    scene.add()
    assert_array_equal(matrix_at(scene, 0), np.eye(4))
    scene = animated("morph_weights", [0], [[1]], content=rd.box().with_targets([rd.MorphTarget()]))
    scene.nodes[0].mesh = rd.box().with_targets([rd.MorphTarget()] * 2)
    assert_array_equal(scene.at(0).nodes[0].morph_weights, [0, 0])


def test_scenes_and_their_poses_pickle():
    scene = animated("translation", [0, 1], [(0, 0, 0), (8, 0, 0)])
    for each in (scene.at(0.1), scene):
        assert matrix_at(pickle.loads(pickle.dumps(each)), 0.5)[0, 3] == 4


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("position", [0], [(0, 0, 0)]), "path of a channel for this Node must be one of 'translation'"),
        (("morph_weights", [0], [[1]]), "not 'morph_weights'"),
        (("scale", [1, 0], np.ones((2, 3))), "never go back"),
        (("scale", [], []), "at least one time"),
        (("rotation", [0], [(0, 0, 0)]), r"values of rotation must have shape \(1, 4\)"),
        (("scale", [0], [(1, 1, 1)], "cubic"), r"shape \(1, 3, 3\)"),
        (("scale", [0], [(1, 1, 1)], "smooth"), "interpolation must be one of"),
        (("scale", [0], [(1, np.nan, 1)]), "NaN"),
    ],
)
def test_a_bad_channel_is_refused_by_name(arguments, cause):
    with pytest.raises(rd.InputError, match=cause):
        animated(*arguments)


def test_a_channel_must_belong_to_the_scene():
    with pytest.raises(rd.InputError, match="a node of this scene"):
        rd.Scene().add_animation(animated("scale", [0], [(1, 1, 1)]).animations[0])
    with pytest.raises(rd.InputError, match="through its node"):
        rd.Channel(rd.PointLight(), "intensity", [0], [1])
