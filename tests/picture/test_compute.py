"""Compute shaders that write the buffers which are drawn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture.checks import assert_alike
from tests.picture.props import DATA, SIZE, looking, scene_of, soup, unlit

CAMERA, _ = looking((1, 2, 5))
DRIFT = "uniform float dt; void main() { positions[vertex_index] += velocity[vertex_index] * dt; }"


@pytest.fixture(scope="module")
def any_gpu():
    with rd.Renderer() as renderer:
        yield renderer


def has_compute(gpu):
    return gpu.description.partition("OpenGL ")[2] >= "4.3"


@pytest.fixture
def gpu(any_gpu):
    if not has_compute(any_gpu):
        pytest.skip("compute shaders need OpenGL 4.3")
    return any_gpu


def test_an_older_opengl_gets_a_clear_error(any_gpu):
    if has_compute(any_gpu):
        pytest.skip("this OpenGL has compute shaders")
    with pytest.raises(rd.DeviceError, match=r"need OpenGL 4\.3"):
        any_gpu.compute(rd.Shader(compute="void main() {}"), rd.box())


def test_particles_move_into_view_with_no_upload(gpu):
    ends = np.random.default_rng(0).uniform(-1, 1, (150, 3))
    points = rd.Points(np.add(ends, (900, 0, 0)), material=unlit()).with_attributes(
        velocity=np.tile((-900, 0, 0), (150, 1))
    )
    scene, step = scene_of(points), rd.Shader(compute=DRIFT, uniforms={"dt": 0.25})
    gpu.compute(step, points, steps=3)
    with pytest.warns(rd.RendererWarning, match="empty"):
        gpu.render(scene, CAMERA, size=SIZE)
    uploaded = gpu.counters.uploaded_bytes
    gpu.compute(step, points)
    frame = gpu.render(scene, CAMERA, size=SIZE, outputs=("face", "depth"))
    assert gpu.counters.uploaded_bytes == uploaded
    moved = gpu.read_back(points)
    assert_allclose(moved, ends, atol=1e-4)
    assert_array_equal(points.positions, np.add(ends, (900, 0, 0)))
    expected = gpu.render(rd.Points(moved), CAMERA, size=SIZE, outputs=("face", "depth"))
    assert_array_equal(frame.face, expected.face)
    points.update(positions=ends / 2)
    assert_allclose(gpu.read_back(points), ends / 2, atol=1e-6)


def test_a_computed_mesh_is_lit_and_labelled_as_it_now_is(gpu):
    mesh = soup(np.random.default_rng(3), colors="red")
    source = "void main() { int i = vertex_index; positions[i] = positions[i].yzx; colors[i] = vec4(0, 1, 0, 1); }"
    gpu.compute(rd.Shader(compute=source), mesh)
    turned = rd.Mesh(mesh.positions[:, [1, 2, 0]], mesh.faces, colors="lime")
    actual, expected = (
        gpu.render(each, CAMERA, size=SIZE, outputs=("color", *DATA, "barycentric"), samples=1).outputs
        for each in (mesh, turned)
    )
    assert_allclose(actual.pop("barycentric"), expected.pop("barycentric"), atol=1e-3)
    assert_alike(actual, expected)


def test_own_groups_faces_and_buffers(gpu):
    source = """layout(local_size_x = 8) in;
    layout(std430) buffer Uses { int uses[]; };
    void main() { if (vertex_index >= vertex_count) return;
        for (int i = vertex_index; i < face_corners.length(); i += vertex_count)
            atomicAdd(uses[face_corners[i]], 1); }"""
    ball = rd.sphere(1, 6)
    shader = rd.Shader(compute=source, uniforms={"Uses": np.zeros(len(ball.positions), int)})
    gpu.compute(shader, ball, steps=2)
    assert_array_equal(
        gpu.read_back(shader, "Uses"), 2 * np.bincount(ball.faces.ravel(), minlength=len(ball.positions))
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("void main() { colors[0] = vec4(1); }", "uses colors, and Points.* has none"),
        ("void main() {\n positions[0] = velocty[0]; }", r"<compute>:2: error.*velocty"),
    ],
)
def test_mistakes_are_named(gpu, source, message):
    with pytest.raises(rd.ShaderError, match=message):
        gpu.compute(rd.Shader(compute=source), rd.Points(np.eye(3)))


def test_a_full_mask_is_found_where_the_mesh_has_moved_to(gpu):
    scene = scene_of(rd.box(), moved := rd.box(0.3))
    scene.nodes[1].matrix = rd.translation(30, 0, 0)
    gpu.compute(rd.Shader(compute="void main() { positions[vertex_index].x -= 30.0; }"), moved)
    label = rd.render_labels(scene, CAMERA, size=SIZE, renderer=gpu)[2]
    assert label.visible_fraction == 0 < label.full_mask.sum()


def test_a_local_size_may_be_a_macro(gpu):
    code = """#define SIDE 8
    layout(local_size_x = SIDE, local_size_y = 2) in;
    void main() { if (vertex_index < vertex_count) positions[vertex_index] += 1.0; }"""
    gpu.compute(rd.Shader(compute=code), points := rd.Points(np.zeros((50, 3))))
    assert_array_equal(gpu.read_back(points), np.ones((50, 3)))
