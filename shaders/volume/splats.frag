#define VARYING in
#include "volume/ray.glsl"
#include "volume/splat.glsl"
#include "volume/write.glsl"

void main() {
    float squared = dot(v_offset, v_offset);
    if (squared > SPLAT_REACH * SPLAT_REACH) discard;
    // The share of the Gaussian that lies within the ray's span. This cubic is within 0.02 of its integral.
    vec2 span = overlap(ray_through(gl_FragCoord.xy).span, surfaces_at(gl_FragCoord.xy).xy);
    vec2 before = smoothstep(-2.0, 2.0, clamp((span - v_splat.y) / v_splat.z, -2.0, 2.0));
    float alpha = opacity_of(v_splat.x * exp(-0.5 * squared) * max(before.y - before.x, 0.0));
    write_glow(vec4(v_light, 1.0) * alpha, vec4(v_display, 1.0) * alpha);
}
