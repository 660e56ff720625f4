"""Volumes and point clouds in the window."""

import numpy as np
import pytest

import renderer as rd
from renderer.cli import main
from renderer.viewer.saving import save_view
from renderer.viewer.session import Session
from renderer.viewer.thinning import MOST_POINTS, Thinner
from tests.image_files import pixels_of
from tests.viewer.scenes import count, flat, project, triangle_obj

TALL = {"size": (721, 760), "panel": True}
CAMERA = rd.Camera.look_at((8, 12, 150), (8, 12, 0), yfov=20)
RAMP = np.indices((17, 25, 21))[2] * np.float32(5)
"""From 0 at the back to 100 at the front."""


def place(user, track, x, y):
    left, top, right, bottom = user.widgets[track][0]
    return round(left + 6 + x * (right - left - 12)), round(bottom - 6 - y * (bottom - top - 12))


def at(user, point):
    return project(user.viewer.camera, user.session.size, point)


def test_control_points_are_added_dragged_and_removed(open_viewer):
    volume = rd.Volume(RAMP, transfer=rd.TransferFunction(["red", "red"], (0, 0), (0, 100)))
    user = open_viewer(volume, CAMERA, **TALL)
    before = user.sees()[380, 210].astype(int)
    user.click(place(user, "##opacities", 0.5, 0.5))
    assert np.array(volume.transfer.opacities) == pytest.approx(np.array([(0, 0), (0.5, 0.25), (1, 0)]), abs=0.01)
    assert user.sees()[380, 210, 0] > before[0] + 50
    user.drag(place(user, "##opacities", 0.5, 0.5), place(user, "##opacities", 0.8, 1.2))
    assert volume.transfer.opacities[1] == pytest.approx((0.8, 1), abs=0.01)
    assert user.reads("100")  # The colour bar's top.
    user.do("mousemove", *place(user, "##opacities", 0.8, 1), "click", 3)
    assert np.array_equal(user.sees()[380, 210], before)

    user.drag(place(user, "##colours", 0.3, 0.5), place(user, "##colours", 0.6, 0.5))
    assert [stop for stop, _ in volume.transfer.colors] == pytest.approx([0, 0.6, 1], abs=0.01)
    user.use("##Window from", share=0.5).choose("Colour map", 0)
    assert volume.transfer.window == pytest.approx((50, 100), abs=1)
    assert isinstance(volume.transfer.colors, str)
    assert user.choose("Preset", 2).viewer.scene.nodes[0].volume.transfer.window == (150, 1500)


def test_the_iso_level_moves_the_surface_that_is_picked(open_viewer):
    user = open_viewer(rd.Volume(100 - RAMP), CAMERA, **TALL).choose("Mode", 3).use("##Iso level", share=0.25)
    level, picked = user.viewer.scene.nodes[0].volume.level, user.click(at(user, (8, 12, 0))).session.picked
    assert level == pytest.approx(25, abs=3)
    assert picked.position == pytest.approx((8, 12, 20 - level / 5), abs=0.2)
    assert user.reads("8,925 voxels")


@pytest.mark.parametrize("kind", ["composite", "maximum", "sparse"])
def test_a_click_finds_what_is_seen_in_a_cloud(open_viewer, kind):
    values = np.zeros((9, 13, 11), np.uint8)
    values[3, 7, 2], values[3, 7, 8] = 200, 250
    look = {"spacing": (2, 2, 2), "transfer": rd.TransferFunction("gray", (0, 1, 1), (0, 250))}
    where = np.argwhere(values)
    volume = rd.SparseVolume(where, (200, 250), **look) if kind == "sparse" else rd.Volume(values, mode=kind, **look)
    scene = rd.Scene()
    node, wall = scene.add(volume, rd.translation(2, -2, 0)), scene.add(rd.box(), np.diag((90, 90, 1, 1)))
    user = open_viewer(scene, CAMERA)
    assert user.click(at(user, (8, 12, 0))).session.picked[::4] == (node, ((3, 7, 8), 250))
    assert user.click(at(user, (14, 4, 0))).viewer.selection == wall
    user.viewer.change(clip_planes=[(0, 0, -1, 10)])
    assert user.settle().click(at(user, (8, 12, 0))).session.picked.voxel == ((3, 7, 2), 200)
    assert user.press("f").session.navigator.orbit.pivot[:2] == pytest.approx(
        np.add(volume.bounds.mean(0)[:2], (2, -2)), abs=4
    )


