// Finding the see-through surfaces one layer at a time, from the front.
// Everitt 2001, "Interactive Order-Independent Transparency". Depth is reversed: greater is nearer.

#include "lib/stage.glsl"

uniform STAGE solid_depth;
uniform STAGE peeled_depth;  // The last layer's.
uniform STAGE veil_color;    // All the layers so far.

bool is_before_solid(float z, int sample_index) {
    float solid = texelFetch(solid_depth, ivec2(gl_FragCoord.xy), sample_index).r;
#ifdef MAY_BE_SOLID
    return z > solid;  // Where they are equal, it is this very surface.
#else
    return z >= solid;
#endif
}

// A surface within `margin` of the last layer is taken to be that layer's twin.
bool is_unpeeled(float z, float margin, int sample_index) {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    return z + margin < texelFetch(peeled_depth, pixel, sample_index).r && texelFetch(veil_color, pixel, sample_index).a < 0.999;
}

// The next layer's depth is then in solid_depth.
bool is_between_layers(float z, int sample_index) {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    return z >= texelFetch(solid_depth, pixel, sample_index).r && z < texelFetch(peeled_depth, pixel, sample_index).r;
}

bool is_wanted(float z, float margin, int sample_index) {
#ifdef PEEL
    return is_before_solid(z, sample_index) && is_unpeeled(z, margin, sample_index);
#else
    return is_before_solid(z, sample_index);
#endif
}
