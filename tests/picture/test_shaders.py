"""The user's own GLSL: hooks, whole stages, their values, and their errors."""

import gc
import pickle
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import renderer as rd
from tests.picture import reference
from tests.picture.checks import assert_alike, assert_everywhere, assert_identical, assert_shows
from tests.picture.props import (
    CARD_UVS,
    DATA,
    EVERYTHING,
    HEIGHT,
    MIDDLE,
    SIZE,
    WIDTH,
    card,
    card_points,
    head_on,
    looking,
    nearest_texture,
    pose,
    scene_of,
    soup,
    still_life,
    surfaces_of,
    unlit,
)
from tests.picture.test_deformation import rigid

CAMERA, EYE = looking((1, 2, 5))
SHIFT = "uniform vec3 shift; void move_vertex(inout Vertex vertex) { vertex.position += shift; }"
TEXTBOOK_VERTEX = """#version 330 core
    layout(location = 0) in vec3 in_position;
    uniform mat4 clip_from_view, view_from_world, world_from_object;
    void main() { gl_Position = clip_from_view * view_from_world * world_from_object * vec4(in_position, 1.0); }"""
IDLE = {
    "hooks": {"hooks": SHIFT + "void change_surface(inout Surface s) {} void change_color(inout vec3 c, Surface s) {}"},
    "textbook": {"vertex": TEXTBOOK_VERTEX},
    "vertex": {"vertex": "void main() { output_vertex(input_vertex()); }"},
    "tessellation": {"tess_evaluation": "layout(triangles) in; void main() {}", "uniforms": {"tessellation_level": 1}},
    "geometry": {
        "geometry": """layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        void main() { for (int i = 0; i < 3; i++) { gl_Position = gl_in[i].gl_Position; EmitVertex(); } }"""
    },
}


def painted(fragment, mesh=None, **uniforms):
    material = rd.Material(shader=rd.Shader(fragment=fragment, uniforms=uniforms))
    return scene_of(card(material, uvs=CARD_UVS) if mesh is None else mesh.with_material(material))


def color_of(expression, declarations="", **uniforms):
    scene = painted(f"{declarations}\nout vec4 color; void main() {{ color = {expression}; }}", **uniforms)
    return head_on(scene, outputs="color").color


def seen(scene, **settings):
    return rd.render(scene, CAMERA, **{"size": SIZE, "outputs": EVERYTHING, "samples": 1} | settings)


def sunlit(mesh, matrix=None):
    scene = scene_of(rd.plane(6), rd.DirectionalLight((-1, -3, -1), shadows=True), environment=rd.Environment())
    scene.add(mesh, matrix)
    return scene


def assert_nearly_alike(actual, expected):
    """Rounding may give a few edge pixels to another triangle, or to another side of a shadow."""
    same = actual.instance == expected.instance
    assert same.mean() > 0.995
    assert_allclose(actual.depth[same], expected.depth[same], rtol=1e-4)
    assert (np.abs(actual.color.astype(int) - expected.color).max(axis=-1) > 3).mean() < 0.02


@pytest.mark.parametrize("kind", IDLE)
def test_a_stage_that_changes_nothing_gives_the_built_in_picture(kind, samples):
    texture = np.random.default_rng(0).integers(0, 256, (4, 4, 3), np.uint8)
    ball = rd.sphere(0.7, 12, material=rd.Material(base_color_texture=texture))
    scene = sunlit(ball, rd.translation((0, 0.8, 0)) @ rd.scaling((-1, 1, 1.3)))
    scene.add(ball, rd.translation((1.5, 0.5, 0)))
    outputs = (*EVERYTHING, "face")
    expected = seen(scene, samples=samples, outputs=outputs)
    ball.material.shader = rd.Shader(**IDLE[kind])
    actual = seen(scene, samples=samples, outputs=outputs)
    assert_nearly_alike(actual, expected)
    assert (actual.face == expected.face).mean() > 0.995


def test_the_shader_setting_keeps_lines_points_cut_outs_and_blending():
    scene = still_life(2)
    assert_alike(seen(scene, shader=rd.Shader(**IDLE["hooks"])).outputs, seen(scene).outputs)


