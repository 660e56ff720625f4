"""The viewer's benchmark still finds the picture and its frames. How fast they come is not judged here."""

import pytest

from tests.processes import ROOT
from tools.benchmark.scene_files import write_model
from tools.benchmark.scenes import make_model
from tools.benchmark.viewer import watching


@pytest.mark.usefixtures("display")
def test_a_window_is_timed(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setattr(watching, "_STILL_SECONDS", 0.1)
    monkeypatch.setattr(watching, "_WARM_UP_SECONDS", 0.0)
    write_model(make_model("deform.glb", 0), tmp_path / "model.glb")
    timing = watching.time_window(tmp_path / "model.glb", [], tmp_path / "cache", drag_seconds=0.3)
    assert 0 < timing.first_picture <= timing.finished_picture
    assert timing.frames_a_second > 0
    assert timing.moving_size is None or timing.moving_size[1] <= 720
