"""Volumes in files, and the commands that take them."""

import gzip
import json

import nibabel
import nrrd
import numpy as np
import pytest

import renderer as rd
from renderer.cli import main
from tests.volumes.props import blobs

ARRAY = (blobs()[::2, ::2, ::2] * 1000).astype(np.int16)
AFFINE = rd.translation(5, -6, 7) @ rd.rotation((1, 2, 3), 40) @ rd.scaling(0.5, 1, -2)


def placement(path):
    [node] = rd.load(path).nodes
    return node.volume.array, node.matrix @ rd.scaling(node.volume.spacing)


@pytest.mark.parametrize("name", ["a.nii", "a.NII.GZ"])
@pytest.mark.parametrize("form", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("order", "<>")
def test_nifti_keeps_its_values_spacing_and_orientation(tmp_path, name, form, order):
    data = form(ARRAY, AFFINE, form.header_class(endianness=order), dtype="i2").to_bytes()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("GZ") else data)
    array, world_from_index = placement(tmp_path / name)
    assert np.array_equal(array, ARRAY)
    assert world_from_index == pytest.approx(AFFINE, abs=1e-6)
    assert rd.load(tmp_path / name).up.tolist() == [0, 0, 1]


@pytest.mark.parametrize(("slope", "intercept", "kind"), [(1, -1024, np.int16), (0.5, 3, np.float32)])
def test_nifti_is_rescaled_and_a_series_gives_its_first_volume(tmp_path, slope, intercept, kind):
    image = nibabel.Nifti1Image(np.stack([ARRAY, 0 * ARRAY], axis=-1).astype("u2"), None)
    image.header.set_zooms((1, 2, 3, 1))
    image.header.set_slope_inter(slope, intercept)
    image.to_filename(tmp_path / "a.nii")
    with pytest.warns(rd.RendererWarning, match="2 volumes"):
        array, world_from_index = placement(tmp_path / "a.nii")
    assert array.dtype == kind
    assert np.array_equal(array, ARRAY * slope + intercept)
    assert world_from_index.tolist() == np.diag([1, 2, 3, 1]).tolist()


@pytest.mark.parametrize("name", ["a.nrrd", "a.nhdr"])
@pytest.mark.parametrize("encoding", ["raw", "gzip", "bzip2", "ascii"])
def test_nrrd_keeps_its_values_spacing_and_orientation(tmp_path, name, encoding):
    space = {"space": "left-posterior-superior", "space directions": AFFINE[:3, :3].T, "space origin": AFFINE[:3, 3]}
    nrrd.write(str(tmp_path / name), ARRAY, space | {"encoding": encoding})
    array, world_from_index = placement(tmp_path / name)
    assert np.array_equal(array, ARRAY)
    assert world_from_index == pytest.approx(AFFINE)


def test_nrrd_may_have_plain_spacings_or_an_axis_of_components(tmp_path):
    nrrd.write(str(tmp_path / "a.nrrd"), ARRAY, {"spacings": [1, 2, np.nan]})
    assert placement(tmp_path / "a.nrrd")[1].tolist() == np.diag([1, 2, 1, 1]).tolist()
    directions = np.vstack([np.full(3, np.nan), 2 * np.eye(3)])
    nrrd.write(str(tmp_path / "b.nrrd"), np.stack([ARRAY, -ARRAY]), {"space": "RAS", "space directions": directions})
    with pytest.warns(rd.RendererWarning, match="2 values for each voxel"):
        assert np.array_equal(placement(tmp_path / "b.nrrd")[0], ARRAY)


def test_a_detached_nrrd_reads_nothing_outside_its_folder(tmp_path):
    (tmp_path / "private.raw").write_bytes(bytes(8))
    (tmp_path / "scan").mkdir()
    for name in ("../private.raw", tmp_path / "private.raw"):
        header = f"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2 2 2\nencoding: raw\ndata file: {name}\n"
        (tmp_path / "scan/a.nhdr").write_text(header)
        with pytest.raises(rd.LoadError, match=r"private\.raw"):
            rd.load(tmp_path / "scan/a.nhdr")


def test_bad_files_are_refused_by_name(tmp_path):
    np.save(tmp_path / "flat.npy", np.zeros((4, 4)))
    np.save(tmp_path / "objects.npy", np.empty((2, 2, 2), object))
    np.save(tmp_path / "whole.npy", ARRAY)
    whole = nibabel.Nifti1Image(ARRAY, AFFINE).to_bytes()
    files = {
        "short.npy": (tmp_path / "whole.npy").read_bytes()[:-9],
        "short.nii": whole[:-9],
        "short.nii.gz": gzip.compress(whole)[:-99],
        "other.nii": b"hello, world",
        "huge.nrrd": b"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 9999 9999 9999\nencoding: raw\n\n",
        "short.nrrd": b"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 9 9 9\nencoding: raw\n\nabc",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    for name in ("flat.npy", "objects.npy", *files):
        with pytest.raises(rd.LoadError, match=name):
            rd.load(tmp_path / name)


def test_the_commands_take_volumes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scans").mkdir()
    np.save("scans/a.npy", ARRAY[None])
    nibabel.save(nibabel.Nifti1Image(ARRAY, AFFINE), "scans/b.nii.gz")
    assert main(["info", "scans/b.nii.gz", "--json"]) == 0
    [told] = json.loads(capsys.readouterr().out)["volumes"]
    assert (told["shape"], told["type"], told["range"]) == ([16, 14, 13], "int16", [0, ARRAY.max()])
    assert main(["info", "scans/a.npy"]) == 0
    assert "16x14x13 int16, spacing 1 x 1 x 1" in capsys.readouterr().out
    assert main(["render", "scans/a.npy", "-o", "a.npz", "--size", "40x30"]) == 0
    assert np.array_equal(np.load("a.npz")["color"], rd.render(rd.Volume(ARRAY), size=(40, 30)).color)
    flags = "--mode first --level 500 --transfer hot --window 0 900"
    assert main(["render", "scans/a.npy", "-o", "a.npz", "--size", "40x30", *flags.split()]) == 0
    volume = rd.Volume(ARRAY, mode="first", level=500, transfer="hot", window=(0, 900))
    assert np.array_equal(np.load("a.npz")["color"], rd.render(volume, size=(40, 30)).color)
    assert main(["batch", "scans", "-o", "out", "--views", "2", "--size", "32", "--workers", "1"]) == 0
    assert len(list(tmp_path.glob("out/[ab].n*/**/*.png"))) == 4
