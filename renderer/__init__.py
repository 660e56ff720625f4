"""A fast, exact GPU renderer for Python, on real OpenGL shaders."""

from typing import TYPE_CHECKING

from renderer.batch.anywhere import render, render_views
from renderer.batch.filming import render_video
from renderer.batch.labels import Label, render_labels
from renderer.errors import DeviceError, InputError, LoadError, RendererError, RendererWarning, SaveError, ShaderError
from renderer.formats.camera_files import load_cameras
from renderer.formats.comparing import assert_matches, compare
from renderer.formats.environments import load_environment
from renderer.formats.frame import Frame, Frames
from renderer.formats.loading import load
from renderer.formats.video import VideoWriter
from renderer.gpu.devices import list_devices
from renderer.maths.indexed import Indexed
from renderer.maths.transforms import rotation, scaling, translation
from renderer.pipeline.renderer import Renderer, compute, read_back
from renderer.scene.animation import Animation, Channel
from renderer.scene.camera import Camera
from renderer.scene.color_maps import ColorMap
from renderer.scene.contours import isolines, isosurface
from renderer.scene.deformation import MorphTarget
from renderer.scene.demo import demo_scene
from renderer.scene.draw_state import DrawState, Stencil
from renderer.scene.environment import Environment
from renderer.scene.fog import Fog
from renderer.scene.geometry import Lines, Mesh, Part, Points
from renderer.scene.graph import Scene
from renderer.scene.lights import AmbientLight, DirectionalLight, PointLight, SpotLight
from renderer.scene.material import Material
from renderer.scene.node import Node, Skin
from renderer.scene.normalizing import normalize
from renderer.scene.shader import Shader
from renderer.scene.shapes import box, cylinder, plane, sphere, torus
from renderer.scene.texture import Texture
from renderer.scene.transfer import TransferFunction
from renderer.scene.volume import SparseVolume, Volume
from renderer.viewer import load_view, view

if TYPE_CHECKING:
    from renderer.batch.run import render_batch
else:

    def __getattr__(name: str) -> object:
        """Batches take many modules that a first frame need not wait for."""
        if name != "render_batch":
            raise AttributeError(f"module 'renderer' has no attribute {name!r}")
        from renderer.batch.run import render_batch

        return render_batch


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
    "Volume",
    "assert_matches",
    "box",
    "compare",
    "compute",
    "cylinder",
    "demo_scene",
    "isolines",
    "isosurface",
    "list_devices",
    "load",
    "load_cameras",
    "load_environment",
    "load_view",
    "normalize",
    "plane",
    "read_back",
    "render",
    "render_batch",
    "render_labels",
    "render_video",
    "render_views",
    "rotation",
    "scaling",
    "sphere",
    "torus",
    "translation",
    "view",
]
