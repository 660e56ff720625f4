"""Videos, read back by FFmpeg and Pillow."""

import gc
import tracemalloc
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import renderer as rd
from renderer.cli import main
from tests.image_files import pixels_of

COLORS = [(200, 30, 40), (20, 180, 60), (30, 60, 220)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def card(color):
    pixels = np.zeros((33, 47, 4), np.uint8)
    pixels[:16, 16:] = *color, 255
    return pixels


def read(path):
    """The frames as RGBA, and the length in seconds."""
    if path.endswith(".mp4"):
        with av.open(path) as video:
            return np.array([frame.to_ndarray(format="rgba") for frame in video.decode()]), video.duration / 1e6
    with Image.open(path) as image:
        assert image.info["loop"] == 0
        frames = [(np.array(each.convert("RGBA")), each.info["duration"]) for each in ImageSequence.Iterator(image)]
    return np.array([pixels for pixels, _ in frames]), sum(delay for _, delay in frames) / 1000


def jumping_box():
    scene = rd.Scene()
    node = scene.add(rd.box())
    scene.add_animation(rd.Animation([rd.Channel(node, "translation", [0, 0.5, 1], [(0, 0, 0), (1, 4, 0), (0, 0, 0)])]))
    return scene


@pytest.mark.parametrize("path", ["v.mp4", "v.gif", "v.webp"])
def test_colours_order_and_time_come_back(path):
    with rd.VideoWriter(path, fps=30) as video:
        for color in COLORS * 10:
            video.write(card(color))
        assert not Path(path).exists()
    frames, seconds = read(path)
    assert frames.shape == ((30, 34, 48, 4) if path == "v.mp4" else (30, 33, 47, 4))
    assert seconds == pytest.approx(1, abs=0.001)
    assert np.abs(frames[:, 6, 34, :3].astype(int) - COLORS * 10).max() <= 5
    assert (frames[:, 28, 4, 3] == 0).all() if path == "v.webp" else frames[:, 28, 4].min() >= 252


@pytest.mark.parametrize("path", ["v.mp4", "v.gif", "v.webp"])
def test_memory_does_not_grow_and_a_failure_leaves_the_old_file(path, folder):
    Path(path).write_text("old")
    noise = np.random.default_rng(0).integers(0, 256, (48, 48, 3), np.uint8)
    video = rd.VideoWriter(path)
    video.write(noise)
    tracemalloc.start()
    for _ in range(40):
        video.write(noise)
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 8 * noise.nbytes
    with pytest.raises(rd.InputError, match="first one's size"), video:
        video.write(card(COLORS[0]))
    assert [each.read_text() for each in folder.iterdir()] == ["old"]


def test_an_animation_is_framed_once_and_never_leaves_the_frame():
    rd.render_video(jumping_box(), "jump.webp", fps=8, size=(60, 80), video_quality=100)
    frames, seconds = read("jump.webp")
    assert (len(frames), seconds) == (8, 1)
    rows = [np.flatnonzero(frame[..., 3].any(axis=1)) for frame in frames]
    assert 0 < rows[4][0] < 8
    assert 72 < rows[0][-1] < 79
    assert np.array_equal(frames[1], frames[7])


def test_a_turntable_is_the_orbit_and_holds_whole_plays():
    scene = jumping_box()
    rd.render_video(scene, "turn/shot.npz", turntable=True, frames=3, size=(30, 20), outputs=("color", "depth"))
    for index, frame in enumerate(rd.render_views(scene, rd.Camera.orbit(scene, 3), size=(30, 20), outputs="depth")):
        with np.load(f"turn/shot_{index:04}.npz") as data:
            assert np.array_equal(data["depth"], frame.depth)
    rd.render_video(scene, "both.gif", turntable=True, play=True, fps=2, size=(30, 20))
    assert read("both.gif")[1] == 4


@pytest.mark.parametrize(
    ("flags", "count"), [("-o v.mp4 --fps 2", 8), ("-o v.gif --views 3", 3), ("-o v.webp --turntable --frames 2", 2)]
)
def test_the_command_makes_turntables(flags, count):
    assert main(["render", "--size", "40x30", *flags.split()]) == 0
    frames, _ = read(flags.split()[1])
    assert len(frames) == count
    assert not np.array_equal(frames[0], frames[1])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-o v.gif --fps 60", "fps of .gif"),
        ("-o v.mp4 --play", "no animation"),
        ("-o v.mp4 --turntable --eye 1 1 1", "--eye"),
        ("-o v.mp4 --eye 1 1 1", "nothing would move"),
        ("-o v.avi --turntable", ".mp4"),
        ("-o v.mp4 --frames 3 --seconds 1", "not both"),
    ],
)
def test_a_wrong_call_writes_nothing(flags, words, capsys, folder):
    assert main(["render", *flags.split()]) == 2
    assert words in capsys.readouterr().err
    assert not list(folder.iterdir())


def test_a_shader_that_reads_the_time_is_played(tmp_path):
    clock = rd.Shader(fragment="out vec4 c; void main() { c = vec4(time, 0, 0, 1); }")
    rd.render_video(rd.box(), tmp_path / "frame.png", fps=5, frames=3, size=(9, 9), shader=clock)
    assert [Image.open(path).getpixel((4, 4))[0] for path in sorted(tmp_path.iterdir())] == [0, 51, 102]


def test_the_command_plays_such_a_shader_before_a_fixed_camera():
    Path("clock.frag").write_text("out vec4 c; void main() { c = vec4(time, 0, 0, 1); }")
    flags = "-o frames/v.png --fps 5 --frames 3 --size 9 --shader clock.frag --eye 0 4 0.1"
    assert main(["render", *flags.split()]) == 0
    assert [pixels_of(path)[4, 4, 0] for path in sorted(Path("frames").iterdir())] == [0, 51, 102]
