"""Choosing a device. Machines with GPUs are stood in for by what EGL would list on them."""

import sys
from dataclasses import replace

import pytest

import renderer as rd
from renderer.gpu import context, devices, egl
from renderer.gpu.egl import EglDevice
from tests.processes import output_of, run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="devices are listed through EGL")


@pytest.fixture
def machine(monkeypatch):
    """Software first in EGL's order, then NVIDIA GPUs that report these CUDA numbers."""

    def set_up(cuda_numbers, visible=None):
        listed = [EglDevice(0, "Mesa software", True, False, None)]
        listed += [EglDevice(index, "H100", False, True, number) for index, number in enumerate(cuda_numbers, 1)]
        monkeypatch.setattr(egl, "list_devices", lambda: list(listed))
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        if visible is not None:
            monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)

    return set_up


def order(request):
    return [device.egl_index for device in devices.candidates(devices.checked_request(request))]


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [("auto", [2, 3, 1, 0]), ("gpu", [2, 3, 1]), ("cpu", [0]), ("cuda:2", [1]), ("CUDA", [2]), ("egl:3", [3])],
)
def test_hardware_comes_first_in_cuda_order(machine, request_text, expected):
    machine([2, 0, 1])
    assert order(request_text) == expected


@pytest.mark.parametrize(
    ("reported", "visible", "expected"),
    [
        ([1, None, 0], "2,0", [3, 1, 0]),
        ([None, 0, None], "GPU-8932f937", [2, 0]),
        ([0], "3", [1, 0]),
        ([2, 0, 1], "2,0", [1, 2, 0]),
        ([None, None, None], "1", [2, 0]),
        ([None, None], "", [0]),
        ([0, 1], "-1", [0]),
    ],
    ids=["driver applied it", "uuid", "cgroup", "driver ignored it", "no cuda", "empty", "minus one"],
)
def test_cuda_visible_devices_is_honoured(machine, reported, visible, expected):
    machine(reported, visible)
    assert order("auto") == expected


def test_a_hidden_gpu_is_refused_with_the_cause(machine):
    machine([None, 0], "1")
    with pytest.raises(rd.DeviceError, match=r"cuda:1.*cuda:0 \(H100\).*CUDA_VISIBLE_DEVICES"):
        rd.Renderer("cuda:1")


@pytest.mark.parametrize("request_text", ["cuda:x", "metal", 0, "cuda:-1"])
def test_a_misspelt_device_is_a_wrong_call(request_text):
    with pytest.raises(rd.InputError, match="device must be"):
        rd.Renderer(request_text)


@pytest.fixture
def broken_gpu(monkeypatch):
    """A GPU that is listed but does not open, before this machine's own software device."""
    software = next(device for device in egl.list_devices() if device.is_software)
    monkeypatch.setattr(egl, "list_devices", lambda: [software, EglDevice(200, "Broken", False, False, None)])
    monkeypatch.setattr(devices, "unused_gpu_advice", lambda: "Install the driver.")
    monkeypatch.setattr(context, "_has_reported_unused_gpu", False)


@pytest.mark.usefixtures("broken_gpu")
def test_falling_back_to_software_is_said_once():
    with pytest.warns(rd.RendererWarning, match="has a GPU, but only software.*Install the driver"):
        first = rd.Renderer("auto")
    assert first.device == rd.Renderer("auto").device == "cpu"


@pytest.mark.usefixtures("broken_gpu")
def test_asking_for_a_gpu_never_gives_software():
    with pytest.raises(rd.DeviceError, match=r"Tried egl:200 \(Broken\).*Install the driver"):
        rd.Renderer("gpu")


def test_without_libegl_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setattr(egl, "LIBRARY", "libEGL-absent.so.1")
    monkeypatch.setattr(egl, "_library", egl._library.__wrapped__)
    with pytest.raises(rd.DeviceError, match=r"Tried to load EGL.*libEGL-absent.*apt install libegl1"):
        rd.Renderer()


@pytest.mark.parametrize(
    "variables",
    [{"__EGL_VENDOR_LIBRARY_FILENAMES": "/absent.json"}, {"MESA_GL_VERSION_OVERRIDE": "3.3"}],
    ids=["no driver", "old OpenGL"],
)
def test_doctor_explains_a_machine_that_cannot_render(variables):
    result = run_python("-m", "renderer", "doctor", **variables)
    assert result.returncode == 1
    assert "apt install libegl1" in result.stderr
    assert "Traceback" not in result.stderr


def test_rendering_needs_no_display_or_variable():
    script = "import renderer as rd; print(rd.render(rd.box(), size=(9, 9)).color[4, 4, 3])"
    assert output_of(script, DISPLAY=None, WAYLAND_DISPLAY=None, RENDERER_DEVICE=None) == "255"
    assert output_of(script, DISPLAY=":4711") == "255"


@pytest.mark.parametrize(("newest", "asked"), [(460, [460]), (450, [460, 410])])
def test_a_gpu_is_asked_for_the_newest_version_first(newest, asked, monkeypatch):
    """NVIDIA gives just the version that is asked for, and 4.1 has no compute shaders."""
    versions, open_version = [], context._of_version

    def of_version(device, version):
        versions.append(version)
        return open_version(device, 410 if version <= newest else 990)

    monkeypatch.setattr(context, "_of_version", of_version)
    device = replace(rd.list_devices()[-1], is_software=False)
    with rd.Renderer(context.Context(device)) as renderer:
        assert renderer.render(rd.box(), size=(16, 12)).color[6, 8, 3] == 255
    assert versions == asked
