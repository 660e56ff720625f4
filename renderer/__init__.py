"""A fast, exact GPU renderer for Python, on real OpenGL shaders."""

from renderer.errors import DeviceError, InputError, LoadError, RendererError, RendererWarning, SaveError, ShaderError
from renderer.formats.environments import load_environment
from renderer.formats.frame import Frame, Frames
from renderer.formats.loading import load
from renderer.gpu.devices import list_devices
from renderer.maths.indexed import Indexed
from renderer.maths.transforms import rotation, scaling, translation
from renderer.pipeline.renderer import Renderer, render, render_views
from renderer.scene.animation import Animation, Channel
from renderer.scene.camera import Camera
from renderer.scene.deformation import MorphTarget
from renderer.scene.demo import demo_scene
from renderer.scene.environment import Environment
from renderer.scene.geometry import Lines, Mesh, Part, Points
from renderer.scene.graph import Scene
from renderer.scene.lights import AmbientLight, DirectionalLight, PointLight, SpotLight
from renderer.scene.material import Material
from renderer.scene.node import Node, Skin
from renderer.scene.shapes import box, cylinder, plane, sphere, torus
from renderer.scene.texture import Texture
from renderer.viewer import load_view, view

__version__ = "0.1.0"

__all__ = [
    "AmbientLight",
    "Animation",
    "Camera",
    "Channel",
    "DeviceError",
    "DirectionalLight",
    "Environment",
    "Frame",
    "Frames",
    "Indexed",
    "InputError",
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
    "ShaderError",
    "Skin",
    "SpotLight",
    "Texture",
    "box",
    "cylinder",
    "demo_scene",
    "list_devices",
    "load",
    "load_environment",
    "load_view",
    "plane",
    "render",
    "render_views",
    "rotation",
    "scaling",
    "sphere",
    "torus",
    "translation",
    "view",
]
