"""A fast, exact GPU renderer for Python, on real OpenGL shaders."""

from renderer.errors import DeviceError, InputError, LoadError, RendererError, RendererWarning, SaveError, ShaderError
from renderer.formats.loading import load
from renderer.maths.indexed import Indexed
from renderer.maths.transforms import rotation, scaling, translation
from renderer.scene.camera import Camera
from renderer.scene.environment import Environment
from renderer.scene.geometry import Lines, Mesh, Part, Points
from renderer.scene.graph import Scene
from renderer.scene.lights import AmbientLight, DirectionalLight, PointLight, SpotLight
from renderer.scene.material import Material
from renderer.scene.node import Node
from renderer.scene.texture import Texture

__version__ = "0.1.0"
