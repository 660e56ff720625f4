"""A user's passes over the finished picture."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from renderer.errors import InputError
from renderer.gpu.glsl import Source, assemble
from renderer.gpu.targets import Target
from renderer.maths.arrays import Array
from renderer.pipeline.output_formats import format_of
from renderer.pipeline.programmable.joining import Joiner
from renderer.pipeline.programmable.naming import PROVIDED
from renderer.pipeline.programmable.stages import color_glue
from renderer.pipeline.settings import POST_INPUTS, Settings
from renderer.pipeline.slots import SLOTS
from renderer.pipeline.workbench import Workbench
from renderer.scene.glsl_text import GlslText


def post_processed(bench: Workbench, settings: Settings, drawn: Mapping[str, Target], lane: int) -> Target:
    """Each pass reads the last one's colour, which is kept in floats between them."""
    picture = drawn["color"]
    for index, shader in enumerate(settings.post):
        is_last, text = index == len(settings.post) - 1, shader.code.texts["fragment"]
        purpose = ("post", lane) if is_last else ("between posts", index % 2)
        result = bench.target(purpose, picture.size, {"color": "rgba8" if is_last else "rgba32f"})
        program = bench.programs.made(("post", text), partial(_stages, text))
        program.set("frame_time", np.array(settings.time or 0, np.float32))
        bench.surfaces.feeder.feed(shader, program)
        for name in drawn.keys() & POST_INPUTS:
            (picture if name == "color" else drawn[name]).bind_as_texture(name, SLOTS[f"frame_{name}"])
        picture = bench.cover(result, program)
    return picture


def post_process_arrays(bench: Workbench, settings: Settings, arrays: Mapping[str, Array]) -> None:
    """For a picture that was put together from several. Its colour is replaced."""
    size = arrays["color"].shape[1::-1]
    if max(size) > bench.context.max_size:
        raise InputError(f"post-processing takes pictures of at most {bench.context.max_size} pixels a side")
    names = sorted(arrays.keys() & POST_INPUTS)
    target = bench.target("before post", size, {name: format_of(name) for name in names})
    for name in names:
        target.write(name, np.pad(arrays[name], ((0, 0), (0, 0), (0, 1))) if name == "normal" else arrays[name])
    post_processed(bench, settings, dict.fromkeys(names, target), lane=0).read_into("color", arrays["color"])


def _stages(text: GlslText) -> dict[str, Source]:
    fragment = Joiner("post", text, PROVIDED["post"]).joined({}, color_glue(text))
    return {"vertex": assemble(["fullscreen.vert"], {}), "fragment": fragment}
