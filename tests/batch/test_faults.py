"""Models that crash, hang or swell; runs and workers that are killed; and forked processes."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import renderer as rd
from renderer.batch.crew import Crew
from renderer.batch.jobs import Job
from renderer.batch.machine import post
from renderer.batch.process import RenderProcess
from renderer.batch.recipe import Recipe
from renderer.cli import main
from tests.batch import models
from tests.batch.models import SIZE, contents, has_ended, report_of, wait_until, waiting_processes, write_model
from tests.processes import ROOT, output_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the faults are planted through Linux's own calls")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", models.with_faults(tmp_path))
    return tmp_path


@pytest.fixture
def start():
    with ExitStack() as stack:

        def run(*arguments, **options):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = stack.enter_context(subprocess.Popen([sys.executable, "-m", *arguments], **quiet, **options))
            stack.callback(process.kill)
            return process

        yield run


def test_each_fault_costs_its_own_file(capsys):
    for name in ("a", "crash", "d", "hog", "z"):
        write_model(f"in/{name}.ply")
    Path("in/bad\x1b[2J.glb").write_bytes(b"glTF and then nonsense")
    assert main(["batch", "in", "gone.obj", "-o", "out", "--size", "20", "--workers", "1", "--memory", "700M"]) == 1
    report, said = report_of(Path("out/report.jsonl")), capsys.readouterr().err
    failures = {"bad\x1b[2J.glb": "load", "crash.ply": "crash", "hog.ply": "memory", "gone.obj": "load"}
    assert {name: line["cause"] for name, line in report.items()} == failures | dict.fromkeys(
        ["a.ply", "d.ply", "z.ply"]
    )
    assert all(words in said for words in ("bad\\x1b[2J.glb: ", "crash.ply: ", "SIGSEGV", "hog.ply: ", "4 of 7"))
    assert "\x1b" not in said
    assert sorted(path.parent.name for path in Path("out").rglob("*.png")) == ["a.ply", "d.ply", "z.ply"]


def test_a_hang_costs_its_own_file(folder):
    """The short limit holds only for the model that hangs, so a slow machine cannot fail the other."""
    recipe = Recipe.from_keywords({"size": SIZE})
    hang, good = (
        Job(write_model(folder / name), name, 0, folder / "out" / name, recipe) for name in ("hang.ply", "z.ply")
    )
    crew, causes = Crew(post("cpu", 1, 1, None)), {}
    try:
        for outcome in crew.work(iter([hang, good])):
            causes[outcome.input.name] = outcome.cause
            crew.post = crew.post._replace(timeout=120)
    finally:
        crew.close()
    assert causes == {"hang.ply": "timeout", "z.ply": None}


def test_a_device_that_cannot_be_opened_stops_the_run_at_once():
    write_model("in/a.ply")
    with pytest.raises(rd.DeviceError, match="egl:99"):
        rd.render_batch("in", "out", device="egl:99")
    write_model("in/b.ply")
    with pytest.warns(rd.RendererWarning, match="egl:99.*the other workers go on"):
        assert len(rd.render_batch("in", "out", device="egl:99,cpu", size=SIZE).rendered) == 2


def test_a_devices_warning_comes_before_the_first_model_and_only_once(monkeypatch):
    class Warned(RenderProcess):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.warnings = ["only software OpenGL loads"]

    monkeypatch.setattr("renderer.batch.crew.RenderProcess", Warned)
    write_model("in/a.ply"), write_model("in/b.ply")
    counts = []
    with pytest.warns(rd.RendererWarning, match="only software") as said:
        rd.render_batch("in", "out", size=SIZE, workers=1, on_outcome=lambda _: counts.append(len(said)))
    assert counts == [1, 1]


def test_a_killed_run_leaves_no_process_and_resumes_to_the_same_files(folder, start):
    for name in ("a", "b", "wait", "z"):
        write_model(f"in/{name}.ply")
    flags = ["--size", "30x20", "--views", "2", "--layout", "bop", "--workers", "1"]
    run = start("renderer", "batch", "in", "-o", "out", *flags)
    worker, _ = waiting_processes("in/wait.ply")
    run.kill()
    wait_until(lambda: has_ended(worker))
    # What a kill at other moments leaves: temporary files, and a model that was begun.
    for home in ("out", "out/models", "out/train/000001/rgb"):
        Path(home, ".0123456789abcdef.partial").write_text("half")
    Path("out/train/000001/.record.json").write_text('{"version": 1}\n')
    assert main(["batch", "in", "-o", "out", *flags]) == main(["batch", "in", "-o", "whole", *flags]) == 0
    assert contents(folder / "out") == contents(folder / "whole")


def test_dask_goes_on_when_a_worker_is_killed(folder, start):
    for name in ("a", "b", "crash", "wait", "y", "z"):
        write_model(f"in/{name}.ply")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", "scheduler.json"]
    start("distributed.cli.dask_scheduler", "--port", "0", *local)
    wait_until(lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text().endswith("}"))
    flags = ["--nthreads", "1", "--no-nanny", "--local-directory", "dask"]
    workers = [start("distributed.cli.dask_worker", *local, *flags) for _ in range(2)]
    address = models.read_json(Path("scheduler.json"))["address"]
    assert address.startswith("tcp://127.0.0.1:")

    run = start("renderer", "batch", "in", "-o", "out", "--size", "30x20", "--layout", "coco", "--scheduler", address)
    stuck, worker = waiting_processes("in/wait.ply")
    assert worker in [each.pid for each in workers]
    os.kill(worker, signal.SIGKILL)
    assert run.wait(120) == 1
    wait_until(lambda: has_ended(stuck))
    report = report_of(Path("out/report.jsonl"))
    assert len(report) == 6
    assert {name: line["cause"] for name, line in report.items() if line["cause"]} == {"crash.ply": "crash"}
    Path("in/crash.ply").write_text("")
    rd.render_batch("in", "whole", size=(30, 20), layout="coco", workers=1, root="in")
    assert contents(folder / "out") == contents(folder / "whole")


def test_a_missing_scheduler_file_is_not_waited_for():
    write_model("a.ply")
    with pytest.raises(rd.RendererError, match="no scheduler file"):
        rd.render_batch("a.ply", "out", scheduler="none.json")


FORKED = """
    import multiprocessing, os, signal, sys, warnings, numpy as np, renderer as rd
    from renderer.batch import anywhere

    scene, settings = rd.demo_scene(), dict(size=(31, 23), outputs=("color", "depth"))
    ring = rd.Camera.orbit(scene, 2)

    def frames():
        made = [rd.render(scene, ring[0], **settings), rd.render_views(scene, iter(ring), **settings)[1]]
        scene.nodes[-1].visible = False
        made.append(rd.render(scene, ring[0], **settings))
        scene.nodes[-1].visible = True
        return np.array([np.dstack([frame.color, frame.depth]) for frame in made])

    def raises(kind, call):
        try:
            call()
        except kind:
            return True

    def work(_):
        made = frames()
        assert raises(rd.InputError, lambda: rd.render(scene, animation="missing"))
        with warnings.catch_warnings(action="error"):
            assert raises(rd.RendererWarning, lambda: rd.render(rd.Scene(), size=(4, 4)))
        os.kill(anywhere._of_this_thread.proxy.process._popen.pid, signal.SIGSTOP)
        anywhere.STALL_SECONDS = 0.2
        assert raises(rd.DeviceError, frames)
        anywhere.STALL_SECONDS = 120
        return made, frames()

    expected = frames()
    with multiprocessing.get_context("fork").Pool(2) as pool:  # Its workers are daemons, as DataLoader's are.
        print(all(np.array_equal(made, expected) for pair in pool.map(work, range(2), 1) for made in pair))
    print(np.array_equal(frames(), expected), np.array_equal(expected[0], expected[2]))
"""


def test_forked_workers_render_after_their_parent_has_and_survive_a_hung_driver():
    assert output_of(FORKED, cwd=ROOT).split() == ["True", "True", "False"]


def test_a_fork_is_safe_after_another_library_has_used_opengl():
    script = """
        import os, moderngl, renderer as rd
        moderngl.create_context(standalone=True, backend="egl", libgl="libEGL.so.1", libegl="libEGL.so.1").finish()
        if os.fork() == 0:
            print(rd.render(rd.box(), size=(9, 9)).color[4, 4, 3], flush=True)
            os._exit(0)
        os.wait()
    """
    assert output_of(script, cwd=ROOT) == "255"


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_forked_worker_can_ask_for_flow():
    script = """
        import os, renderer as rd
        def flow():
            camera, moved = (rd.Camera.look_at((x, 0, 4), (x, 0, 0)) for x in (0, 1))
            return rd.render(rd.box(), camera, size=(9, 9), outputs="flow", next_camera=moved).flow[4, 4, 0]
        expected = flow()
        if os.fork() == 0:
            print(flow() == expected < 0, flush=True)
            os._exit(0)
        os.wait()
    """
    assert output_of(script).split() == ["True"]
