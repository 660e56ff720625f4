"""Giving a user's program its uniforms, images and buffers, and the camera in classic OpenGL form."""

import re
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from renderer.errors import InputError, ShaderError, warn
from renderer.gpu.context import Context
from renderer.gpu.programs import Program
from renderer.gpu.textures import DeviceTexture, FloatTexture, ImageTexture, Samplers, drop_samplers
from renderer.maths.arrays import Array
from renderer.pipeline.programmable.joining import GIVEN, IS_GIVEN
from renderer.pipeline.programmable.naming import EVERYWHERE, PROVIDED_NAMES, own_name
from renderer.pipeline.shot import Sight
from renderer.pipeline.slots import MOST_OWN_SAMPLERS, SLOTS
from renderer.scene.shader import Shader
from renderer.scene.texture import Texture
from renderer.scene.uniforms import SAMPLERS


class Feeder:
    def __init__(self, context: Context, samplers: Samplers) -> None:
        self._context, self._samplers = context, samplers
        self._held: WeakKeyDictionary[Shader, dict[str, tuple[object, Any]]] = WeakKeyDictionary()
        """By each uniform's name, the value that was uploaded, and where to."""

    def feed(self, shader: Shader, program: Program) -> None:
        values, images = {}, 0
        for name, value in shader.uniforms.items():
            declared = shader.uniforms.declared.get(name)
            if declared is None or declared.type not in (*SAMPLERS, "buffer"):
                is_matrix = shader.uniforms.declaration_of(name).type.startswith("mat")
                values[_in_program(name)] = value = value.swapaxes(-1, -2) if is_matrix else value
                if name in PROVIDED_NAMES:
                    values |= {GIVEN + name: value, IS_GIVEN + name: np.array(1, np.int32)}
        for name, declared in shader.uniforms.declared.items():
            if declared.type in SAMPLERS and program.reads(_in_program(name)):
                if images == MOST_OWN_SAMPLERS:
                    raise ShaderError(f"{shader!r} reads more than {MOST_OWN_SAMPLERS} images")
                values[_in_program(name)] = np.array(self._bind_image(shader, name, SLOTS[f"own_{images}"]), np.int32)
                images += 1
            elif declared.is_zero_matrix and name not in shader.uniforms and program.reads(_in_program(name)):
                matrices = ", ".join(own for own, provided in EVERYWHERE.items() if provided.type.startswith("mat"))
                warn(f"the {declared.type} {name} has no value, so it is zero. The renderer's own are {matrices}")
        # A provided name that the renderer also has for a uniform of its own was renamed, so none is overwritten.
        program.set_own(values)

    def buffer(self, shader: Shader, name: str) -> Any:
        """It keeps what shaders write, until it is given another array."""
        return self._uploaded(shader, name)

    def _bind_image(self, shader: Shader, name: str, unit: int) -> int:
        self._uploaded(shader, name).bind(unit)
        if isinstance(value := shader.uniforms[name], Texture):
            self._samplers.bind(value, unit, 0)
        else:
            drop_samplers(self._context, [unit])
        return unit

    def _uploaded(self, shader: Shader, name: str) -> Any:
        kind = shader.uniforms.declared[name].type
        if name not in shader.uniforms:
            raise ShaderError(f"the {kind} {name} has no value: give it one with uniforms={{{name!r}: ...}}")
        held, value = self._held.setdefault(shader, {}), shader.uniforms[name]
        if name not in held or held[name][0] is not value:
            held[name] = value, self._context.mgl.buffer(value) if kind == "buffer" else self._image(name, value)
        return held[name][1]

    def _image(self, name: str, value: Texture | Array) -> DeviceTexture:
        sides = value.size if isinstance(value, Texture) else value.shape[:-1]
        limit = self._context.max_size if len(sides) == 2 else self._context.mgl.info["GL_MAX_3D_TEXTURE_SIZE"]
        if max(sides) > limit:
            raise InputError(f"uniform {name} has a side of {max(sides)}, and this device's limit is {limit}")
        if isinstance(value, Texture):
            return ImageTexture(self._context, value.pixels, False, value.mip_filter is not None)
        opaque = np.ones((*sides, int(value.shape[-1] == 3)), np.float32)
        return FloatTexture(self._context, np.concatenate([value, opaque], axis=-1))


def _in_program(name: str) -> str:
    return re.sub(r"^\w+", lambda root: own_name(root[0]), name)


class ClassicCamera:
    """A view's matrices as OpenGL's textbooks have them. Near and far are the camera's own, or else the fitted ones."""

    def __init__(self, sight: Sight, zero_to_one: bool) -> None:
        view, camera, fitted = sight.view, sight.view.camera, sight.draw_list
        scale = float(np.linalg.norm(camera.view_from_world[2, :3]))
        near = fitted.near * scale if camera.near is None else camera.near
        far = fitted.far * scale if camera.far is None else camera.far
        # Where nothing is in view, the fitted planes know nothing of the camera's one.
        near, far = (near, far) if near < far else (far / 2, far) if camera.near is None else (near, 2 * abs(near) + 1)
        self.planes = near / scale, far / scale
        self.view_from_world, self.clip_from_view = camera.view_from_world, camera.clip_from_view(view.size, near, far)
        self.view_from_relative = np.eye(4)
        self.view_from_relative[:3, :3] = camera.view_from_world[:3, :3]
        self.classic_from_relative = self.clip_from_view @ self.view_from_relative
        self.device_from_relative = view.device_from_relative(fitted.near, fitted.far, zero_to_one)
        self._sight = sight

    def uniforms(self) -> dict[str, Array]:
        """Those of shaders/user."""
        view, inverse = self._sight.view, np.linalg.inv(self.classic_from_relative)
        from_lens = inverse
        if view.is_perspective:
            from_lens = np.zeros((4, 4))
            from_lens[:3, [0, 1, 3]] = np.linalg.inv(self.classic_from_relative[[0, 1, 3], :3])
        matrices = {
            "camera_view_from_world": self.view_from_world,
            "camera_clip_from_view": self.clip_from_view,
            "camera_clip_from_world": self.clip_from_view @ self.view_from_world,
            "classic_from_relative": self.classic_from_relative,
            "relative_from_classic": inverse,
            "relative_from_lens": from_lens,
            "device_from_classic": self.device_from_relative @ inverse,
        }
        others = {
            "picture_span": (*view.corner, *view.whole_size),
            "frame_time": self._sight.shot.settings.time or 0.0,
            "classic_planes": self.planes,
        }
        return {name: np.asarray(own, np.float32).T for name, own in (matrices | others).items()}
