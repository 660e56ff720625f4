"""Compiled shader variants, and their uniforms."""

import re
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import moderngl

from renderer.errors import ShaderError
from renderer.gpu.context import Context
from renderer.gpu.glsl import Source, assemble
from renderer.maths.arrays import Array

Defines = tuple[tuple[str, object], ...]
USER_PREFIX = "user_"
"""Goes before the names in a user's text that the built-in shaders use too."""
_FAILURE = re.compile(r"\s*GLSL (?:Compiler|Linker) failed\s*(?:(?:(\w+)_shader|Program)\s+=+\s)?(.*)", re.DOTALL)
_MOST_PROGRAMS = 96
"""Each takes llvmpipe about 3 MB, and a data set has no end of variants. A resident scene keeps its own besides."""


def defines_of(flags: Mapping[str, object]) -> dict[str, object]:
    """A define for each flag that is set."""
    return {name: 1 for name, is_set in flags.items() if is_set}


class Program:
    """Linked stages. `slots` gives each sampler its texture unit, and each block its binding.

    `captured` names the outputs that transform feedback keeps.
    """

    def __init__(
        self, context: Context, stages: Mapping[str, Source], slots: Mapping[str, int], captured: tuple[str, ...] = ()
    ) -> None:
        texts = {f"{stage}_shader": source.text for stage, source in stages.items()}
        try:
            if "compute" in stages:
                self._program = context.mgl.compute_shader(texts["compute_shader"])
            else:
                self._program = context.mgl.program(**texts, varyings=captured)
        except moderngl.Error as error:
            raise ShaderError(_explained(str(error), stages)) from None
        context.counters.compiles += 1
        self._context = context
        self.name = stages["fragment"].origins[-1][0] if "fragment" in stages else ""
        self.takes_patches = "tess_evaluation" in stages
        self._members: dict[str, Any] = {name: self._program[name] for name in self._program}
        self._written: dict[str, bytes] = {}
        self._initial: dict[str, bytes] = {}
        self._no_vertices: Any = None
        for name, member in self._members.items():
            if isinstance(member, moderngl.UniformBlock):
                member.binding = slots[name]
            elif name in slots and isinstance(member, moderngl.Uniform):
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

    def set_integer(self, name: str, value: int) -> None:
        """Unlike `set`, it does not bind the program, which transform feedback forbids."""
        if name in self._members:
            self._context.gl.glProgramUniform1i(self._program.glo, self._members[name].location, value)

    def set_own(self, values: Mapping[str, Array]) -> None:
        """Write a user's uniforms. Those that another user wrote, and any end of an array, get their first values."""
        for name in values.keys() & self._members.keys() - self._initial.keys():
            self._initial[name] = self._members[name].read()
        for name, initial in self._initial.items():
            data = values[name].tobytes()[: len(initial)] if name in values else b""
            if self._written.get(name) != (data := data + initial[len(data) :]):
                self._written[name] = data
                self._members[name].write(data)

    def bind_storage(self, name: str, buffer: Any, binding: int) -> None:
        if name in self._members:
            self._members[name].binding = binding
            buffer.bind_to_storage_buffer(binding)

    def dispatch(self, groups: tuple[int, int]) -> None:
        """Run a compute shader. Whatever follows sees what it wrote."""
        self._program.run(*groups)
        self._context.mgl.memory_barrier()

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
        self._compiled: dict[Hashable, Program] = {}

    def get(self, vertex: str, fragment: str, defines: Defines = ()) -> Program:
        """From files in shaders/."""

        def stages() -> dict[str, Source]:
            return {"vertex": assemble([vertex], dict(defines)), "fragment": assemble([fragment], dict(defines))}

        return self.made((vertex, fragment, defines), stages)

    def made(
        self, key: Hashable, stages: Callable[[], Mapping[str, Source]], captured: tuple[str, ...] = ()
    ) -> Program:
        """From whatever sources the key stands for."""
        program = self._compiled.pop(key, None) or Program(self._context, stages(), self._slots, captured)
        self._compiled[key] = program
        if len(self._compiled) > _MOST_PROGRAMS:
            del self._compiled[next(iter(self._compiled))]
        return program


def _explained(failure: str, stages: Mapping[str, Source]) -> str:
    match = _FAILURE.match(failure)
    stage, log = (match[1], match[2].strip()) if match else ("", failure)
    log = re.sub(rf"\b{USER_PREFIX}(\w+)", lambda name: name[0] if _is_written(name[0], stages) else name[1], log)
    if stage in stages:
        return f"the {stage.replace('_', ' ')} shader does not compile:\n{stages[stage].explain(log)}"
    files = dict.fromkeys(origin[0] for source in stages.values() for origin in source.origins if len(origin) > 2)
    return f"the stages{' of ' * bool(files)}{', '.join(files)} do not link:\n{log}"


def _is_written(name: str, stages: Mapping[str, Source]) -> bool:
    """Whether a user wrote this very name."""
    return any(name in origin[2] for source in stages.values() for origin in source.origins if len(origin) > 2)


class UniformBlock:
    """A std140 block's storage. Its members are all vec4 or mat4, so a float32 array has the same layout."""

    def __init__(self, context: Context, binding: int, size: int) -> None:
        self._buffer = context.mgl.buffer(reserve=size, dynamic=True)
        self._buffer.bind_to_uniform_block(binding)

    def write(self, values: Array) -> None:
        self._buffer.orphan()  # The last view may still be reading the old values.
        self._buffer.write(values)