@pytest.mark.parametrize("reach", [None, 41])
def test_a_hook_brings_a_mesh_into_view_with_its_shadow_and_its_labels(reach):
    box, outputs = rd.box(0.8), (*EVERYTHING, "barycentric", "position")
    shader = rd.Shader(SHIFT, uniforms={"shift": (-40, 0, 0)}, reach=reach)
    scene = sunlit(rd.Mesh(np.add(box.positions, (40, 1, 0)), box.faces, material=rd.Material(shader=shader)))
    for height in (1, 0.5):
        shader.uniforms["shift"] = -40, height - 1, 0
        expected = seen(
            sunlit(rd.Mesh(np.add(box.positions, (0, height, 0)), box.faces, material=rd.Material())), outputs=outputs
        )
        actual = seen(scene, outputs=outputs)
        assert_array_equal(actual.instance, expected.instance)
        assert_allclose(actual.barycentric, expected.barycentric, atol=1e-3)
        if reach is None:  # A shadow map that is fitted to a wide reach is coarser.
            assert_nearly_alike(actual, expected)


def test_normals_follow_a_hook_unless_it_sets_them():
    tilt = "void move_vertex(inout Vertex v) { v.position.z += 0.5 * v.position.x; %s }"
    for extra, normal in (("", reference.unit((-0.5, 0, 1))), ("v.normal = vec3(0, 0.6, 0.8);", (0, 0.6, 0.8))):
        frame = head_on(scene_of(card(rd.Material(shader=rd.Shader(tilt % extra)), size=(9, 9))))
        assert_allclose(frame.normal[MIDDLE], normal, atol=1e-3)


@pytest.mark.parametrize("stages", [{"hooks": SHIFT, "uniforms": {"shift": (0.3, 0.1, 0)}}, IDLE["textbook"]])
def test_skinning_follows_a_hook_and_precedes_a_whole_stage(stages):
    rng = np.random.default_rng(4)
    mesh, matrix = soup(rng, 6, rd.Material(shader=rd.Shader(**stages))), pose(rng, 0.3, even=True) @ rd.scaling(1.8)
    positions = mesh.positions + stages.get("uniforms", {}).get("shift", 0)
    expected = reference.rasterise([reference.Surface(1, positions, mesh.faces, None, matrix)], EYE)
    assert_shows(seen(rigid(mesh, matrix)), expected)


def test_a_hook_keeps_its_precision_far_from_the_origin():
    far, mesh = np.array([4e6, 3e5, -2e6]), soup(np.random.default_rng(2))
    material = rd.Material(shader=rd.Shader("void move_vertex(inout Vertex v) { v.normal *= 1.0; }"))
    scene = scene_of(rd.Mesh(mesh.positions + far, mesh.faces, material=material))
    camera, eye = looking(np.add(far, (1, 2, 3)), far)
    assert_shows(rd.render(scene, camera, size=SIZE, outputs=DATA), reference.rasterise(surfaces_of(scene), eye))


def test_a_surface_hook_is_lit_and_what_it_discards_casts_no_shadow():
    hook = """void change_surface(inout Surface surface) {
        if (surface.position.x < 0.0) discard;
        surface.base_color = vec3(0, 1, 0); surface.roughness = 1.0; surface.emissive = vec3(2, 0, 0); }"""
    sun = rd.DirectionalLight((0, -3, -1), shadows=True)
    whole = card(rd.Material(shader=rd.Shader(hook)), z=3, size=(21, 7), centre=(0.5, 0))
    half = card(
        rd.Material("lime", roughness=1, emissive="red", emissive_strength=2), z=3, size=(11, 7), centre=(5.5, 0)
    )
    actual, expected = (head_on(scene_of(card(rd.Material()), mesh, sun), size=(46, 29)) for mesh in (whole, half))
    assert_nearly_alike(actual, expected)


def test_hooks_share_varyings_and_each_stage_compiles_only_its_own_functions():
    hooks = """varying float height;
    out float slope;
    out vec2 place;
    float steepness() { return dFdy(height); }
    void move_vertex(inout Vertex v) { height = v.position.y + float(gl_VertexID) * 0.0; }
    void change_surface(inout Surface s) { slope = steepness(); place = s.position.xy; }"""
    scene = scene_of(card(rd.Material(shader=rd.Shader(hooks))), card(unlit(), z=1, size=(3, 3)))
    outputs = head_on(scene, outputs=("slope", "place", "instance"), samples=4).outputs
    is_own = outputs["instance"] == 1
    assert_allclose(outputs["slope"], is_own, atol=1e-4)
    assert_allclose(outputs["place"], card_points()[..., :2] * is_own[..., None], atol=1e-3)
    with pytest.raises(rd.InputError, match=r"each output must be one of .*slope"):
        head_on(scene, outputs="slop")


