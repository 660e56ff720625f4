"""Animations, pointers, skins, morph targets and variants, as files give them."""

import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.formats.gltf_files import TRIANGLE, GltfFile

QUARTER_TURN = (0, 0, math.sqrt(0.5), math.sqrt(0.5))
HALF_GREY = 0.735357
TRANSFORM = "extensions/KHR_texture_transform"
UVS = [(0, 0)] * 3


@pytest.fixture
def file(tmp_path):
    return GltfFile(tmp_path)


def animate(file, target, values, times=(0, 2), interpolation="LINEAR"):
    """`target` is a pointer, or a node's number and a path."""
    (animation,) = file.json.setdefault("animations", [{"channels": [], "samplers": []}])
    if isinstance(target, str):
        file.json["extensionsRequired"] = ["KHR_animation_pointer"]
        target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": target}}}
    else:
        target = dict(zip(("node", "path"), target, strict=True))
    output = values if isinstance(values, int) else file.accessor(values)
    animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
    animation["samplers"].append({"input": file.accessor(times), "output": output, "interpolation": interpolation})


def morphed_primitive(file, **extra):
    return file.primitive(targets=[{"POSITION": file.accessor([o] * 3)} for o in ((4, 0, 0), (0, 0, 8))], **extra)


def test_the_three_interpolations_move_a_node(file):
    file.add("nodes", mesh=file.mesh())
    animate(
        file,
        (0, "translation"),
        [(9, 9, 9), (0, 0, 0), (4, 0, 0), (0, 0, 0), (0, 6, 0), (9, 9, 9)],
        (0, 2),
        "CUBICSPLINE",
    )
    animate(file, (0, "rotation"), file.accessor([(0, 0, 0, 127), (0, 0, 90, 90)], "int8", normalized=True))
    animate(file, "/nodes/0/scale", [(2, 2, 2), (5, 5, 5)], (0, 3), "STEP")
    scene = file.load()
    assert [(each.name, each.duration) for each in scene.animations] == [("animation 0", 3)]
    expected = rd.translation(1, 3, 0) @ rd.rotation("z", 45) @ rd.scaling(2)
    assert_allclose(scene.at(1).nodes[0].matrix, expected, atol=1e-6)


@pytest.mark.parametrize(("rest", "path"), [((0, 0, 0), "scale"), ((-1, -1, 3), "scale"), ((-1, -1, 3), "rotation")])
def test_a_zero_or_mirrored_scale_does_not_lose_the_rest_of_the_transform(file, rest, path):
    file.add("nodes", rotation=QUARTER_TURN, scale=rest)
    animate(file, (0, path), [(-1, -1, 3) if path == "scale" else QUARTER_TURN], [0])
    assert_allclose(file.load().at(0).nodes[0].matrix, rd.rotation("z", 90) @ rd.scaling(-1, -1, 3), atol=1e-6)


def test_weights_reach_every_kind_of_primitive_and_a_node_overrules_its_mesh(file):
    mesh = file.mesh(morphed_primitive(file), morphed_primitive(file, mode=0), extras={"targetNames": ["a", "b"]})
    for weights in ([], [], [0.5, 0.25]):
        file.add("nodes", mesh=mesh, weights=weights)
    animate(file, (0, "weights"), [0, 0, 2, 4])
    animate(file, "/meshes/0/weights", [0, 0, -2, 0])
    animate(file, "/nodes/2/weights/1", [0, 6])
    posed = file.load().at(1)
    assert [node.morph_weights.tolist() for node in posed.nodes] == [[1, 2], [-1, 0], [0.5, 3]] * 2
    assert [target.name for target in posed.nodes[0].mesh.morphing.targets] == ["a", "b"]


def test_targets_of_joined_primitives_keep_every_attribute(file):
    ones = {"POSITION": 3, "NORMAL": 3, "TANGENT": 3, "TEXCOORD_0": 2, "TEXCOORD_1": 2, "COLOR_0": 4}
    target = {name: file.accessor(np.ones((3, width))) for name, width in ones.items()}
    material = file.add("materials", normalTexture={"index": file.texture(), "texCoord": 1})
    attributes = {name: np.ones((3, 4 if name == "TANGENT" else width)) for name, width in list(ones.items())[1:]}
    mesh = file.load_mesh(
        file.primitive(targets=[{}]), file.primitive(targets=[target], material=material, **attributes)
    )
    offsets = mesh.morphing.targets[0].offsets
    assert set(offsets) == {"positions", "normals", "tangents", "uv0", "uv1", "colors"}
    assert mesh.morphing.targets[0].vertices.tolist() == [3, 4, 5]
    assert all(rows[:, -1].tolist() == [1, 1, 1] for rows in offsets.values())


