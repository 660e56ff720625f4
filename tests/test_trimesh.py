import io

import numpy as np
import pytest
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import MultiMaterial, PBRMaterial, SimpleMaterial

from renderer.errors import InputError
from renderer.maths.transforms import rotation, translation
from renderer.scene.geometry import Lines, Points
from renderer.scene.graph import Scene

IMAGE = Image.fromarray(np.uint8([[(255, 0, 0)], [(0, 0, 255)]]))
COLORS = np.uint8([(255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (9, 9, 9, 128)])
UVS = [(0, 0), (1, 0), (0, 0.75), (1, 1)]


def tetrahedron(**options):
    """It has as many faces as vertices, so the length of an array cannot say which it belongs to."""
    return trimesh.Trimesh(np.eye(4, 3), [(0, 1, 2), (0, 3, 1), (1, 3, 2), (2, 3, 0)], process=False, **options)


def converted(source):
    return Scene().add(source).mesh


def test_a_plain_mesh():
    source = tetrahedron()
    mesh = converted(source)
    np.testing.assert_array_equal(mesh.positions, source.vertices)
    np.testing.assert_array_equal(mesh.faces, source.faces)
    assert (mesh.normals, mesh.colors, mesh.uvs) == (None, None, None)


def test_vertex_and_face_colours():
    np.testing.assert_array_equal(converted(tetrahedron(vertex_colors=COLORS)).colors, COLORS)
    by_face = converted(tetrahedron(face_colors=COLORS)).colors
    np.testing.assert_array_equal(by_face.values[by_face.indices], COLORS[:, None].repeat(3, axis=1))


def test_only_given_normals_are_kept():
    source, up = tetrahedron(), np.tile((0.0, 1.0, 0.0), (4, 1))
    assert len(source.vertex_normals) == 4
    assert converted(source).normals is None
    source.vertex_normals = up
    np.testing.assert_array_equal(converted(source).normals, up)
    np.testing.assert_array_equal(converted(tetrahedron(vertex_normals=up)).normals, up)


def test_a_simple_texture_is_upright_and_not_dimmed():
    mesh = converted(tetrahedron(visual=TextureVisuals(UVS, image=IMAGE)))
    np.testing.assert_array_equal(mesh.uvs, [(0, 1), (1, 1), (0, 0.25), (1, 0)])
    assert mesh.material.base_color == (1, 1, 1, 1)
    assert mesh.material.base_color_texture.pixels[0, 0].tolist() == [255, 0, 0, 255]


def test_a_pbr_material_means_what_it_means_in_gltf():
    source = PBRMaterial(
        baseColorFactor=np.uint8([55, 255, 0, 51]),
        roughnessFactor=0.0,
        emissiveFactor=(1.0, 0.0, 0.0),
        baseColorTexture=IMAGE,
        normalTexture=IMAGE,
        alphaMode="BLEND",
    )
    material = converted(tetrahedron(visual=TextureVisuals(UVS, source))).material
    assert material.base_color == pytest.approx((128 / 255, 1, 0, 1), abs=1e-3)
    assert (material.opacity, material.metallic, material.roughness) == (0.2, 1, 0)
    assert (material.alpha_mode, material.double_sided) == ("blend", False)
    assert material.emissive == pytest.approx((1, 0, 0, 1))
    assert material.normal_texture.pixels is material.base_color_texture.pixels


def test_materials_by_face():
    materials = MultiMaterial([SimpleMaterial(diffuse=color) for color in COLORS[:2]])
    parts = converted(tetrahedron(visual=TextureVisuals(UVS, materials, face_materials=[1, 1, 0, 1]))).parts
    assert [(start, stop, material.base_color[0]) for start, stop, material in parts] == [
        (0, 2, 0),
        (2, 3, 1),
        (3, 4, 0),
    ]
    assert parts[0].material is parts[2].material


def test_point_clouds():
    points = converted(trimesh.PointCloud(np.eye(4, 3), COLORS))
    assert isinstance(points, Points)
    np.testing.assert_array_equal(points.colors, COLORS)
    assert converted(trimesh.PointCloud(np.eye(3))).colors is None


@pytest.mark.parametrize("dimensions", [2, 3])
def test_paths(dimensions):
    vertices = np.array([(0, 0, 0), (1, 0, 0), (1, 2, 0), (5, 5, 0), (6, 5, 0)], float)
    entities = [
        trimesh.path.entities.Line([0, 1, 2], color=COLORS[0]),
        trimesh.path.entities.Line([3, 4], color=COLORS[1]),
    ]
    kind = trimesh.path.Path3D if dimensions == 3 else trimesh.path.Path2D
    lines = converted(kind(entities, vertices[:, :dimensions], process=False))
    assert isinstance(lines, Lines)
    np.testing.assert_array_equal(lines.positions[lines.segments], vertices[[(0, 1), (1, 2), (3, 4)],])
    np.testing.assert_array_equal(lines.colors[lines.segments[:, 0]], COLORS[[0, 0, 1]])


@pytest.mark.parametrize("through_glb", [False, True])
def test_a_scene_keeps_its_graph_names_and_sharing(through_glb):
    source = trimesh.Scene()
    source.add_geometry(tetrahedron(), "arm", "part", transform=rotation("z", 90))
    source.graph.update("hand", "arm", matrix=translation(2, 0, 0), geometry="part")
    if through_glb:
        source = trimesh.load(io.BytesIO(source.export(file_type="glb")), "glb")
    scene = Scene()
    scene.add(source)
    arm, hand = scene.node("arm"), scene.node("hand")
    assert (hand.parent, hand.mesh.name) == (arm, "part")
    assert hand.mesh is arm.mesh
    np.testing.assert_allclose(hand.world_matrix[:3, 3], (0, 2, 0), atol=1e-12)
    np.testing.assert_allclose(scene.bounds, source.bounds, atol=1e-12)


def test_empty_objects():
    assert converted(trimesh.Scene()) is None
    assert converted(trimesh.Trimesh()).element_count == 0
    assert converted(trimesh.path.Path3D()).element_count == 0


def test_other_objects_are_refused_by_name():
    with pytest.raises(InputError, match="SimpleMaterial"):
        converted(SimpleMaterial())