def test_a_colour_hook_sees_each_light_and_its_shadow():
    hook = """void change_color(inout vec3 color, Surface surface) {
        color = vec3(0.0);
        for (int i = 0; i < light_count; i++) {
            Incident light = incident_light(i, surface);
            color += light.color * light.unblocked * dot(light.direction, surface.normal);
        } }"""
    floor = card(rd.Material(shader=rd.Shader(hook)))
    lights = rd.DirectionalLight((0, -4, -3), 2, color="red", shadows=True), rd.PointLight((0, 0, 2), 8, color="blue")
    hdr = head_on(scene_of(floor, card(z=6, size=(5, 5), centre=(12, 8)), *lights)).hdr
    assert_allclose(hdr[MIDDLE][:3], (1.2, 0, 2), atol=1e-3)
    assert hdr[MIDDLE[0], MIDDLE[1] + 12, 0] == 0


def test_a_fragment_shaders_colour_arrives_byte_for_byte(samples):
    texels = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)
    source = "uniform sampler2D image; in vec2 v_uv; out vec4 c; void main() { c = texture(image, v_uv); }"
    frame = head_on(painted(source, image=nearest_texture(texels)), samples=samples)
    assert_array_equal(frame.color[..., :3], texels)
    assert_allclose(frame.depth, 10)


def test_a_fragment_shader_can_call_the_built_in_lighting():
    source = """#include "lib/color.glsl"
    out vec4 color; void main() { color = vec4(display_color(lit_color(input_surface())), 1.0); }"""
    scene = sunlit(rd.sphere(0.7, 12), rd.translation((0, 1, 0)))
    assert_allclose(seen(scene, shader=rd.Shader(fragment=source)).color, seen(scene).color, atol=1)


def test_window_coordinates_count_from_the_top_left_and_depth_is_classic():
    source = "out vec4 color; out vec4 place; void main() { color = vec4(1); place = gl_FragCoord; }"
    camera = rd.Camera.look_at((0, 0, 10), near=1, far=21)
    place = rd.render(painted(source), camera, size=SIZE, outputs="place").outputs["place"]
    assert_allclose(place[..., :2], reference.pixel_centres(SIZE))
    assert_allclose(place[..., 2:] - (21 * 9 / 200, 0.1), 0, atol=1e-5)


def test_a_written_depth_is_tested_and_reported():
    source = "out vec4 color; void main() { color = vec4(1); gl_FragDepth = v_position.x < 0.0 ? 0.45 : 0.55; }"
    scene = painted(source)
    scene.add(card(z=-0.1))
    scene.add(card(z=-3))
    scene.add(card(z=3, size=(1, 1)))
    frame = rd.render(scene, rd.Camera.orthographic((0, 0, 10), height=HEIGHT, near=0, far=20), size=SIZE, outputs=DATA)
    assert frame.instance[0, [0, -1]].tolist() == [1, 2]
    assert frame.depth[0, 0] == pytest.approx(9)


def test_a_vertex_shader_may_write_clip_space_itself():
    source = "void main() { gl_Position = vec4(in_uv.x - 1.0, 1.0 - in_uv.y, 0.0, 1.0); }"
    scene = scene_of()
    scene.add(card(unlit(shader=rd.Shader(vertex=source)), uvs=CARD_UVS), rd.translation((0, 0, 500)))
    expected = np.zeros((20, 30))
    expected[:10, :15] = 1
    assert_array_equal(seen(scene, size=(30, 20)).instance, expected)


def test_tessellation_makes_a_surface_that_is_lit_and_casts_its_own_shadow():
    control = """layout(vertices = 3) out; uniform float level; patch out float radius;
    void main() { radius = 0.7; barrier();
        gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = level; }"""
    evaluation = """layout(triangles, equal_spacing, ccw) in; patch in float radius;
    void main() { Vertex v = input_vertex(); v.normal = normalize(v.position); v.position = v.normal * radius;
        output_vertex(v); }"""
    shader = rd.Shader(tess_control=control, tess_evaluation=evaluation, uniforms={"level": 24})
    meshes = rd.box(0.1, material=rd.Material(shader=shader)), rd.sphere(0.7, 96, material=rd.Material())
    actual, expected = (seen(sunlit(mesh, rd.translation((0, 0.8, 0)))) for mesh in meshes)
    assert (actual.instance != expected.instance).sum() <= 2
    assert np.abs(actual.color.astype(int) - expected.color).mean() < 0.5


