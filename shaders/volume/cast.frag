// Ray casting, for the modes that are seen through.

#include "volume/composite.glsl"
#include "volume/contrast.glsl"
#include "volume/projections.glsl"
#include "volume/write.glsl"

#ifdef COMPOSITE
#define TRACE composite
#else
#define TRACE project
#endif

uniform sampler2D volume_edges;

void main() {
    vec3 surfaces = surfaces_at(gl_FragCoord.xy);
    if (surfaces.x >= surfaces.y) discard;
#ifdef AT_EDGES
    if (!is_edge(volume_edges, ivec2(gl_FragCoord.xy))) discard;
    Glow glow = NO_GLOW;
    // The rotated grid that multisampling uses. The bound is unknown to the compiler, so that it keeps one copy of the body.
    vec2 offset = vec2(0.375, 0.125);
    for (int i = 0; i < (gl_FragCoord.x > 0.0 ? 4 : 0); i++) {
        add(glow, TRACE(ray_through(gl_FragCoord.xy + offset), surfaces), 0.25);
        offset = vec2(-offset.y, offset.x);
    }
#else
    Glow glow = TRACE(ray_through(gl_FragCoord.xy), surfaces);
#endif
    write_glow(glow.light, glow.display);
}
