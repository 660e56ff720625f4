// Where a surface stands in a map of depths that was drawn from a light.
//
// Each texel is compared with the surface's own plane at that texel's centre, so a surface never shadows
// itself, and the only bias needed is measured in texels: it holds at any scale.
// Isidoro 2006, "Shadow Mapping: GPU-based Tips and Techniques".

#include "lib/maths.glsl"

struct Footing {
    vec2 place;   // In texels.
    float depth;
    vec2 slope;   // The plane's change in depth for each texel.
    float texel;  // A texel's width there, in scene units.
};

// The matrix gives clip x, y and w, and the depth as z. `facet` is the plane's normal, on the light's side.
Footing footing_in(mat4 map_from_relative, float map_size, vec3 position, vec3 facet, float clearance) {
    mat4 rows = transpose(map_from_relative);
    float narrowest = min(dot(rows[0].xyz, rows[0].xyz), dot(rows[1].xyz, rows[1].xyz));
    float texel = 2.0 * dot(rows[3], vec4(position, 1.0)) * inversesqrt(narrowest) / map_size;
    vec4 clip = map_from_relative * vec4(position + facet * (clearance * texel), 1.0);
    vec2 flat_place = clip.xy / clip.w;

    vec3 across = rows[0].xyz - flat_place.x * rows[3].xyz, down = rows[1].xyz - flat_place.y * rows[3].xyz;
    float facing = dot(facet, cross(across, down));
    vec2 slope = vec2(dot(rows[2].xyz, cross(down, facet)), dot(rows[2].xyz, cross(facet, across)));
    // Edge on to the light, the plane's slope is endless.
    slope *= 2.0 * clip.w / map_size * (facing < 0.0 ? -1.0 : 1.0) / max(abs(facing), narrowest / 32.0);
    return Footing((flat_place * 0.5 + 0.5) * map_size, clip.z, slope, texel);
}

// How far in front of the plane the surface in a texel is. It blocks the light if this is above 0.
float gap_to(Footing footing, vec2 texel_centre, float depth) {
    return footing.depth + dot(footing.slope, texel_centre - footing.place) - depth;
}
