"""The examples in docs/volumes.md run, and draw the pictures that it shows."""

import shlex

import nibabel
import numpy as np
from PIL import Image

from renderer.cli import main
from tests.test_gallery import premultiplied
from tools.make_volume_pictures import PICTURES, draw_into, examples


def test_the_page_runs_from_top_to_bottom(tmp_path, monkeypatch, capsys):
    names = draw_into(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in PICTURES.iterdir()}
    for path in PICTURES.iterdir():
        with Image.open(path) as expected, Image.open(tmp_path / path.name) as actual:
            assert np.abs(premultiplied(actual) - premultiplied(expected)).max(axis=-1).mean() < 1, path.name
    monkeypatch.chdir(tmp_path)
    nibabel.save(nibabel.Nifti1Image(names["scan"][::4, ::4, ::4], np.eye(4)), "scan.nii.gz")
    for line in examples("sh").splitlines():
        assert main(shlex.split(line)[1:]) == 0
    assert not capsys.readouterr().err