def test_a_geometry_shader_turns_points_into_faces_and_knows_their_numbers():
    source = """layout(points) in; layout(triangle_strip, max_vertices = 4) out;
    void main() { for (int i = 0; i < 4; i++) { Vertex v = input_vertex(0);
        v.position.xy += (vec2(i & 1, i >> 1) - 0.5) * float(3 + 2 * gl_PrimitiveIDIn); emit_vertex(v); } }"""
    points = rd.Points([(-10, 0, 0), (0, 0, 0), (10, 5, 0)], material=unlit(shader=rd.Shader(geometry=source)))
    assert np.bincount(head_on(scene_of(points), outputs="face").face.ravel() + 1)[1:].tolist() == [9, 25, 49]


def test_own_attributes_reach_every_stage_and_follow_updates():
    hooks = """in float lift; in vec2 pair; out vec2 got;
    void move_vertex(inout Vertex v) { v.position.z += lift; }
    void change_surface(inout Surface s) { got = pair; }"""
    mesh = card(rd.Material(shader=rd.Shader(hooks))).with_attributes(pair=[(3, -4)] * 4, lift=np.ones(4))
    scene = scene_of(mesh)
    assert_allclose(head_on(scene).depth, 9)
    mesh.update(lift=np.full(4, 2))
    frame = head_on(scene, outputs=("depth", "got"))
    assert_allclose(frame.depth, 8)
    assert_allclose(frame.outputs["got"] - (3, -4), 0, atol=1e-5)
    with pytest.raises(rd.ShaderError, match=r"<hooks>:1: the mesh has no attribute 'lift'"):
        head_on(scene_of(card(mesh.material)))


@pytest.mark.parametrize(
    ("declarations", "expression", "value"),
    [
        ("uniform float u;", "vec3(u, 0.4, 0.6)", 0.2),
        ("uniform int u;", "vec3(u, 4, 6) / 10.0", np.int64(2)),
        ("uniform bvec2 u;", "vec3(u.x ? 0.2 : 0.0, u.y ? 0.0 : 0.4, 0.6)", (True, False)),
        ("uniform vec3 u;", "u", "#336699"),
        ("uniform mat2x3 u;", "u * vec2(0, 1)", [(9, 0.2), (9, 0.4), (9, 0.6)]),
        ("uniform vec3 u[8];", "u[1] + u[7]", ["red", "#336699"]),
        (
            "struct Light { vec3 ambient; }; uniform Light u; uniform float ambient;",
            "u.ambient",
            {"ambient": "#336699"},
        ),
        ("uniform sampler2D u;", "texture(u, vec2(0.5)).rgb / 100.0", np.full((2, 2, 3), (20.0, 40, 60))),
        (
            "uniform sampler3D u;",
            "texelFetch(u, ivec3(2, 1, 0), 0).rrr * vec3(1, 2, 3)",
            np.pad([[[0.2]]], [(0, 1), (1, 0), (2, 0)]),
        ),
    ],
)
def test_python_values_become_uniforms(declarations, expression, value):
    assert_everywhere(color_of(f"vec4({expression}, 1.0)", declarations, u=value), (51, 102, 153, 255))


def test_shaders_with_one_text_share_a_program_and_not_their_values():
    source = "uniform float red = 0.2, unused; out vec4 color; void main() { color = vec4(red, 0, 0, 1); }"
    with rd.Renderer() as gpu:
        reds, compiles = [], []
        for uniforms in ({"red": 1, "unused": 3}, {}, {"red": 0.6}):
            reds.append(gpu.render(painted(source, **uniforms), size=SIZE, samples=1).color[MIDDLE][0])
            compiles.append(gpu.counters.compiles)
    assert reds == [255, 51, 153]
    assert len(set(compiles)) == 1


def test_a_users_names_may_be_the_renderers_too():
    names = """#define SAMPLES 2
    const float PI = 0.2; uniform vec2 viewport; uniform float mark_size;
    float saturate(float x) { const int LIT = SAMPLES; return x * float(LIT); }"""
    color = color_of("vec4(PI, saturate(viewport.x), mark_size, 1.0)", names, viewport=(0.2, 0), mark_size=0.6)
    assert_everywhere(color, (51, 102, 153, 255))