def sparse_offsets(file, count, rows, offsets):
    indices = {"bufferView": file.view(np.array(rows, np.uint32).tobytes()), "componentType": 5125}
    values = {"bufferView": file.view(np.array(offsets, np.float32).tobytes())}
    sparse = {"count": len(rows), "indices": indices, "values": values}
    return file.add("accessors", componentType=5126, count=count, type="VEC3", sparse=sparse)


def test_a_large_mesh_with_hundreds_of_sparse_targets_loads_small(file):
    count = 90_000
    empty = file.add("accessors", componentType=5126, count=count, type="VEC3")
    targets = [{"POSITION": sparse_offsets(file, count, [7 * n], [(n, 0, 0)]), "NORMAL": empty} for n in range(500)]
    zeros = file.accessor(np.zeros((count, 3)))
    file.add("nodes", mesh=file.mesh(file.primitive(zeros, NORMAL=zeros, targets=targets), weights=[2] * 500))
    scene = file.load()
    assert_array_equal(scene.nodes[0].world_positions[:3500:7, 0], 2 * np.arange(500))
    assert len(pickle.dumps(scene.nodes[0].mesh.morphing)) < 300_000


def test_sparse_targets_follow_points_that_are_picked_by_index(file):
    target = {"POSITION": sparse_offsets(file, 3, [2], [(0, 0, 5)])}
    file.add("nodes", mesh=file.mesh(file.primitive(indices=[2, 0, 2], mode=0, targets=[target]), weights=[1]))
    assert file.load().nodes[0].world_positions.tolist() == [[0, 1, 5], [0, 0, 0], [0, 1, 5]]


def test_a_sparse_target_that_names_no_vertex_is_refused(file):
    with pytest.raises(rd.LoadError, match="accessor 0 is sparse, and its list of rows holds the index 3"):
        file.load_mesh(file.primitive(targets=[{"POSITION": sparse_offsets(file, 3, [3], [(0, 0, 5)])}]))


def test_further_sets_of_weights_count_and_one_mesh_serves_two_skins(file):
    sets = {f"JOINTS_{n}": file.accessor([np.arange(4) + 4 * n] * 3, "uint16") for n in range(3)}
    sets |= {f"WEIGHTS_{n}": file.accessor([[21] * 4] * 3, "uint8", normalized=True) for n in range(3)}
    mesh = file.mesh(file.primitive(**sets))
    joints = [file.add("nodes", translation=[0, 0, z]) for z in range(13)]
    for first in (0, 1):
        file.add("nodes", mesh=mesh, skin=file.add("skins", joints=joints[first : first + 12]))
    low, high = file.load().nodes[-2:]
    assert low.mesh is high.mesh
    assert_allclose([low.world_positions, high.world_positions], [np.add(TRIANGLE, (0, 0, z)) for z in (5.5, 6.5)])


def test_a_joint_that_the_skin_lacks_is_refused(file):
    primitive = file.primitive(JOINTS_0=file.accessor([(3, 0, 0, 0)] * 3, "uint8"), WEIGHTS_0=[(1, 0, 0, 0)] * 3)
    file.add("nodes", mesh=file.mesh(primitive), skin=file.add("skins", joints=[0]))
    with pytest.raises(rd.LoadError, match="skin 0 of node 0: a vertex follows joint 3, but the skin has 1"):
        file.load()


@pytest.mark.parametrize(
    ("pointer", "last", "expected"),
    [
        ("pbrMetallicRoughness/baseColorFactor", (1, 0, 0, 0.5), {"base_color": (HALF_GREY, 0, 0, 1), "opacity": 0.25}),
        ("pbrMetallicRoughness/roughnessFactor", 0.5, {"roughness": 0.25}),
        ("emissiveFactor", (0, 1, 0), {"emissive": (0, HALF_GREY, 0, 1)}),
        ("normalTexture/scale", -4, {"normal_scale": -2}),
        ("extensions/KHR_materials_emissive_strength/emissiveStrength", 8, {"emissive_strength": 4}),
        ("extensions/KHR_materials_anisotropy/anisotropyRotation", math.pi, {"anisotropy_rotation": 90}),
        ("extensions/KHR_materials_volume/attenuationDistance", 6, {"attenuation_distance": 3}),
        ("extensions/KHR_materials_sheen/sheenColorFactor", (0, 0, 1), {"sheen_color": (0, 0, HALF_GREY, 1)}),
        (
            "extensions/KHR_materials_specular/specularColorFactor",
            (4, 0, 0),
            {"specular_color": (HALF_GREY, 0, 0, 1), "specular_color_strength": 4},
        ),
    ],
)
def test_pointers_drive_materials(file, pointer, last, expected):
    file.add("nodes", mesh=file.mesh(file.primitive(material=file.add("materials"))))
    animate(file, f"/materials/0/{pointer}", [np.zeros_like(last), last])
    (material,) = file.load().at(1).nodes[0].materials
    for name, value in expected.items():
        assert_allclose(getattr(material, name), value, atol=1e-5)


