"""GLSL in the styles of tutorials and Shadertoy. Each text must paint a card red."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import renderer as rd
from renderer.scene.glsl_text import GlslText
from tests.picture.props import MIDDLE, card, head_on, scene_of

RED = "vec4(1, 0, 0, 1)"


def fragment(declarations, expression, **uniforms):
    return {
        "fragment": f"{declarations}\nout vec4 color; void main() {{ color = {expression}; }}",
        "uniforms": uniforms,
    }


def vertex(declarations, statements):
    place = "gl_Position = clip_from_object * vec4(in_position, 1);"
    return {"vertex": f"{declarations}\nvoid main() {{ {statements} {place} }}"}


STYLES = {
    "conditions": fragment(
        """#version 300 es
        #if defined(GL_ES) || __VERSION__ < 130
        in vec3 missing;
        uniform samplerCube sky;
        #include "missing.glsl"
        #else
        #define COLOUR highp vec4
        #endif
        uniform COLOUR tint;""",
        "tint",
        tint="red",
    ),
    "globals that start from provided values": fragment(
        "float twice(float x) { return 2.0 * x; }\nfloat some = sign(resolution.x), all = twice(some) - 1.0;",
        "vec4(all, 0, 0, 1)",
    ),
    "blocks with the renderer's names": vertex(
        """out gl_PerVertex { vec4 gl_Position; }; invariant gl_Position;
        out Vertex { vec4 v_color; } passed_on; out More { float luminance; };""",
        f"passed_on.v_color = {RED}; luminance = 1.0;",
    )
    | fragment("in Vertex { vec4 v_color; } given; in More { float luminance; };", "given.v_color * luminance"),
    "locations": vertex("layout(location = 0) out vec4 tint;", f"tint = {RED};")
    | {
        "fragment": """layout(location = 0) in vec4 v_color;
        layout(location = 1) out vec4 bright; layout(location = 0) out vec4 color;
        void main() { color = v_color; bright = vec4(1); }"""
    },
    "a macro that comes after a name": fragment(
        "uniform vec4 tint;\nvec4 red = tint;\n#define tint red", "tint", tint="red"
    ),
    "a post pass's name": fragment(
        "uniform sampler2D frame_color;", "texture(frame_color, v_uv)", frame_color=[[[1.0, 0, 0]]]
    ),
    "a later keyword": fragment(f"#version 330\nconst vec4 sample = {RED};", "sample"),
    "structs": fragment(
        "uniform struct Light { vec4 color; } lights[2]; struct Maps { sampler2D map; }; uniform Maps luminance;",
        "lights[1].color * texture(luminance.map, vec2(0))",
        lights=[{"color": "blue"}, {"color": "red"}],
        luminance={"map": np.ones((1, 1, 4))},
    ),
    "helpers behind a macro and a global": {
        "hooks": """vec3 red() { return vec3(1, 0, 0); } float one() { return 1.0; }
        #define RED red()
        float gain = one();
        void change_color(inout vec3 color, Surface surface) { color = gain * RED; }"""
    },
}


def drawn(**keywords):
    return head_on(scene_of(card(rd.Material(shading="unlit", shader=rd.Shader(**keywords)))), outputs="color")


@pytest.mark.parametrize("style", STYLES)
def test_a_style_works(style):
    assert_array_equal(drawn(**STYLES[style]).color[MIDDLE], (255, 0, 0, 255))


@pytest.mark.parametrize(
    ("condition", "declared"),
    [
        ("#ifdef TWO", "a"),
        ("#ifndef TWO", "b"),
        ("#ifdef GONE", "b"),
        ("#if TWO > 1 && !(defined GONE || 0)", "a"),
        ("#if TWO == 3 || TWO < 2", "b"),
        ("#if 1\n#elif 1", ""),
        ("#if 0\n#elif TWO", "a"),
        ("#if TWO * 2 == 4", "ab"),
        ("#ifdef GL_ARB_anything", "ab"),
        ("#ifdef GL_ARB_anything\n#elif 1", "a"),
        ("#ifdef GL_ARB_anything\n#undef TWO\n#endif\n#ifdef TWO", "ab"),
    ],
)
def test_only_a_side_that_is_surely_left_out_declares_nothing(condition, declared):
    code = f"#define TWO 2\n#define GONE\n#undef GONE\n{condition}\nfloat a;\n#else\nfloat b;\n#endif"
    assert "".join(each.name for each in GlslText.read(code, "text").declarations) == declared


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        (fragment("#if 0", RED), "an #if with no #endif"),
        (fragment("#line 100", "oops"), "<fragment>:2: .*oops"),
        ({"fragment": "\nout vec4 color\nvoid main() {}"}, "<fragment>:2: this declaration has no ;"),
        (fragment("layout(location = 2) in vec4 tint;", "tint"), "does not write 'tint'"),
        (fragment("struct L { vec4 c; }; uniform L all[1];", "all[0].c", all=[{"c": "red"}] * 2), "has 1 element"),
        ({"geometry": "layout(points) in; void main() {}"}, "takes points, and .* gives it triangles"),
        ({"geometry": "layout(triangles_adjacency) in; void main() {}"}, "takes triangles_adjacency"),
    ],
)
def test_a_mistake_is_named(keywords, message):
    with pytest.raises(rd.RendererError, match=message):
        drawn(**keywords)


def test_a_matrix_with_no_value_is_pointed_out():
    with pytest.warns(rd.RendererWarning, match="mat4 model has no value.*world_from_object"):
        drawn(**fragment("uniform mat4 model;", "model[0] + 1.0"))
