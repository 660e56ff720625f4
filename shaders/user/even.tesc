// What a tessellation evaluation shader gets when it comes with no control shader.

layout(vertices = 3) out;

uniform float tessellation_level = 16.0;  // [1, 64]

void main() {
    for (int edge = 0; edge < 4; edge++) gl_TessLevelOuter[edge] = tessellation_level;
    gl_TessLevelInner[0] = gl_TessLevelInner[1] = tessellation_level;
}