def test_time_is_the_settings_unless_python_gives_one():
    scene = painted("uniform float time; out vec4 c; void main() { c = vec4(time, resolution.x / 255.0, 0, 1); }")
    assert tuple(head_on(scene, time=0.2).color[MIDDLE]) == (51, WIDTH, 0, 255)
    scene.nodes[0].mesh.material.shader.uniforms["time"] = 0.4
    assert head_on(scene, time=0.2).color[MIDDLE][0] == 102


def test_a_scene_with_a_shader_pickles():
    scene = painted("uniform vec3 u; out vec3 c; void main() { c = u; }", u="teal")
    assert_identical(head_on(pickle.loads(pickle.dumps(scene))), head_on(scene))


def test_post_passes_run_in_order_on_the_finished_picture(samples):
    flip = rd.Shader(fragment="out vec4 c; void main() { c = texture(frame_color, vec2(1.0 - v_uv.x, v_uv.y)); }")
    stamp = """uniform sampler2D frame_color; uniform float scale; out vec4 c; void main() {
        ivec2 pixel = ivec2(gl_FragCoord.xy);
        c = vec4(texelFetch(frame_color, pixel, 0).r, texelFetch(frame_depth, pixel, 0).r * scale,
                 texelFetch(frame_instance, pixel, 0).r / 255.0, 1.0); }"""
    scene, post = still_life(0), [flip, rd.Shader(fragment=stamp, uniforms={"scale": 0.1})]
    plain = seen(scene, samples=samples)
    color = seen(scene, samples=samples, post=post, outputs="color").color
    assert_allclose(color[..., :3], np.dstack([plain.color[:, ::-1, 0], plain.depth * 25.5, plain.instance]), atol=0.51)


def test_post_passes_and_own_outputs_come_after_lens_distortion():
    invert = rd.Shader(fragment="out vec4 c; void main() { c = 1.0 - texture(frame_color, v_uv); }")
    camera = rd.Camera.from_opencv(
        [[30, 0, 22], [0, 30, 14], [0, 0, 1]], rd.translation((0, 0, 3)), SIZE, (-0.2, 0, 0, 0)
    )
    hook = rd.Shader("out float mark; void change_surface(inout Surface s) { mark = 7.0; }")
    plain = rd.render(rd.box(), camera, outputs=("color", "instance"))
    frame = rd.render(rd.box(), camera, post=invert, shader=hook, outputs=("color", "mark"))
    assert_allclose(frame.color, 255 - plain.color, atol=1)
    assert_array_equal(frame.outputs["mark"], 7 * plain.instance)


def test_the_nan_channel_marks_what_is_no_number():
    hook = """uniform float zero; void change_color(inout vec3 c, Surface s) {
        float x = s.position.x;
        c.r = x < -9.0 ? zero / zero : x < 0.0 ? 1.0 / zero : x < 9.0 ? -1.0 : 0.0; }"""
    row = head_on(scene_of(card(rd.Material(shader=rd.Shader(hook)))), channel="nan").color[0, [0, 20, 25, -1], :3]
    assert row[:3].tolist() == [[255, 0, 255], [0, 255, 255], [255, 255, 0]]
    assert len(set(row[3])) == 1


