// The depths that a part of the clouds lies between, for one sample.

#include "lib/depth.glsl"
#include "lib/stage.glsl"

uniform STAGE solid_depth;
uniform STAGE peeled_depth;  // The see-through layer in front.
uniform STAGE behind_depth;  // The one behind.

float depth_in(STAGE depths, int sample_index) {
    float z = texelFetch(depths, ivec2(gl_FragCoord.xy), sample_index).r;
    return z > 0.0 ? depth_from_buffer(z) : 1e30;
}

// The front, the back, and the solid surface. Past a pixel's last layer there is nothing left to draw.
vec3 span_of(int sample_index) {
    vec3 span = vec3(-1e30, vec2(depth_in(solid_depth, sample_index)));
#ifdef HAS_FRONT
    span.x = depth_in(peeled_depth, sample_index);
#endif
#ifdef HAS_BACK
    span.y = min(span.y, depth_in(behind_depth, sample_index));
#endif
    return span.x < span.y ? span : vec3(1e30);
}

float difference(vec3 span, vec3 other) {
    vec3 apart = abs(span - other);
    return apart.x + apart.y;
}
