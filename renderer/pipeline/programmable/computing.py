"""Compute shaders that rewrite a mesh's arrays where they are drawn from."""

import math
import re
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from renderer.errors import DeviceError, InputError, ShaderError, did_you_mean
from renderer.gpu.glsl import Source, assemble
from renderer.maths.arrays import Array
from renderer.pipeline.computed import EVER_COMPUTED, Computed, arrays_of
from renderer.pipeline.programmable.joining import Joiner
from renderer.pipeline.programmable.naming import PROVIDED, own_name
from renderer.pipeline.programmable.stages import vector_type
from renderer.pipeline.workbench import Workbench
from renderer.scene.geometry import Geometry
from renderer.scene.glsl_text import GlslText
from renderer.scene.shader import Shader

_VERSION = 430
_GROUP, _GROUPS_IN_A_ROW = 64, 32_768
_BOXES = 1024


class Computer:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._computed: WeakKeyDictionary[Geometry, Computed] = WeakKeyDictionary()

    @property
    def computed(self) -> dict[Geometry, Computed]:
        """Geometry that has been updated since is drawn from its own arrays again."""
        if not self._computed:
            return {}
        return {geometry: own for geometry, own in self._computed.items() if own.token is geometry.data_token}

    def run(self, shader: Shader, geometry: Geometry, steps: int, time: float) -> None:
        bench, text = self._bench, shader.code.texts["compute"]
        if bench.context.mgl.version_code < _VERSION:
            raise DeviceError(
                f"compute shaders need OpenGL 4.3, and {bench.context.renderer_name} has {bench.context.version}. "
                "macOS stops at 4.1: move vertices in a hook there, or with mesh.update"
            )
        arrays = _named_arrays(text, geometry)
        program = bench.programs.made(("compute", text, arrays), partial(_stages, text, arrays))
        own = self.computed.get(geometry) or Computed(bench.context, geometry)
        bench.surfaces.feeder.feed(shader, program)
        program.set("computed_vertices", np.array(own.count, np.int32))
        program.set("frame_time", np.array(time, np.float32))
        storages = {f"Array_{name}": own.buffer(name) for name, _ in arrays}
        for name, declared in shader.uniforms.declared.items():
            if declared.type == "buffer":
                storages[own_name(name)] = bench.surfaces.feeder.buffer(shader, name)
        for binding, (name, buffer) in enumerate(storages.items()):
            program.bind_storage(name, buffer, binding)
        groups = -(-own.count // math.prod(_group_size(text) or (_GROUP,)))
        for _ in range(steps):
            program.dispatch((min(groups, _GROUPS_IN_A_ROW), -(-groups // _GROUPS_IN_A_ROW)))
        written = {name for name, _ in arrays if re.search(rf"\b{name}\s*\[[^;=]*\][\w.\s]*[-+*/]?=(?!=)", text.code)}
        own.note_written(written, self._bounds(own) if "positions" in text.words else own.bounds)
        self._computed[geometry] = own
        EVER_COMPUTED.add(geometry)

    def read(self, source: Geometry | Shader, name: str) -> Array:
        if isinstance(source, Shader):
            if source.uniforms.declaration_of(name).type != "buffer":
                raise InputError(f"{name} is a uniform, and only a buffer block can be read back")
            data = self._bench.surfaces.feeder.buffer(source, name).read()
            return np.frombuffer(data, source.uniforms[name].dtype).reshape(source.uniforms[name].shape).copy()
        if name not in (widths := arrays_of(source)):
            raise InputError(f"{source!r} has no {name!r}; it has {', '.join(widths)}.{did_you_mean(name, widths)}")
        return (self.computed.get(source) or Computed(self._bench.context, source)).read(name)

    def _bounds(self, own: Computed) -> Array:
        program = self._bench.programs.made("bounds", lambda: {"compute": assemble(["bounds.comp"], {}, _VERSION)})
        boxes = self._bench.kept((1, 1), "boxes", partial(self._bench.context.mgl.buffer, reserve=32 * _BOXES))
        program.bind_storage("Points", own.buffer("positions"), 0)
        program.bind_storage("Boxes", boxes, 1)
        program.dispatch((_BOXES // _GROUP, 1))
        corners = np.frombuffer(boxes.read(), np.float32).reshape(-1, 2, 4)[..., :3]
        bounds = np.array([corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)], np.float64)
        return bounds if (bounds[0] <= bounds[1]).all() else own.bounds


def _named_arrays(text: GlslText, geometry: Geometry) -> tuple[tuple[str, int], ...]:
    """The name and width of each of the geometry's that the text indexes, and does not declare for itself."""
    widths = arrays_of(geometry)
    indexed = set(re.findall(r"(?<![\w.])(\w+)\s*\[", text.code))
    for each in text.declarations:
        indexed -= {each.name, *re.findall(r"\w+", each.body if each.kind == "block" else "")}
    for name in indexed & {"normals", "colors", "uvs", "face_corners"} - widths.keys():
        raise ShaderError(f"{text.origins[0].file} uses {name}, and {geometry!r} has none")
    return tuple((name, width) for name, width in widths.items() if name in indexed)


def _group_size(text: GlslText) -> tuple[int, ...]:
    written = re.findall(r"\blocal_size_([xyz])\s*=([^,)]*)", text.code)
    sizes = {axis: text.macros.get(size.strip(), size).strip() for axis, size in written}
    if not all(size.isdecimal() and int(size) for size in sizes.values()):
        raise ShaderError(f"{text.origins[0].file} must give its local_size as plain numbers, or macros for them")
    return tuple(int(sizes.get(axis, 1)) for axis in "xyz") if sizes else ()


def _stages(text: GlslText, arrays: tuple[tuple[str, int], ...]) -> dict[str, Source]:
    size = _group_size(text)
    defines: dict[str, object] = {"GROUP": f"uvec3{size or (_GROUP, 1, 1)}", **({"OWN_GROUPS": 1} if size else {})}
    glue = [
        f"layout(std430) readonly buffer Array_{name} {{ int {name}[]; }};"
        if name == "face_corners"
        else f"layout(std430) buffer Array_{name} {{ {vector_type(width)} {own_name(name)}[]; }};"
        for name, width in arrays
    ]
    joiner = Joiner("compute", text, PROVIDED["compute"], generated=tuple(name for name, _ in arrays))
    return {"compute": joiner.joined(defines, "\n".join(glue), _VERSION)}