@pytest.mark.parametrize(("start", "newline"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n"), (b"/* caf\xe9\n*/", b"\r")])
def test_files_as_editors_save_them_with_includes_and_errors(tmp_path, start, newline):
    (tmp_path / "my parts").mkdir()
    part, main = tmp_path / "my parts" / "tint.glsl", tmp_path / "flat.FRAG"
    lines = [b"#version 330", b'#include "my parts/tint.glsl" // }', b"out vec4 c;", b"void main() { c = tint(); }"]
    main.write_bytes(start + newline.join(lines))
    part.write_bytes(
        newline.join(
            [
                b'#include "../flat.FRAG"',
                b"uniform float green;",
                b"vec4 tint() {",
                b"  return vec4(1, green, 0, 1);",
                b"}",
            ]
        )
    )
    shader = rd.Shader.from_files(main, uniforms={"green": 0.2})
    assert shader.files == (main, part)
    assert_everywhere(head_on(scene_of(card()), shader=shader).color, (255, 51, 0, 255))
    part.write_bytes(part.read_bytes().replace(b"(1, green", b"(1, gren"))
    with pytest.raises(rd.ShaderError) as caught:
        head_on(scene_of(card()), shader=shader.reloaded())
    assert f"{part}:4: error" in str(caught.value)
    assert "4 |   return vec4(1, gren, 0, 1);" in str(caught.value)
    assert_everywhere(head_on(scene_of(card()), shader=shader).color, (255, 51, 0, 255))


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ({"hooks": SHIFT, "uniforms": {"shfit": 0}}, "no uniform 'shfit'.*Did you mean 'shift'"),
        ({"hooks": SHIFT, "uniforms": {"shift": (1, 2)}}, r"uniform shift must have shape \(3,\)"),
        ({"hooks": "uniform int n;" + SHIFT, "uniforms": {"n": 1.5}}, "cannot hold 1.5"),
        ({"hooks": "void move_vertx(inout Vertex v) {}"}, "Did you mean 'move_vertex'"),
        ({"hooks": "\nvoid move_vertex(inout Vertex v) {"}, "<hooks>:2: the braces"),
        (
            {"hooks": "void move_vertex(inout Vertex v) {\nv.positon = vec3(0); }"},
            r"<hooks>:2: error.*positon(.|\n)*2 \| v.positon",
        ),
        ({"hooks": SHIFT, "vertex": TEXTBOOK_VERTEX}, "which is replaced"),
        ({"vertex": SHIFT}, "Hooks go in the first argument"),
        ({"fragment": "void main() {}"}, "writes no colour"),
        ({"fragment": "out vec4 c; in vec4 lost; void main() { c = lost; }"}, "<fragment>:1: .* does not write 'lost'"),
        (
            {"vertex": "out vec2 a; void main() {}", "fragment": "in vec4 a; out vec4 c; void main() { c = a; }"},
            "<vertex>, <fragment> do not link",
        ),
        (
            {"fragment": "uniform sampler2D s; out vec4 c; void main() { c = texture(s, v_uv); }"},
            "sampler2D s has no value",
        ),
        ({"fragment": "uniform samplerCube s; void main() {}"}, "cannot be a samplerCube"),
        ({"fragment": '#include "lib/colour.glsl"\n'}, "Did you mean 'lib/color.glsl'"),
        (
            {"geometry": "layout(triangles) in;\nvoid main() { emit(); }"},
            "geometry shader does not compile:\n<geometry>:2",
        ),
        ({"tess_control": "void main() {}"}, "needs a tess_evaluation"),
        ({"compute": "void main() {}"}, "draws nothing"),
        ({"fragment": "missing.frag"}, "missing.frag: No such file"),
        ({}, "needs hooks"),
    ],
)
def test_mistakes_are_named(stages, message):
    with pytest.raises(rd.RendererError, match=message):
        head_on(scene_of(card(rd.Material(shader=rd.Shader(**stages)))))


def test_labels_follow_what_a_shader_moves_in_time():
    slide = rd.Shader("void move_vertex(inout Vertex v) { v.position.x += time; }")
    scene = scene_of(card(unlit(shader=slide), size=(5, 5), centre=(-15, 0)), card(z=1, size=(5, 5)))
    label = rd.render_labels(scene, rd.Camera.orthographic((0, 0, 10), height=HEIGHT), size=SIZE, time=13)[1]
    assert label.visible_fraction == pytest.approx(0.4)


def test_a_scene_does_not_keep_the_shaders_that_it_was_drawn_with():
    scene, shader = scene_of(card()), rd.Shader(SHIFT)
    head_on(scene, shader=shader, outputs="color")
    first = weakref.ref(shader)
    del shader
    head_on(scene, shader=rd.Shader(SHIFT), outputs="color")
    gc.collect()
    assert first() is None


def test_points_cannot_be_cut_evenly():
    with pytest.raises(rd.InputError, match="needs a tess_control"):
        head_on(rd.Points(np.eye(3)), shader=rd.Shader(**IDLE["tessellation"]))


def test_shaders_go_through_the_best_quality():
    scene, settings = sunlit(rd.box(0.8), rd.translation((0, 0.6, 0))), {"size": (24, 16), "quality": "best"}
    assert_nearly_alike(seen(scene, shader=rd.Shader(**IDLE["hooks"]), **settings), seen(scene, **settings))
