"""Agreement with the real OpenCV."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture import reference
from tests.picture.checks import DEPTH_SHARE
from tests.picture.props import HEIGHT, QUAD, SIZE, WIDTH, scene_of, unlit

K = np.array([[52.0, 0, 19.3], [0, 47.0, 16.8], [0, 0, 1]])
POSE = np.column_stack([cv2.Rodrigues(np.array([0.3, -0.5, 0.2]))[0], (0.2, -0.1, 4)])


def projected(points, intrinsics, camera_from_world):
    turn = cv2.Rodrigues(camera_from_world[:3, :3].copy())[0]
    return cv2.projectPoints(points, turn, camera_from_world[:3, 3].copy(), intrinsics, None)[0][:, 0]


def unprojected(pixels, depth):
    rays = np.column_stack([pixels, np.ones(len(pixels))]) @ np.linalg.inv(K).T
    return (rays * depth - POSE[:, 3]) @ POSE[:, :3]


def test_specks_a_tenth_of_a_pixel_wide_land_where_opencv_projects_them(samples):
    pixels = np.array([[0, 0], [WIDTH - 1, 0], [3, HEIGHT - 1], [WIDTH - 1, HEIGHT - 1], [17, 9], [30, 21]])
    scene, expected = scene_of(), np.zeros((2, HEIGHT, WIDTH))
    for number, pixel in enumerate(pixels, 1):
        corners = unprojected(pixel + 0.05 * np.array([[-1, -1], [2, -1], [-1, 2]]), 2 + number)
        assert_allclose(projected(corners, K, POSE).mean(axis=0), pixel, atol=1e-9)
        scene.add(rd.Mesh(corners, [[0, 1, 2]]))
        expected[:, pixel[1], pixel[0]] = number, 2 + number
    frame = rd.render(scene, rd.Camera.from_opencv(K, POSE, SIZE), samples=samples, outputs=("instance", "depth"))
    assert_array_equal(frame.instance, expected[0])
    assert_allclose(frame.depth, expected[1], rtol=DEPTH_SHARE)


def test_colour_has_no_offset_either(samples):
    corners = unprojected(np.array([[4.5, 2.5], [4.5, 11.5], [30.5, 11.5], [30.5, 2.5]]), 3)
    frame = rd.render(rd.Mesh(corners, QUAD, material=unlit()), rd.Camera.from_opencv(K, POSE, SIZE), samples=samples)
    expected = np.zeros((HEIGHT, WIDTH))
    expected[3:12, 5:31] = 255
    assert_array_equal(frame.color[..., 3], expected)


@pytest.mark.parametrize(
    "camera",
    [
        rd.Camera.look_at((2, 1, 4), (0.1, 0, 0), (0.3, 1, 0), yfov=35),
        rd.Camera.from_matrices(reference.look_at((2, 1, 4), (0, 0, 0)), reference.frustum(-0.6, 0.4, -0.3, 0.4, 1, 9)),
        rd.Camera.from_opencv(K, POSE, SIZE),
    ],
    ids=["look_at", "from_matrices", "from_opencv"],
)
def test_to_opencv_says_where_a_camera_draws_things(camera):
    corners = np.array([[-1.1, -0.7, 0.3], [1.2, -0.4, -0.5], [0.1, 0.9, 0.6]])
    outline = projected(corners, *camera.to_opencv(SIZE)).astype(np.float32)
    inset = np.array([[cv2.pointPolygonTest(outline, (x, y), True) for x in range(WIDTH)] for y in range(HEIGHT)])
    frame = rd.render(rd.Mesh(corners, [[0, 1, 2]]), camera, size=SIZE, outputs=("instance",))
    sure = np.abs(inset) > reference.EDGE_PIXELS
    assert (inset > 0).sum() > 100
    assert_array_equal(frame.instance[sure], inset[sure] > 0)


def test_to_opencv_gives_back_what_from_opencv_took():
    skewed = K.copy()
    skewed[0, 1] = 3.5
    intrinsics, camera_from_world = rd.Camera.from_opencv(skewed, POSE, SIZE).to_opencv()
    assert_allclose(intrinsics, skewed, atol=1e-9)
    assert_allclose(camera_from_world, np.vstack([POSE, (0, 0, 0, 1)]), atol=1e-12)
