"""Each layout is read as its own ecosystem would, and what it says must line up with the model's file."""

import cv2
import numpy as np
import pytest
import trimesh
from pycocotools.coco import COCO

import renderer as rd
from renderer.batch.layouts.bop_models import diameter
from tests.batch.models import SIZE, read_json, write_model
from tests.image_files import pixels_of

# It calls numpy in a way that numpy 2 frowns on.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation:DeprecationWarning")


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "in/m.glb")


def batch(model, **options):
    result = rd.render_batch(model, model.parents[1] / "out", **{"size": SIZE} | options)
    assert not result.failed
    return result.outcomes[0].folder


def moved(matrix, points):
    return trimesh.transform_points(points, np.array(matrix))


def gap_to_surface(points, model):
    """The models are boxes, so each point must be on a face of one."""
    boxes = [mesh.bounds for mesh in trimesh.load(model).geometry.values()]
    gaps = [np.abs(np.maximum(low - points, points - high).max(axis=1)) for low, high in boxes]
    assert len(points) > 50
    return np.min(gaps, axis=0).max()


def test_saved_cameras_line_depth_up_with_the_original_file(model):
    lens = rd.Camera.look_at((1, 1, 2)).to_opencv(SIZE)
    cameras = [
        rd.Camera.from_opencv(*lens, SIZE, (-0.2, 0.05, 0.01, 0)),
        rd.Camera.from_opencv(*lens, SIZE, (0.1, 0, 0, 0), "fisheye"),
        rd.Camera.orthographic((2, 1, -1), height=1.5),
    ]
    home = batch(model, cameras=cameras, normalize=True, outputs="depth")
    saved = rd.load_cameras(home / "cameras.json")
    assert [camera.distortion for camera in saved.cameras] == [camera.distortion for camera in cameras]
    for view, camera in enumerate(saved.cameras):
        with np.load(home / f"{view:03}.npz") as data:
            points = rd.Frame(dict(data), camera).points()
        assert np.abs(points).max() < 0.51
        assert gap_to_surface(moved(np.linalg.inv(saved.world_from_file), points), model) < 0.01


def test_nerf_rays_meet_the_model(model):
    home = batch(model, layout="nerf", views=3, cameras="sphere", normalize=True, outputs=("color", "depth"))
    meta = read_json(home / "transforms.json")
    assert (meta["w"], meta["h"], meta["cx"], meta["cy"]) == pytest.approx((47, 33, 23.5, 16.5))
    assert meta["fl_x"] == pytest.approx(47 / 2 / np.tan(meta["camera_angle_x"] / 2))
    assert meta["integer_depth_scale"] == 0.001
    for frame in meta["frames"]:
        assert pixels_of(home / frame["file_path"]).shape == (33, 47, 4)
        depth = cv2.imread(str(home / frame["depth_file_path"]), cv2.IMREAD_ANYDEPTH) / 1000
        rows, columns = np.nonzero(depth)
        x, y = (columns + 0.5 - meta["cx"]) / meta["fl_x"], -(rows + 0.5 - meta["cy"]) / meta["fl_y"]
        seen = np.column_stack([x, y, -np.ones_like(x)]) * depth[rows, columns, None]
        points = moved(np.linalg.inv(meta["world_from_file"]) @ frame["transform_matrix"], seen)
        assert gap_to_surface(points, model) < 0.005


@pytest.mark.parametrize("labels", [False, True])
def test_pycocotools_reads_the_masks_that_were_drawn(model, labels):
    batch(model, layout="coco", views=4, labels=labels)
    out, scene = model.parents[1] / "out", rd.load(model)
    coco = COCO(out / "annotations.json")
    assert [category["name"] for category in coco.cats.values()] == ["m.glb"]
    frames = rd.render_views(scene, rd.Camera.orbit(scene, 4), size=SIZE, outputs="instance")
    for image, frame in zip(coco.imgs.values(), frames, strict=True):
        assert pixels_of(out / "images" / image["file_name"]).shape == (image["height"], image["width"], 3)
        annotations = coco.imgToAnns[image["id"]]
        assert len(annotations) == (len(frame.masks()) if labels else 1)
        for annotation in annotations:
            mask = coco.annToMask(annotation)
            assert np.array_equal(mask, frame.instance == annotation["node_id"] if labels else frame.instance != 0)
            assert annotation["area"] == mask.sum()
            assert tuple(annotation["bbox"]) == cv2.boundingRect(np.ascontiguousarray(mask))
    assert any(each.get("visible_fraction", 1) < 0.9 for each in coco.anns.values()) == labels


def test_bop_poses_put_the_object_where_the_depth_and_the_masks_are(model):
    home = batch(model, layout="bop", views=3, distance=4.5, millimeters=10)
    out = home.parents[1]
    assert home == out / "train/000001"
    info, mesh = read_json(out / "models/models_info.json")["1"], trimesh.load(out / "models/obj_000001.ply")
    assert [info[f"size_{axis}"] for axis in "xyz"] == pytest.approx([17, 30, 20])
    assert np.allclose(mesh.bounds, [[-8.5, -15, -10], [8.5, 15, 10]], atol=1e-4)
    assert info["diameter"] == pytest.approx(np.linalg.norm([10, 20, 30]))
    assert mesh.volume > 0
    assert read_json(out / "camera.json").keys() == {"fx", "fy", "cx", "cy", "width", "height"}
    for view in range(3):
        camera = read_json(home / "scene_camera.json")[str(view)]
        (pose,), (seen,) = (read_json(home / f"scene_{name}.json")[str(view)] for name in ("gt", "gt_info"))
        intrinsics, turn = np.reshape(camera["cam_K"], (3, 3)), np.reshape(pose["cam_R_m2c"], (3, 3))
        assert np.allclose(turn @ turn.T, np.eye(3))
        depth = cv2.imread(str(home / f"depth/{view:06}.png"), cv2.IMREAD_ANYDEPTH) * camera["depth_scale"]
        rows, columns = np.nonzero(depth)
        rays = np.column_stack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(intrinsics).T
        on_object = (rays * depth[rows, columns, None] - pose["cam_t_m2c"]) @ turn
        assert gap_to_surface(moved(np.linalg.inv(info["model_from_file"]), on_object), model) < 0.005

        mask = pixels_of(home / f"mask_visib/{view:06}_000000.png")
        assert np.array_equal(mask, 255 * (depth > 0))
        assert (seen["px_count_visib"], tuple(seen["bbox_visib"])) == (len(rows), cv2.boundingRect(mask))
        corners = cv2.projectPoints(
            mesh.vertices, cv2.Rodrigues(turn)[0], np.array(pose["cam_t_m2c"]), intrinsics, None
        )
        lowest, highest = corners[0][:, 0].min(axis=0), corners[0][:, 0].max(axis=0)
        assert np.allclose(seen["bbox_obj"], [*lowest, *(highest - lowest)], atol=3)
        assert seen["visib_fract"] == seen["px_count_visib"] / seen["px_count_all"] < 1


def test_the_diameter_of_a_dense_round_model_is_nearly_exact():
    directions = np.random.default_rng(0).normal(size=(20_000, 3))
    points = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    assert 2 * 0.997 < diameter(points) <= 2
