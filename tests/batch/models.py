"""Small lopsided model files, and faults to plant in the processes that read them."""

import json
import os
import textwrap
import time
from pathlib import Path

import numpy as np
import trimesh

SIZE = (47, 33)

# Python runs this as it starts, so it reaches every render process. Names choose the fault.
_FAULTS = """
    import ctypes, os, signal, sys, time

    def on_event(event, arguments):
        if event == "open" and "renderer.batch.child" in sys.modules:
            path = str(arguments[0])
            name = os.path.basename(path)
            if name.startswith("crash"):
                ctypes.string_at(0)
            if name.startswith("hang"):
                ctypes.PyDLL(None).sleep(1000)  # With the GIL, as a driver would.
            if name.startswith("hog"):
                hoard = [b"x" * 2**24 for _ in range(64)]
                time.sleep(1000)
            if name.startswith("wait") and not os.path.exists(path + ".reached"):
                os.symlink(f"{os.getpid()} {os.getppid()}", path + ".pids")
                os.mkdir(path + ".reached")
                ctypes.PyDLL(None).sleep(1000)

    sys.addaudithook(on_event)
"""


def write_model(path, extents=(1, 2, 3), shift=(5, -2, 1)):
    """A box with a smaller one sunk into its side. In a GLB they are two nodes."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    body = trimesh.creation.box(extents).apply_translation(shift)
    knob = trimesh.creation.box((1, 0.5, 0.5)).apply_translation(np.add(shift, (0.7, 0.4, 0.6)))
    (trimesh.Scene({"body": body, "knob": knob}) if path.suffix == ".glb" else body + knob).export(path)
    return path


def with_faults(folder):
    """The value of PYTHONPATH that plants them."""
    home = folder / "faults"
    home.mkdir()
    (home / "sitecustomize.py").write_text(textwrap.dedent(_FAULTS))
    return os.pathsep.join([str(home), str(Path(__file__).parents[2])])


def waiting_processes(model):
    """Once a render process has stopped at a model named wait*, its id and its parent's."""
    wait_until(Path(f"{model}.reached").exists)
    return [int(word) for word in str(Path(f"{model}.pids").readlink()).split()]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def contents(folder):
    """Every file but the reports, which say what one run did."""
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".jsonl")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def inodes(folder):
    """A file that is written again is a new file."""
    return {name: ((folder / name).stat().st_ino, (folder / name).stat().st_mtime_ns) for name in contents(folder)}


def read_json(path):
    return json.loads(path.read_text())


def report_of(path):
    return {Path(line["input"]).name: line for line in map(json.loads, path.read_text().splitlines())}
