"""Two triangles are cut into thousands, and a height map lifts them."""

import numpy as np

import renderer as rd

EVALUATION = """
layout(triangles, equal_spacing, ccw) in;
uniform sampler2D heights;

float height(vec2 uv) { return texture(heights, uv).r; }

void main() {
    Vertex vertex = input_vertex();
    vec2 uv = vertex.uv, step = vec2(0.01, 0.0);
    vertex.position.y = height(uv);
    vec2 fall = vec2(height(uv - step.xy) - height(uv + step.xy), height(uv - step.yx) - height(uv + step.yx));
    vertex.normal = vec3(fall.x, 0.04, fall.y);
    vertex.color.rgb = mix(vec3(0.1, 0.3, 0.06), vec3(0.7, 0.62, 0.55), smoothstep(0.1, 0.45, height(uv)));
    output_vertex(vertex);
}
"""
v, u = np.mgrid[0:1:128j, 0:1:128j]
heights = 0.5 * np.exp(-14 * ((u - 0.4) ** 2 + (v - 0.4) ** 2)) + 0.05 * np.sin(17 * u) * np.sin(13 * v + 5 * u)
shader = rd.Shader(tess_evaluation=EVALUATION, uniforms={"heights": heights, "tessellation_level": 24})
land = rd.plane(2, material=rd.Material(roughness=0.9, shader=shader))

camera = rd.Camera.look_at((1.8, 1.9, 3), (0, -0.05, 0), yfov=30)
left = rd.Viewport(camera, (0, 0, 300, 210), state=rd.DrawState(polygon="wireframe"))
frame = rd.render_viewports(land, [left, rd.Viewport(camera, (300, 0, 300, 210))], background="white")

if __name__ == "__main__":
    frame.save("terrain.png")
