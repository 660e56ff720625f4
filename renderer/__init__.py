"""A fast, exact GPU renderer for Python, on real OpenGL shaders."""

from renderer import interrupts as interrupts  # isort: skip  (It must come before anything slow.)

from importlib import import_module
from typing import TYPE_CHECKING

from renderer.batch.anywhere import render, render_views
from renderer.errors import DeviceError, InputError, LoadError, RendererError, RendererWarning, SaveError, ShaderError
from renderer.formats.frame import Frame, Frames
from renderer.formats.loading import load
from renderer.gpu.devices import list_devices
from renderer.maths.indexed import Indexed
from renderer.maths.transforms import rotation, scaling, translation
from renderer.pipeline.renderer import Renderer, compute, read_back
from renderer.scene.animation import Animation, Channel
from renderer.scene.camera import Camera
from renderer.scene.color_maps import ColorMap
from renderer.scene.deformation import MorphTarget
from renderer.scene.draw_state import DrawState, Stencil
from renderer.scene.environment import Environment
from renderer.scene.fog import Fog
from renderer.scene.geometry import Lines, Mesh, Part, Points
from renderer.scene.graph import Scene
from renderer.scene.lights import AmbientLight, DirectionalLight, PointLight, SpotLight
from renderer.scene.material import Material
from renderer.scene.node import Node, Skin
from renderer.scene.shader import Shader
from renderer.scene.shapes import box, cylinder, plane, sphere, torus
from renderer.scene.texture import Texture
from renderer.scene.transfer import TransferFunction
from renderer.scene.volume import SparseVolume, Volume

_LOADED_ON_USE = {
    "render_video": "batch.filming",
    "Label": "batch.labels",
    "render_labels": "batch.labels",
    "Viewport": "batch.viewports",
    "render_viewports": "batch.viewports",
    "load_cameras": "formats.camera_files",
    "assert_matches": "formats.comparing",
    "compare": "formats.comparing",
    "load_environment": "formats.environments",
    "VideoWriter": "formats.video",
    "convert_pose": "maths.conventions",
    "convert_projection": "maths.conventions",
    "isolines": "scene.contours",
    "isosurface": "scene.contours",
    "demo_scene": "scene.demo",
    "normalize": "scene.normalizing",
    "load_view": "viewer",
    "view": "viewer",
    "render_batch": "batch.run",
    "magnify_triangle": "inspector.magnifier",
    "pixel_history": "inspector.history",
    "profile": "inspector.counting",
    "stage_sheet": "inspector.sheet",
    "trace_vertex": "inspector.vertex_trace",
}
"""They take many modules that a first frame need not wait for."""

if TYPE_CHECKING:
    from renderer.batch.filming import render_video
    from renderer.batch.labels import Label, render_labels
    from renderer.batch.run import render_batch
    from renderer.batch.viewports import Viewport, render_viewports
    from renderer.formats.camera_files import load_cameras
    from renderer.formats.comparing import assert_matches, compare
    from renderer.formats.environments import load_environment
    from renderer.formats.video import VideoWriter
    from renderer.inspector.counting import profile
    from renderer.inspector.history import pixel_history
    from renderer.inspector.magnifier import magnify_triangle
    from renderer.inspector.sheet import stage_sheet
    from renderer.inspector.vertex_trace import trace_vertex
    from renderer.maths.conventions import convert_pose, convert_projection
    from renderer.scene.contours import isolines, isosurface
    from renderer.scene.demo import demo_scene
    from renderer.scene.normalizing import normalize
    from renderer.viewer import load_view, view
else:

    def __getattr__(name: str) -> object:
        if name not in _LOADED_ON_USE:
            raise AttributeError(f"module 'renderer' has no attribute {name!r}")
        return getattr(import_module(f"renderer.{_LOADED_ON_USE[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LOADED_ON_USE})


__version__ = "0.1.0"

__all__ = [
    "AmbientLight",
    "Animation",
    "Camera",
    "Channel",
    "ColorMap",
    "DeviceError",
    "DirectionalLight",
    "DrawState",
    "Environment",
    "Fog",
    "Frame",
    "Frames",
    "Indexed",
    "InputError",
    "Label",
    "Lines",
    "LoadError",
    "Material",
    "Mesh",
    "MorphTarget",
    "Node",
    "Part",
    "PointLight",
    "Points",
    "Renderer",
    "RendererError",
    "RendererWarning",
    "SaveError",
    "Scene",
    "Shader",
    "ShaderError",
    "Skin",
    "SparseVolume",
    "SpotLight",
    "Stencil",
    "Texture",
    "TransferFunction",
    "VideoWriter",
    "Viewport",
    "Volume",
    "assert_matches",
    "box",
    "compare",
    "compute",
    "convert_pose",
    "convert_projection",
    "cylinder",
    "demo_scene",
    "isolines",
    "isosurface",
    "list_devices",
    "load",
    "load_cameras",
    "load_environment",
    "load_view",
    "magnify_triangle",
    "normalize",
    "pixel_history",
    "plane",
    "profile",
    "read_back",
    "render",
    "render_batch",
    "render_labels",
    "render_video",
    "render_viewports",
    "render_views",
    "rotation",
    "scaling",
    "sphere",
    "stage_sheet",
    "torus",
    "trace_vertex",
    "translation",
    "view",
]
