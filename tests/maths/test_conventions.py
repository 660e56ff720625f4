import numpy as np
import pytest
from numpy.testing import assert_allclose

import renderer as rd

CONVENTIONS = "opengl", "opencv", "direct3d", "unity"
SIZE = 64, 40
K = np.array([[70, 0.5, 30], [0, 66, 21], [0, 0, 1]])
CAMERA = rd.Camera.from_opencv(K, rd.translation((0.1, 0.2, 5)) @ rd.rotation((1, 2, 3), 40), SIZE)
POINT = np.array([0.3, -0.2, 0.4, 1])


def test_direct3d_sees_the_same_pixel_with_depth_from_0_to_1():
    pose = rd.convert_pose(CAMERA.world_from_view, "opengl", "direct3d")
    lens = rd.convert_projection(K, "opencv", "direct3d", size=SIZE, near=2, far=10)
    seen = np.linalg.inv(pose) @ (POINT * (1, 1, -1, 1))
    x, y, z = (lens @ seen)[:3] / seen[2]
    assert_allclose([(1 + x) * 32 - 0.5, (1 - y) * 20 - 0.5], CAMERA.project(POINT[:3])[0])
    assert z == pytest.approx(10 / 8 * (1 - 2 / seen[2]))


def test_opencv_poses_and_intrinsics_are_the_cameras():
    assert_allclose(np.linalg.inv(rd.convert_pose(CAMERA.world_from_view, "opengl", "opencv")), CAMERA.to_opencv()[1])
    assert_allclose(rd.convert_projection(CAMERA.clip_from_view(), "opengl", "opencv", size=SIZE), K, atol=1e-12)


def test_unitys_default_camera_looks_at_the_origin_from_the_front():
    pose = rd.convert_pose(rd.translation((0, 1, -10)), "unity", "opengl")
    assert_allclose(pose, rd.Camera.look_at((0, 1, 10), (0, 1, 0)).world_from_view)
    assert_allclose(rd.convert_projection(CAMERA.clip_from_view(), "unity", "opengl"), CAMERA.clip_from_view())


def test_a_nodes_pose_changes_only_with_the_worlds_hand():
    turn = rd.translation((1, 2, 3)) @ rd.rotation("y", 30)
    assert_allclose(rd.convert_pose(turn, "opengl", "opencv", camera=False), turn)
    assert_allclose(
        rd.convert_pose(turn, "opengl", "unity", camera=False), rd.translation((1, 2, -3)) @ rd.rotation("y", -30)
    )


@pytest.mark.parametrize("other", CONVENTIONS)
def test_there_and_back(other):
    poses, lens = np.array([CAMERA.world_from_view] * 2), CAMERA.clip_from_view(near=2, far=10)
    assert_allclose(rd.convert_pose(rd.convert_pose(poses, "unity", other), other, "unity"), poses)
    there = rd.convert_projection(lens, "opengl", other, size=SIZE)
    assert_allclose(rd.convert_projection(there, other, "opengl", size=SIZE, near=2, far=10), lens, atol=1e-12)


def test_what_is_missing_is_named():
    with pytest.raises(rd.InputError, match="size="):
        rd.convert_projection(K, "opencv", "opengl")
    with pytest.raises(rd.InputError, match="near"):
        rd.convert_projection(K, "opencv", "opengl", size=SIZE)
    with pytest.raises(rd.InputError, match="source must be one of"):
        rd.convert_pose(np.eye(4), "blender", "opengl")
