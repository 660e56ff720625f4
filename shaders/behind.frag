// The picture that glass looks through: light, and the depth of the solid surfaces.

#include "lib/backdrop.glsl"
#include "lib/depth.glsl"
#include "lib/ground.glsl"
#include "lib/stage.glsl"

uniform STAGE staged_hdr, veil_hdr, solid_depth;

layout(location = 0) out vec4 out_light;
layout(location = 1) out vec2 out_depth;

void main() {
    vec2 pixel = min(gl_FragCoord.xy, viewport.xy - 0.5);  // The target is a little larger than the frame.
    out_light = resolve(staged_hdr, veil_hdr, ivec2(pixel));
    out_light.a += ground_shadow(pixel) * (1.0 - out_light.a);
#ifndef ENVIRONMENT_BACKGROUND
    // The environment is left out, because glass looks it up in the direction of its own bent ray.
    vec4 behind = background(pixel);
    out_light += vec4(behind.rgb, 1.0) * behind.a * (1.0 - out_light.a);
#endif
    float z = texelFetch(solid_depth, ivec2(pixel), 0).r;
    out_depth = z > 0.0 ? vec2(depth_from_buffer(z), 1.0) : vec2(0.0);
}
