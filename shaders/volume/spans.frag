// For each pixel, its first sample's span, and the one that differs most from that, if any differs enough.

#include "volume/depths.glsl"

uniform float tolerance;

layout(location = 0) out vec4 out_first;
layout(location = 1) out vec4 out_second;  // With 1 if there is one.

void main() {
    vec3 first = span_of(0);
    vec4 second = vec4(vec3(1e30), 0.0);
    // A surface that is only slanted gives its samples different depths too.
    float most = max(tolerance, 2.0 * pixel_height(first.y < 1e30 ? first.y : 0.0));
    for (int i = 1; i < SAMPLES; i++) {
        vec3 span = span_of(i);
        if (difference(span, first) > most) second = vec4(span, 1.0);
        most = max(most, difference(span, first));
    }
    out_first = vec4(first, 1.0);
    out_second = second;
}
