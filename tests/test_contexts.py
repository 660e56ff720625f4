"""Renderers beside each other, on threads, and beside the program's own OpenGL."""

import ctypes
import gc
import shutil
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import renderer as rd
from renderer.gpu import glsl
from renderer.gpu.programs import Program
from tests.processes import output_of
from tools.displays import virtual_display

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs EGL")


def painted(byte):
    scene = rd.Scene()
    scene.add(rd.box(material=rd.Material(np.array([byte, 0, 0], np.uint8), shading="unlit")))
    return scene


def red_of(renderer, scene, side=9):
    return renderer.render(scene, size=(side, side)).color[side // 2, side // 2, 0]


def test_two_renderers_take_turns_on_shared_scenes():
    scenes = [painted(40), painted(200)]
    with rd.Renderer() as first:
        with rd.Renderer() as second:
            reds = [red_of(renderer, scene) for scene in scenes * 2 for renderer in (first, second)]
            assert reds == [40, 40, 200, 200] * 2
            scenes[0].nodes[0].mesh.material.base_color = "#500000"
            assert red_of(second, scenes[0]) == red_of(first, scenes[0]) == 0x50
        assert red_of(first, scenes[1]) == 200


@pytest.mark.parametrize("is_shared", [False, True], ids=["one each", "one for all"])
def test_threads_do_not_disturb_each_other(is_shared):
    renderer = rd.Renderer() if is_shared else rd

    def work(byte):
        scene = painted(byte)
        return {red_of(renderer, scene, 9 + byte % 7) for _ in range(15)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [10, 60, 110, 160])) == [{10}, {60}, {110}, {160}]


def test_a_closed_renderer_says_so():
    with rd.Renderer() as renderer:
        pass
    renderer.close()
    with pytest.raises(rd.DeviceError, match="closed"):
        renderer.render(painted(1))


def test_a_dropped_renderer_closes_its_context():
    renderer = rd.Renderer()
    red_of(renderer, painted(1))
    context = renderer._context
    del renderer
    with pytest.raises(rd.DeviceError, match="closed"), context.current():
        pass


def test_a_closed_context_leaves_few_objects_and_an_open_one_knows_its_extensions():
    def blocks_after(count):
        for _ in range(count):
            rd.Renderer().close()
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(2)
    assert blocks_after(10) - before < 10 * 100  # Left to itself, moderngl leaks 900 for each.
    with rd.Renderer() as renderer:
        assert {name[:3] for name in renderer._context.mgl.extensions} >= {"GL_"}


def live_objects(renderer):
    context = renderer._context
    with context.current():
        pass
    with context.current():
        address_of = context.mgl.mglo._context.load_opengl_function
        kinds = ("Buffer", "Texture", "VertexArray", "Framebuffer", "Sampler")
        checks = [ctypes.CFUNCTYPE(ctypes.c_ubyte, ctypes.c_uint)(address_of(f"glIs{kind}")) for kind in kinds]
        return [sum(map(check, range(1, 2000))) for check in checks]


def test_dropped_scenes_and_sizes_leak_nothing():
    def use(renderer, turn):
        scene = rd.Scene()
        material = rd.Material(base_color_texture=np.full((4, 4, 3), turn, np.uint8))
        for mesh in (rd.box(material=material), rd.sphere(), rd.torus()):
            scene.add(mesh)
        renderer.render(scene, size=(8 + turn, 8), outputs=("color", "depth"))
        return weakref.ref(scene)

    gc.disable()  # Scenes must go when they are dropped, not when the collector happens to run.
    try:
        with rd.Renderer() as renderer:
            assert [use(renderer, turn)() for turn in range(3)] == [None] * 3
            before = live_objects(renderer)
            for turn in range(3, 30):
                use(renderer, turn)
            assert live_objects(renderer) == before
            assert all(before)
    finally:
        gc.enable()


def test_a_gl_error_is_raised_and_then_forgotten():
    with rd.Renderer() as renderer:
        with pytest.raises(rd.DeviceError, match="GL_INVALID_ENUM"), renderer._context.current():
            renderer._context.gl.glBindBuffer(1, 0)
        assert red_of(renderer, painted(77)) == 77