@pytest.mark.parametrize("scale", [(2, 3), (-2, 3)])
def test_pointers_drive_texture_transforms(file, scale):
    info = {"index": file.texture(), "extensions": {"KHR_texture_transform": {"scale": scale, "offset": (7, 8)}}}
    material = file.add("materials", extensions={"KHR_materials_sheen": {"sheenColorTexture": info}})
    file.add("nodes", mesh=file.mesh(file.primitive(material=material, TEXCOORD_0=UVS)))
    animate(file, f"/materials/0/extensions/KHR_materials_sheen/sheenColorTexture/{TRANSFORM}/rotation", [0, math.pi])
    texture = file.load().at(1).nodes[0].materials[0].sheen_color_texture
    assert_allclose(texture.transform, [(0, 3, 7), (-scale[0], 0, 8)], atol=1e-6)


def test_pointers_drive_lights_cameras_and_visibility(file):
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "spot"}]}}
    lit = {"KHR_lights_punctual": {"light": 0}}
    file.add("nodes", extensions=lit, camera=file.add("cameras", type="perspective", perspective={"yfov": 1}))
    file.add(
        "nodes", extensions=lit, camera=file.add("cameras", type="orthographic", orthographic={"xmag": 1, "ymag": 1})
    )
    animate(file, "/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle", [0, math.pi / 3])
    animate(file, "/cameras/0/perspective/yfov", [0, math.pi / 2])
    animate(file, "/cameras/1/orthographic/ymag", [1, 3])
    animate(file, "/cameras/1/orthographic/xmag", [1, 7])
    animate(file, "/nodes/1/extensions/KHR_node_visibility/visible", file.accessor([0, 9], "uint8"), (0, 2), "STEP")
    scene = file.load()
    posed = scene.at(1)
    assert_allclose([node.light.outer_angle for node in posed.nodes if node.light], [30, 30])
    assert_allclose([posed.cameras[0].lens.yfov, posed.cameras[1].lens.height], [45, 4])
    assert posed.cameras[1].size == (1024, 512)
    assert [scene.at(time).nodes[1].visible for time in (None, 1, 2)] == [True, False, True]


@pytest.mark.parametrize(
    ("target", "values", "times", "cause"),
    [
        ("/nodes/0/extras/x", [0, 1], (0, 1), "not a property that can be animated"),
        ((7, "scale"), np.ones((2, 3)), (0, 1), "the file has 1 nodes"),
        ((0, "scale"), np.ones((3, 3)), (0, 1), "2 linear keys, but 3 values"),
        ((0, "scale"), np.ones((2, 4)), (0, 1), r"must have shape \(2, 3\)"),
        ((0, "scale"), np.ones((2, 3)), (1, 0), "never go back"),
        ((0, "scale"), np.full((2, 3), np.nan), (0, 1), "NaN"),
    ],
)
def test_a_faulty_channel_is_left_out_and_named(file, target, values, times, cause):
    file.add("nodes", mesh=file.mesh())
    animate(file, target, values, times)
    animate(file, (0, "translation"), [(0, 0, 0), (2, 0, 0)])
    with pytest.warns(rd.RendererWarning, match=f"animation 0 plays without its channel for /nodes/.*{cause}"):
        assert_array_equal(file.load().at(1).nodes[0].matrix, rd.translation(1, 0, 0))


def test_variants_replace_the_materials_that_they_name(file):
    file.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "a"}, {"name": "b"}, {"name": "a"}]}}
    plain = file.add("materials", name="plain")
    mapped = file.add("materials", name="mapped", emissiveTexture={"index": file.texture(), "texCoord": 1})
    mapping = {"KHR_materials_variants": {"mappings": [{"material": mapped, "variants": [0, 2]}]}}
    varied = file.primitive(material=plain, extensions=mapping, TEXCOORD_0=UVS, TEXCOORD_1=UVS)
    file.add("nodes", mesh=file.mesh(file.primitive(material=plain), varied))
    scene = file.load()
    other = scene.at(None)
    assert (scene.variants, scene.variant) == (("a", "b", "a (2)"), None)
    assert scene.nodes[0].mesh.attribute("uv1") is not None
    for name, second in [("a", "mapped"), ("b", "plain"), ("a (2)", "mapped"), (None, "plain"), ("a", "mapped")]:
        scene.variant = name
        assert [material.name for material in scene.nodes[0].materials] == ["plain", second]
    assert other.nodes[0].materials[1].name == "plain"
    with pytest.raises(rd.InputError, match="variant must be one of None, 'a', 'b'"):
        scene.variant = "c"
