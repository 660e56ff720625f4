// One sample of how much of the surroundings' light reaches a surface. Many of them, from many ray bundles,
// tell how well lit the things are that a pixel's light has bounced off.

#include "lib/footing.glsl"

uniform sampler2DArray probe_maps;  // The whole scene's depths, from directions that are chosen by their brightness.
uniform mat4 probe_from_relative[2];
uniform vec4 probe_directions[2];  // With each one's layer.

// The light's cosine, negated if the light is blocked. Of two directions, it takes the one that it faces more.
float probe(vec3 position, vec3 facet) {
    int which = int(dot(facet, probe_directions[1].xyz) > dot(facet, probe_directions[0].xyz));
    float size = float(textureSize(probe_maps, 0).x), cosine = saturate(dot(facet, probe_directions[which].xyz));
    Footing footing = footing_in(probe_from_relative[which], size, position, facet, 1.0);
    vec2 centre = floor(footing.place) + 0.5;
    float depth = textureLod(probe_maps, vec3(centre / size, probe_directions[which].w), 0.0).r;
    return gap_to(footing, centre, depth) > 0.0 ? -cosine : cosine;
}
