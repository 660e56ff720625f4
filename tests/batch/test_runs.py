"""Names, resuming, shards and wrong calls."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import renderer as rd
from renderer.batch import machine
from renderer.batch.inputs import find_models, names_of
from renderer.batch.jobs import Job
from renderer.batch.pool import _ending_small
from renderer.cli import main
from renderer.gpu.devices import Device
from tests.batch.models import SIZE, contents, inodes, read_json, report_of, write_model
from tests.image_files import pixels_of

SAMPLE = Path(__file__).parent / "version_1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def batch(inputs="in", output="out", **options):
    return rd.render_batch(inputs, output, **{"size": SIZE, "workers": 1} | options)


def test_views_are_those_of_render_and_alike_names_never_collide(folder):
    names = ["a/chair.glb", "a/chair.obj", "b/chair.glb"]
    for place, name in enumerate(names):
        write_model(f"in/{name}", (1, 2, 3 + place))
    result = batch(views=3, outputs=("color", "depth", "face", "flow"), workers=2, contact_sheet=True)
    assert [outcome.folder for outcome in result.rendered] == [folder / "out" / name for name in names]
    for name in names:
        scene, home = rd.load(f"in/{name}"), folder / "out" / name
        ring = rd.Camera.orbit(scene, 3)
        frames = rd.render_views(
            scene, ring, next_cameras=[*ring[1:], ring[0]], size=SIZE, outputs=("color", "depth", "face", "flow")
        )
        for view, frame in enumerate(frames):
            assert np.array_equal(pixels_of(home / f"{view:03}.png"), frame.color)
            with np.load(home / f"{view:03}.npz") as data:
                assert data.files == ["depth", "face", "flow"]
                assert all(np.array_equal(data[key], frame.outputs[key]) for key in data.files)
    assert len(np.unique(pixels_of(result.contact_sheets[0]))) > 20
    assert {line["version"] for line in report_of(result.report).values()} == {1}


def test_a_second_run_does_only_what_is_missing_or_out_of_date(folder):
    for name in "abc":
        write_model(f"in/{name}.ply")
    batch(views=2, contact_sheet=True)
    out = folder / "out"
    before, whole = inodes(out), contents(out)
    assert len(batch(views=2, contact_sheet=True).skipped) == 3
    assert inodes(out) == before

    (out / "a.ply/001.png").write_bytes(b"")
    write_model("in/b.ply", (3, 1, 1))
    assert [outcome.input.name for outcome in batch(views=2).rendered] == ["a.ply", "b.ply"]
    changed = {name for name, stamp in inodes(out).items() if stamp != before[name] and not name.startswith("b.ply")}
    assert changed == {"a.ply/001.png", "a.ply/.record.json"}
    assert contents(out)["a.ply/001.png"] == whole["a.ply/001.png"]
    assert contents(out)["b.ply/001.png"] != whole["b.ply/001.png"]

    (out / "c.ply/notes.txt").write_text("mine")
    assert len(batch(views=1).rendered) == 3
    assert sorted(contents(out / "c.ply")) == [".record.json", "000.png", "cameras.json", "notes.txt"]


def test_a_texture_that_arrives_or_changes_puts_its_model_out_of_date(folder):
    Path("in").mkdir()
    Path("in/m.obj").write_text("mtllib m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    Path("in/m.mtl").write_text("newmtl m\nKd 1 1 1\nmap_Kd maps/t.png\n")
    assert "t.png" in batch().rendered[0].warnings[0]
    assert "t.png" in batch().skipped[0].warnings[0]
    Path("in/maps").mkdir()
    for channel, (color, side) in enumerate([("red", 2), ("lime", 64)]):
        Image.new("RGB", (side, side), color).save("in/maps/t.png")
        assert batch().rendered[0].warnings == ()
        assert pixels_of(folder / "out/m.obj/000.png")[..., :3].sum(axis=(0, 1)).argmax() == channel


def test_a_later_run_with_other_inputs_renames_and_replaces_nothing(folder):
    write_model("a/chair.glb"), write_model("back_up/chair.glb", (3, 1, 1))
    batch("a/chair.glb", layout="coco")
    result = batch(["back_up", "a"], layout="coco")
    assert [(each.status, each.folder.relative_to(folder).as_posix()) for each in result.outcomes] == [
        ("skipped", "out/images/chair.glb"),
        ("rendered", "out/images/_up/back_up/chair.glb"),
    ]
    assert len(batch("a", layout="coco").skipped) == 1
    categories = read_json(folder / "out/annotations.json")["categories"]
    assert [(each["id"], each["name"]) for each in categories] == [(1, "chair.glb"), (2, "_up/back_up/chair.glb")]


def test_shards_make_the_same_files_as_one_run(folder):
    for name in "abc":
        write_model(f"in/{name}.stl")
    options = {"layout": "coco", "views": 2, "cameras": "random", "seed": 3}
    batch(output="whole", **options)
    counts = [len(batch(shard=shard, **options).rendered) for shard in ("1/2", (0, 2))]
    assert counts == [1, 2]
    assert contents(folder / "out") == contents(folder / "whole")
    assert sorted(report_of(folder / "out/report-0-of-2.jsonl")) == ["a.stl", "c.stl"]
    assert contents(folder / "out")["images/a.stl/000.png"] != contents(folder / "out")["images/b.stl/000.png"]


def test_files_that_no_batch_wrote_are_kept(folder):
    write_model("in/a.ply")
    Path("out/a.ply").mkdir(parents=True)
    Path("out/a.ply/000.png").write_text("mine")
    Path("out/report.jsonl").write_text("mine")
    with pytest.raises(rd.SaveError, match="--force"):
        batch()
    Path("out/report.jsonl").unlink()
    assert "no batch wrote" in batch().failed[0].error
    assert Path("out/a.ply/000.png").read_text() == "mine"
    with pytest.raises(rd.InputError, match="holds the images layout"):
        batch(layout="bop")


def test_a_model_that_fails_half_way_leaves_none_of_its_files(folder):
    write_model("in/a.ply")
    batch()
    Path("out/a.ply/001.png").mkdir()
    assert batch(views=3).failed[0].cause == "write"
    assert contents(folder / "out/a.ply") == {}


def test_inputs_are_files_folders_and_lists(folder):
    for name in ("in/a.OBJ", "in/deep/b.glb", "in/.hidden/c.glb", "in/._a.obj", "in/results/models/d.ply", "e.stl"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    Path("in/results/.batch.json").touch()
    Path("in/deep/loop").symlink_to("..")
    Path("in/list.txt").write_bytes(b"\xef\xbb\xbf# mine\r\ndeep/b.glb\r\n\r\ngone.glb\r\n")
    found = find_models(["in", "e.stl", "in/a.OBJ", "in/list.txt"])
    assert names_of(*found) == ["e.stl", "in/a.OBJ", "in/deep/b.glb", "in/gone.glb"]


def test_names_that_differ_only_in_case_get_folders_that_differ_in_more():
    names = names_of([Path("/m/Chair.obj"), Path("/m/chair.obj"), Path("/m/_up/x.obj"), Path("/x.obj")], Path("/m"))
    assert len({name.casefold() for name in names}) == 4


def test_several_workers_end_on_the_smallest_files_and_one_keeps_the_order():
    jobs = [Job(Path(f"{size}.ply"), "", 0, Path(), None) for size in range(20)]
    for size, job in enumerate(jobs[1:], 1):
        job.source.write_bytes(bytes(size))
    assert _ending_small(jobs, 1) == jobs
    assert _ending_small(jobs, 2) == [*jobs[:4], *jobs[:3:-1]]
    assert _ending_small(jobs, 3) == jobs[::-1]


def test_workers_take_every_visible_gpu_in_turn(monkeypatch):
    listed = [Device("cuda:0", ""), Device("cuda:1", ""), Device("egl:2", ""), Device("cpu", "", is_software=True)]
    monkeypatch.setattr(machine.devices, "candidates", lambda _: listed)
    monkeypatch.setattr(machine, "core_count", lambda: 32)
    monkeypatch.setattr(machine, "memory_size", lambda: 100 * 2**30)
    posts = machine.posts(["auto"], None, 1000, 1, None)
    assert [post.device for post in posts] == ["cuda:0", "cuda:1"] * 4
    assert {post.memory for post in posts} == {10 * 2**30}
    assert len(machine.posts(["cpu"], None, 3, 1, None)) == 3


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--shard 2/2", "from 0 to N - 1"),
        ("--views 0", "views"),
        ("--memory lots", "such as 8G"),
        ("--cameras sphere --elevation 20", "elevation"),
        ("--cameras random --azimuth 20", "azimuth cannot"),
        ("--layout nerf --orthographic", "orthographic"),
        ("--layout coco --outputs depth", "needs color"),
        ("--outputs flow", "at least two"),
        ("--up w", "up"),
        ("--device cpu,tpu", "tpu"),
        ("--scheduler x --workers 2", "scheduler"),
    ],
)
def test_a_wrong_call_is_one_line_and_writes_nothing(flags, words, capsys):
    Path("a.obj").touch()
    assert main(["batch", "a.obj", "-o", "out", *flags.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert not Path("out").exists()


def test_a_data_set_of_version_1_is_read_and_carried_on(folder):
    saved = rd.load_cameras(SAMPLE / "cameras.json")
    assert np.allclose(saved.world_from_file @ (5.35, -2, 1, 1), (0, 0, 0, 1), atol=1e-6)
    assert np.allclose(saved.cameras[1].project([(0, 0, 0)]), [(23, 16)])

    write_model("in/z.glb"), write_model("in/a.glb")
    Path("out").mkdir()
    shutil.copy(SAMPLE / "batch.json", "out/.batch.json")
    result = batch(layout="coco", views=2, normalize=True, labels=True)
    assert read_json(folder / "out/.batch.json")["models"] == ["z.glb", "a.glb"]
    home = folder / "out/images/z.glb"
    assert read_json(home / "labels.json") == read_json(SAMPLE / "labels.json")
    assert read_json(home / "cameras.json").keys() == read_json(SAMPLE / "cameras.json").keys()
    record, stored = read_json(home / ".record.json"), read_json(SAMPLE / "record.json")
    assert (record.keys(), record["digest"]) == (stored.keys(), stored["digest"])
    assert report_of(result.report)["z.glb"] | {"input": "z.glb"} == read_json(SAMPLE / "report.jsonl")


@pytest.mark.parametrize("text", ['{"version": 2}', "[]", "{", '{"version": 1, "views": [{}]}'])
def test_a_bad_camera_file_is_named(text):
    Path("cameras.json").write_text(text)
    with pytest.raises(rd.LoadError, match=r"cameras\.json: it is (of version 2|not a camera file)"):
        rd.load_cameras("cameras.json")
