"""The names that a user's GLSL takes from the renderer, and keeping its own apart from the built-in shaders'."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from renderer.gpu.glsl import lines_of
from renderer.gpu.programs import USER_PREFIX
from renderer.resources import SHADERS
from renderer.scene.glsl_text import declarations_in, without_comments, words_in
from renderer.scene.shader import HOOKS


class Provided(NamedTuple):
    type: str
    """The one that it has where the text does not declare it."""
    value: str
    """GLSL, which may be wider than the type."""


_ALWAYS = {"time": Provided("float", "frame_time")}
EVERYWHERE = _ALWAYS | {
    "world_from_object": Provided("mat4", "item_world_from_object(CURRENT_ITEM)"),
    "view_from_object": Provided("mat4", "camera_view_from_world * item_world_from_object(CURRENT_ITEM)"),
    "clip_from_object": Provided("mat4", "item_clip_from_object(CURRENT_ITEM)"),
    "view_from_world": Provided("mat4", "camera_view_from_world"),
    "clip_from_view": Provided("mat4", "camera_clip_from_view"),
    "clip_from_world": Provided("mat4", "camera_clip_from_world"),
    "normal_matrix": Provided("mat3", "transpose(inverse(item_pose(CURRENT_ITEM).axes))"),
    "eye_position": Provided("vec3", "vec4(eye_high.xyz, 1.0)"),
    "resolution": Provided("vec2", "vec4(picture_span.zw, 1.0, 1.0)"),
    "node_id": Provided("int", "item_node_id(CURRENT_ITEM)"),
}
"""In every stage that draws surfaces."""
_NUMBERED = {"gl_PrimitiveID": Provided("int", "first_element + gl_PrimitiveID")}
PROVIDED = {
    "vertex": EVERYWHERE
    | {
        "in_position": Provided("vec3", "vec4(given_vertex.position, 1.0)"),
        "in_normal": Provided("vec3", "vec4(safe_normalize(given_vertex.normal), 0.0)"),
        "in_tangent": Provided("vec4", "given_vertex.tangent"),
        "in_color": Provided("vec4", "given_vertex.color"),
        "in_uv": Provided("vec2", "vec4(given_vertex.uv, 0.0, 1.0)"),
    },
    "tess_control": EVERYWHERE | _NUMBERED,
    "tess_evaluation": EVERYWHERE | _NUMBERED,
    "geometry": EVERYWHERE | {"gl_PrimitiveIDIn": Provided("int", "first_element + gl_PrimitiveIDIn")},
    "fragment": EVERYWHERE
    | _NUMBERED
    | {
        "v_position": Provided("vec3", "vec4(given_surface.position, 1.0)"),
        "v_normal": Provided("vec3", "vec4(given_surface.smooth_normal, 0.0)"),
        "v_color": Provided("vec4", "vertex_color()"),
        "v_uv": Provided("vec2", "vec4(given_surface.uv, 0.0, 1.0)"),
        "object_position": Provided("vec3", "vec4(v_stored_position + POSED_ANCHOR, 1.0)"),
        "gl_FragCoord": Provided("vec4", "classic_frag_coord()"),
        "gl_PointCoord": Provided("vec2", "classic_point_coord()"),
    },
    "post": _ALWAYS
    | {
        "resolution": Provided("vec2", "vec4(textureSize(frame_color, 0), 1.0, 1.0)"),
        "v_uv": Provided("vec2", "vec4(gl_FragCoord.xy / vec2(textureSize(frame_color, 0)), 0.0, 1.0)"),
    },
    "compute": _ALWAYS
    | {
        "vertex_count": Provided("int", "computed_vertices"),
        "vertex_index": Provided("int", "invocation_index(GROUP)"),
    },
}
"""In each stage. A text may declare them as uniforms or inputs, or use them undeclared."""
PROVIDED_NAMES = frozenset().union(*PROVIDED.values())
STOOD_IN_FOR = ("main", *HOOKS, "EmitVertex", "dFdy", "gl_FragDepth", "gl_FragColor")
"""The stages in shaders/user have their own of each."""
LATER_KEYWORDS = ("sample", "patch", "precise", "subroutine")
"""A text for a version before 400 may use them as names."""
_FIELDS = r"(?P<head>\b(?:struct|in|out|buffer)\s+\w+\s*)(?P<fields>\{[^}]*\})(?P<instance>(?=\s*\w))?"


def renamed(code: str, names: Iterable[str]) -> str:
    """With `own_name` for each of these. Fields keep theirs, as they do after a dot."""
    choice = "|".join(sorted(name for name in names if own_name(name) != name))

    def within(text: str, pattern: str = rf"(?<![\w.])(?:{choice})\b") -> str:
        return re.sub(pattern, lambda name: own_name(name[0]), text)

    def rename(match: re.Match[str]) -> str:
        if match["fields"] is None:
            return own_name(match[0])
        if match["instance"] is None and not match["head"].startswith("struct"):
            return within(match[0])  # The members of a block with no instance are globals.
        types_and_lengths = rf"(?<![\w.])(?:{choice})(?=\s+\w)|(?<=\[)(?:{choice})(?=\])"
        return within(match["head"]) + within(match["fields"], types_and_lengths)

    return re.sub(rf"{_FIELDS}|(?<![\w.])(?:{choice})\b", rename, code)


def own_name(name: str) -> str:
    """What something that a user declares is called in the program."""
    is_taken = name in _built_in_names() or name in (*STOOD_IN_FOR, *LATER_KEYWORDS) or name.startswith("gl_")
    return USER_PREFIX + name.removeprefix("gl_") if is_taken else name


@cache
def built_in_macros() -> frozenset[str]:
    return frozenset(re.findall(r"\b(?!GL_)[A-Z][A-Z\d_]+\b", _built_in_code()))


@cache
def _built_in_names() -> frozenset[str]:
    code = _built_in_code()
    members = (words_in(each.body) for each in declarations_in(code) if each.kind == "block")
    code, removed = re.sub(r"(?m)^\s*#.*", "", code), 1
    while removed:
        code, removed = re.subn(r"\{[^{}]*\}|\([^()]*\)", " ", code)
    return words_in(code).union(*members)


@cache
def _built_in_code() -> str:
    paths = SHADERS / "surface.frag", *SHADERS.glob("lib/*.glsl"), *SHADERS.glob("user/*.glsl")
    return without_comments(
        "\n".join(line for path in paths for line in lines_of(path.relative_to(SHADERS).as_posix()))
    )
