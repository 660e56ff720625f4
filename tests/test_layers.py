"""A package imports only from the layers before it, and each outside library has one home."""

import ast

import pytest

from tests.processes import ROOT, output_of

LAYERS = [
    "interrupts",
    "errors",
    "resources",
    "maths",
    "scene",
    "formats",
    "gpu",
    "pipeline",
    "inspector",
    "batch",
    "viewer",
    "__init__",
    "cli",
    "__main__",
]
HOMES = {"moderngl": "gpu", "pyrr": "maths", "glfw": "viewer", "slimgui": "viewer"}
MODULES = sorted((ROOT / "renderer").rglob("*.py"))


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield node.module


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    paths = [path for path in MODULES if path.relative_to(ROOT / "renderer").parts[0].removesuffix(".py") == layer]
    assert paths
    for path in paths:
        for name in imports_of(path):
            top, package, *_ = *name.split("."), "__init__"
            assert HOMES.get(top, layer) == layer, f"{path} imports {name}"
            if top == "renderer":
                assert LAYERS.index(package) <= LAYERS.index(layer), f"{path} imports {name}"


def test_every_module_is_in_a_layer():
    assert {path.relative_to(ROOT / "renderer").parts[0].removesuffix(".py") for path in MODULES} == set(LAYERS)


def test_importing_loads_no_heavy_library_and_no_driver():
    script = """
        import os, sys, renderer
        import renderer.cli
        heavy = "PIL", "glfw", "slimgui", "msgspec", "OpenEXR", "isal", "trimesh", "av", "distributed", "tqdm"
        print([name for name in heavy if name in sys.modules])
        print(os.path.exists("/proc/self/maps") and "libEGL" in open("/proc/self/maps").read())
    """
    assert output_of(script).split() == ["[]", "False"]


def test_a_first_frame_loads_nothing_for_videos_labels_or_the_viewer():
    script = """
        import sys, renderer
        renderer.render(renderer.box(), size=(8, 8))
        unneeded = "batch.filming", "batch.labels", "formats.video", "formats.comparing", "inspector", "viewer"
        print([name for name in unneeded if f"renderer.{name}" in sys.modules])
    """
    assert output_of(script).split() == ["[]"]