def test_a_compile_error_names_the_file_and_line(monkeypatch):
    files = {"main.frag": ['#include "part.glsl"', "void main() {}"], "part.glsl": ["", "", "float x = undeclared;"]}
    shipped = glsl.lines_of
    monkeypatch.setattr(glsl, "lines_of", lambda name: files.get(name) or shipped(name))
    stages = {"vertex": glsl.assemble(["fullscreen.vert"], {}), "fragment": glsl.assemble(["main.frag"], {"A": 1})}
    with rd.Renderer() as renderer, renderer._context.current(), pytest.raises(rd.ShaderError, match=r"part\.glsl:3"):
        Program(renderer._context, stages, {})


@on_linux
def test_the_programs_own_context_stays_current():
    script = """
        import moderngl, renderer as rd
        own = moderngl.create_context(standalone=True, backend="egl", libgl="libEGL.so.1", libegl="libEGL.so.1")
        buffer = own.buffer(b"mine")
        with rd.Renderer() as renderer:
            print(renderer.render(rd.box(), size=(9, 9)).color[4, 4, 3], buffer.read())
        print(buffer.read(), moderngl.get_context() is own)
    """
    assert output_of(script).split() == ["255", "b'mine'", "b'mine'", "True"]


@pytest.fixture
def display():
    if shutil.which("Xvfb") is None:
        pytest.skip("needs Xvfb")
    with virtual_display((320, 240)) as name:
        yield name


@on_linux
def test_the_programs_own_window_stays_current(display):
    script = """
        import ctypes, glfw, renderer as rd
        glfw.init()
        glfw.make_context_current(glfw.create_window(64, 64, "mine", None, None))
        current = ctypes.CDLL("libGLX.so.0").glXGetCurrentContext
        before = current()
        print([rd.render(rd.box(), size=(9, 9)).color[4, 4, 3].item() for _ in range(2)], current() == before != 0)
    """
    assert output_of(script, DISPLAY=display, WAYLAND_DISPLAY=None) == "[255, 255] True"


@on_linux
def test_a_forked_child_is_refused_a_context_and_does_not_hang():
    script = """
        import os, sys, renderer as rd
        own = rd.Renderer()
        if os.fork() == 0:
            for attempt in (lambda: own.render(rd.box()), rd.Renderer):
                try:
                    attempt()
                except rd.DeviceError as error:
                    print("spawn" in str(error))
            sys.exit()
        print(os.wait()[1], rd.render(rd.box(), size=(9, 9)).color[4, 4, 3])
    """
    assert output_of(script).split() == ["True", "True", "0", "255"]


@pytest.mark.skipif(sys.platform != "linux", reason="it limits the address space of Mesa's software device")
@pytest.mark.parametrize("large", ["target", "texture"])
def test_running_out_of_memory_is_an_error_that_spoils_no_later_frame(large):
    script = f"""
        import resource, numpy as np, renderer as rd
        side = 8192 if "{large}" == "texture" else 1
        pixels = rd.Texture(np.full((side, side, 4), (0, 200, 0, 255), np.uint8), mip_filter=None)
        scene, renderer = rd.Scene(), rd.Renderer("cpu")
        scene.add(rd.box(material=rd.Material(base_color_texture=pixels, shading="unlit")))
        renderer.render(rd.box(material=rd.Material(base_color_texture=[[0]], shading="unlit")), size=(8, 8))
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 200 * 2**20, resource.RLIM_INFINITY))
        try:
            renderer.render(scene, size=(8, 8) if side > 1 else (5000, 5000))
        except rd.DeviceError as error:
            print(error)
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
        print(renderer.render(scene, size=(8, 8)).color[4, 4].tolist())
    """
    error, color = output_of(script).splitlines()
    assert "ran out of memory" in error
    assert color == "[0, 200, 0, 255]"


def test_a_dropped_scene_leaves_no_texture_behind():
    texture = rd.Texture(np.zeros((2, 2, 3), np.uint8))
    dropped = weakref.ref(texture)
    with rd.Renderer() as renderer:
        renderer.render(rd.box(material=rd.Material(base_color_texture=texture)), size=(8, 8))
        del texture
        renderer.render(rd.box(), size=(8, 8))
        assert dropped() is None
