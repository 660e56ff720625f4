"""Compiled shader variants, and their uniforms."""

from collections.abc import Mapping
from typing import Any

import moderngl

from renderer.errors import ShaderError
from renderer.gpu.context import Context
from renderer.gpu.glsl import assemble
from renderer.maths.arrays import Array

Defines = tuple[tuple[str, object], ...]


class Program:
    """A vertex and a fragment shader. `slots` gives each sampler its texture unit, and each block its binding."""

    def __init__(
        self, context: Context, vertex: str, fragment: str, defines: Defines, slots: Mapping[str, int]
    ) -> None:
        named = dict(defines) | ({"SOFTWARE": 1} if context.is_software else {})
        sources = {"vertex_shader": assemble(vertex, named), "fragment_shader": assemble(fragment, named)}
        try:
            self._program = context.mgl.program(**{stage: source.text for stage, source in sources.items()})
        except moderngl.Error as error:
            failed = sources["vertex_shader" if "vertex_shader" in str(error) else "fragment_shader"]
            raise ShaderError(f"{vertex} with {fragment}: {failed.explain(str(error))}") from None
        context.counters.compiles += 1
        self._context = context
        self._members: dict[str, Any] = {name: self._program[name] for name in self._program}
        self._written: dict[str, bytes] = {}
        self._no_vertices: Any = None
        for name, member in self._members.items():
            if isinstance(member, moderngl.UniformBlock):
                member.binding = slots[name]
            elif name in slots:
                member.value = slots[name]

    def use(self) -> None:
        self._context.gl.glUseProgram(self._program.glo)

    def reads(self, name: str) -> bool:
        return name in self._members

    def set(self, name: str, value: Array) -> None:
        """Write a uniform from an array of its own layout. One that the compiler removed is skipped."""
        if name in self._members and self._written.get(name) != (data := value.tobytes()):
            self._written[name] = data
            member = self._members[name]
            member.write(data[: member.array_length * member.element_size])  # The compiler may drop an array's end.

    def cover_target(self) -> None:
        """Run the fragment shader once for each pixel. The vertex shader must be fullscreen.vert."""
        if self._no_vertices is None:
            self._no_vertices = self._context.mgl.vertex_array(self._program, [])
        self._no_vertices.render(vertices=3)
        self._context.counters.draws += 1


class Programs:
    """Each variant is compiled when it is first asked for."""

    def __init__(self, context: Context, slots: Mapping[str, int]) -> None:
        self._context, self._slots = context, slots
        # moderngl binds a texture there to make or change it, which must unbind nothing that a shader reads.
        context.mgl.default_texture_unit = max(slots.values(), default=0) + 1
        self._compiled: dict[tuple[str, str, Defines], Program] = {}

    def get(self, vertex: str, fragment: str, defines: Defines = ()) -> Program:
        key = vertex, fragment, defines
        program = self._compiled.get(key)
        if program is None:
            program = self._compiled[key] = Program(self._context, *key, self._slots)
        return program


class UniformBlock:
    """A std140 block's storage. Its members are all vec4 or mat4, so a float32 array has the same layout."""

    def __init__(self, context: Context, binding: int, size: int) -> None:
        self._buffer = context.mgl.buffer(reserve=size, dynamic=True)
        self._buffer.bind_to_uniform_block(binding)

    def write(self, values: Array) -> None:
        self._buffer.orphan()  # The last view may still be reading the old values.
        self._buffer.write(values)