def test_a_slice_is_dragged_saved_and_kept_when_the_file_changes(open_viewer, folder):
    np.save("ramp.npy", RAMP)
    user = open_viewer("ramp.npy", rd.Camera.look_at((70, 30, 90), (8, 12, 10), yfov=30), **TALL)
    user.press("l").use("##Show the volume").use("##Shaded")
    (cut,) = user.session.volumes.slices
    assert cut.node.mesh.positions[:, 2].tolist() == [10] * 4
    user.drag(at(user, cut.handle.point), at(user, np.add(cut.handle.point, (0, 0, 6))))
    assert cut.node.mesh.positions[:, 2] == pytest.approx(16, abs=0.3)
    grey = cut.color_map(5 * cut.plane.offset).astype(int)
    assert user.sees()[tuple(at(user, (8, 12, 16)).astype(int)[::-1])] == pytest.approx(grey, abs=1)

    user.use("##Show the volume").use("##Window to", share=0.6).use("Face the view").use("Colour")
    picture, view = pixels_of(user.viewer.screenshot()), user.viewer.save_view()
    assert main(["render", "--view", str(view), "-o", "again.png"]) == 0
    assert np.array_equal(pixels_of("again.png"), picture)
    assert np.array_equal(pixels_of(user.press("r").viewer.screenshot()), picture)
    assert np.array_equal(pixels_of(user.use("Remove").drop(view).viewer.screenshot()), picture)
    assert len(user.viewer.scene.nodes) == 2


def test_applying_a_view_to_its_own_scene_adds_no_second_slice(folder):
    scene, session = rd.Scene(), Session()
    scene.add(rd.Volume(RAMP))
    session.show(scene, None)
    session.volumes.add_slice(0)
    assert len(rd.load_view(save_view(session)).apply(scene).nodes) == 2
    session.tidy()


def test_a_moving_picture_has_a_share_of_a_large_cloud_which_is_uploaded_once():
    scene, thinner = rd.Scene(), Thinner(is_software=True)
    points = np.random.default_rng(0).uniform(0, 20, (2 * MOST_POINTS[True], 3))
    node = scene.add(rd.Points(points, np.where(points[:, :1] < 8, (1.0, 0, 0), (0, 0, 1.0))), id=9)
    with rd.Renderer() as renderer:

        def drawn(scene):
            return renderer.render(scene, CAMERA, size=(41, 31), samples=1, outputs=("color", "instance"))

        assert thinner.thinned(scene).node(9).mesh.element_count == MOST_POINTS[True]
        drawn(scene), drawn(thinner.thinned(scene))
        node.matrix, uploaded = rd.translation(3, 0, 0), renderer.counters.uploaded_bytes
        whole, thinned = drawn(scene), drawn(thinner.thinned(scene))
        assert renderer.counters.uploaded_bytes - uploaded < points.nbytes / 100
    assert (whole.color == thinned.color).all(axis=-1).mean() > 0.95
    assert thinned.instance.max() == 9
    assert len(node.mesh.positions) == len(points)


def test_a_point_of_a_cloud_is_picked_by_its_number(open_viewer):
    points = np.random.default_rng(0).uniform(0, 20, (50_000, 3))
    points[31_337] = 8, 12, 40
    user = open_viewer(rd.Points(points, size=4, material=flat("red")), CAMERA, **TALL)
    assert count(user.sees(), (255, 0, 0)) > 1000
    assert user.click(at(user, points[31_337])).session.picked.face == 31_337
    assert user.reads("50,000 points")


def test_a_scan_stands_as_its_file_says_until_the_user_chooses(open_viewer, folder):
    header = "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nencoding: raw\nspace: left-posterior-superior\n"
    (folder / "a.nrrd").write_bytes(f"{header}space directions: (1,0,0) (0,1,0) (0,0,1)\n\n".encode() + bytes(8))
    (folder / "b.obj").write_text(triangle_obj(1))
    user = open_viewer("a.nrrd", size=(400, 200), panel=True)
    ups = [user.viewer.scene.up.argmax()] + [user.press("Right").viewer.scene.up.argmax() for _ in range(2)]
    assert ups == [2, 1, 2]
    assert user.press("u").press("r").viewer.scene.up.argmax() == 1
