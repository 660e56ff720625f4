"""The benchmark's scenes, checks and arithmetic. Nothing here needs a peer or reads a clock."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

import renderer as rd
from tools.benchmark import fields, motion, report, silhouettes
from tools.benchmark.engines.with_ours import Ours
from tools.benchmark.jobs import JOBS, Job
from tools.benchmark.results import Failure, Measurement, Result, median_of_rounds
from tools.benchmark.scene_files import glb_bytes, write_model
from tools.benchmark.scenes import MAKERS, Model, make_model
from tools.benchmark.shapes import Array, Surface, boulder, round_table, small_part, tapered_arm
from tools.benchmark.worker import CHECKED_FRAME


@cache
def model(file_name: str) -> Model:
    return make_model(file_name, seed=0)


def timed(frame_ms: float, overlap: float = 1.0) -> Measurement:
    return Measurement(frame_ms, first_frame_s=1.0, peak_memory_mb=100.0, overlap=overlap)


def picture_of_box(left: int, background: tuple[int, ...], surface: tuple[int, ...]) -> Array:
    color = np.full((7, 31, len(background)), background, np.uint8)
    color[1:5, left : left + 10] = surface
    return color


def assert_closed_and_wound_outwards(surface: Surface) -> None:
    edges = np.stack([surface.faces, np.roll(surface.faces, -1, axis=1)], axis=-1).reshape(-1, 2)
    assert sorted(edges.tolist()) == sorted(edges[:, ::-1].tolist())
    assert np.linalg.det(surface.positions[surface.faces]).sum() > 0
    np.testing.assert_allclose(np.linalg.norm(surface.normals, axis=1), 1, rtol=1e-5)


def test_every_scene_belongs_to_a_job() -> None:
    assert {job.file_name for job in JOBS.values()} == {*MAKERS, *fields.FIELDS}


@pytest.mark.parametrize(
    ("file_name", "nodes", "meshes", "triangles"),
    [
        ("textured.glb", 1, 1, 70_000),
        ("deform.glb", 1, 1, 14_000),
        ("scan.ply", 1, 1, 2_000_000),
        ("moving.glb", 1000, 20, 110_000),
        ("parts.glb", 2000, 2000, 390_000),
        ("crowd.glb", 5000, 20, 420_000),
        ("skinned.glb", 1, 1, 30_000),
        ("shadowed.glb", 62, 12, 53_000),
    ],
)
def test_scenes_have_the_stated_sizes(file_name: str, nodes: int, meshes: int, triangles: int) -> None:
    made = model(file_name)
    assert (len(made.matrices), len(set(made.piece_of_node))) == (nodes, meshes)
    assert made.triangle_count == pytest.approx(triangles, rel=0.05)


def test_the_seed_alone_decides_a_scene() -> None:
    first, again, other = (glb_bytes(make_model("moving.glb", seed)) for seed in (3, 3, 4))
    assert first == again != other


def test_shapes_are_closed_and_wound_outwards() -> None:
    rng = np.random.default_rng(0)
    parts = [small_part(rng, count) for count in range(80, 310, 10)]
    for surface in (boulder(rng, cells=5, octaves=3), round_table(9), tapered_arm(4, 7), *parts):
        assert_closed_and_wound_outwards(surface)


@pytest.mark.parametrize(("file_name", "suffix"), [("moving.glb", ".glb"), ("deform.glb", ".ply")])
def test_files_load_as_they_were_made(file_name: str, suffix: str, tmp_path: Path) -> None:
    made, path = model(file_name), tmp_path / f"scene{suffix}"
    write_model(made, path)
    nodes = [node for node in rd.load(path).nodes if node.mesh is not None]
    np.testing.assert_allclose([node.matrix for node in nodes], made.matrices)
    last = made.pieces[made.piece_of_node[-1]].surface
    assert isinstance(nodes[-1].mesh, rd.Mesh)
    np.testing.assert_array_equal(nodes[-1].mesh.positions[nodes[-1].mesh.faces], last.positions[last.faces])


def test_motion_does_not_depend_on_a_loaders_order() -> None:
    rests = {"vertices": model("deform.glb").pieces[0].surface.positions, "nodes": model("moving.glb").matrices}
    for kind, move in motion.MOVEMENTS.items():
        np.testing.assert_allclose(move(rests[kind][::-1], 5)[::-1], move(rests[kind], 5), atol=1e-6)
        assert not np.allclose(move(rests[kind], 5), move(rests[kind], 6), atol=0.01)


def test_silhouettes_ignore_shading_and_find_the_odd_one_out() -> None:
    colors = {
        "opaque": picture_of_box(3, (255, 0, 255), (200, 200, 200)),
        "unlit": picture_of_box(3, (255, 0, 255, 255), (0, 0, 0, 255)),
        "transparent": picture_of_box(3, (0, 0, 0, 0), (0, 0, 0, 255)),
        "shifted": picture_of_box(8, (255, 0, 255), (200, 200, 200)),
        "empty": picture_of_box(3, (255, 0, 255), (255, 0, 255)),
    }
    expected = {"opaque": 1, "unlit": 1, "transparent": 1, "shifted": 1 / 3, "empty": 0}
    assert silhouettes.overlaps(colors) == pytest.approx(expected)


def test_a_lone_or_empty_silhouette_never_passes_as_checked() -> None:
    empty = picture_of_box(3, (255, 0, 255), (255, 0, 255))
    assert silhouettes.overlaps({"one": empty}) == {}
    assert silhouettes.overlaps({"one": empty, "other": empty}) == {"one": 0, "other": 0}


def test_missing_or_stale_shadows_fail_the_check(tmp_path: Path) -> None:
    job = JOBS["shadowed"]._replace(size=(192, 192))
    write_model(model(job.file_name), tmp_path / job.file_name)

    def drawn(job: Job, light_frame: int) -> Array:
        engine = Ours(job, tmp_path / job.file_name)
        engine.move_light(motion.light_at(light_frame))
        return engine.draw(motion.eye_at(CHECKED_FRAME, job.distance)).color

    right = drawn(job, CHECKED_FRAME)
    wrong = {"stale": drawn(job, 0), "missing": drawn(job._replace(moves=None), CHECKED_FRAME)}
    overlaps = silhouettes.overlaps({"one": right, "two": right, "three": right, **wrong}, shadows=True)
    assert {name for name, overlap in overlaps.items() if overlap < silhouettes.LEAST_OVERLAP} == set(wrong)


def test_the_creature_is_bound_at_rest_and_a_stale_pose_fails_the_check(tmp_path: Path) -> None:
    job, made = JOBS["skinned"]._replace(size=(160, 120)), model("skinned.glb")
    write_model(made, path := tmp_path / job.file_name)
    creature = rd.load(path).nodes[0]
    assert len(creature.skin.joints) == 65
    np.testing.assert_allclose(creature.world_positions, made.pieces[0].surface.positions, atol=1e-6)
    engine, colors = Ours(job, path), {}
    for name, frame in {"one": CHECKED_FRAME, "stale": 0, "two": CHECKED_FRAME}.items():
        engine.set_time(motion.time_at(frame))
        colors[name] = engine.draw(motion.eye_at(CHECKED_FRAME, job.distance)).color
    overlaps = silhouettes.overlaps(colors)
    assert overlaps["stale"] < silhouettes.LEAST_OVERLAP < overlaps["one"]


def test_rounds_give_their_median_unless_one_failed() -> None:
    assert median_of_rounds([timed(9), timed(1), timed(2)]) == timed(2)
    assert median_of_rounds([timed(1), Failure("it crashed")]) == Failure("it crashed")


def test_the_ratio_is_over_the_fastest_peer_that_drew_the_same() -> None:
    row: dict[str, Result] = {
        "ours": timed(4),
        "floor": timed(1),
        "pyvista": timed(12),
        "pygfx": timed(10),
        "pyrender": timed(2, overlap=0.5),
        "f3d": Failure("it crashed"),
        "pygfx-tuned": timed(6),
    }
    text = report.markdown({"scan": row, "crowd": row}, {})
    assert "| scan | 4.00 | 1.00 | 12.00 | **10.00** | - | - | 6.00 | 2.50x | 2x, met | 1.50x |" in text
    assert "| 2.50x | 5x, short |" in text
    assert "- pyrender on scan, crowd: it drew a different silhouette." in text
    assert "- F3D on scan, crowd: it crashed." in text


def test_there_is_no_ratio_if_we_drew_something_else() -> None:
    text = report.markdown({"hd": {"ours": timed(1, overlap=0.5), "pygfx": timed(10)}}, {})
    assert "| hd | - | **10.00** | - | 2x |" in text
