// Fog, by the distance from the eye. It is mixed in after tone mapping, so it meets a background of its colour.

#include "lib/maths.glsl"

uniform vec3 fog_color;  // Linear.
uniform vec2 fog_ramp;   // A factor for the distance, and what is then added.

// The share of a surface's colour that the fog replaces.
float fog_share(float reach) {
    float thickness = reach * fog_ramp.x + fog_ramp.y;
#if defined(FOG_LINEAR)
    return saturate(thickness);
#elif defined(FOG_SQUARED)
    return 1.0 - exp(-thickness * thickness);
#else
    return 1.0 - exp(-max(thickness, 0.0));
#endif
}

vec3 fogged(vec3 color, float alpha, float reach) {
#if defined(BLEND_ADD) || defined(BLEND_SCREEN) || defined(BLEND_SUBTRACT)
    return color * (1.0 - fog_share(reach));  // What is behind has had its fog already.
#elif defined(BLEND_MULTIPLY)
    return mix(color, vec3(1.0), fog_share(reach));
#else
    return mix(color, fog_color * alpha, fog_share(reach));
#endif
}
