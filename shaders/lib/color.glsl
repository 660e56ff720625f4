// From light to display values.

#include "lib/maths.glsl"

// The sRGB curve of IEC 61966-2-1. The power is a minimax fit in the square root, within 0.04 of a
// byte's step: on a software device, three pow() calls cost as much as a whole light.
vec3 srgb_from_linear(vec3 linear) {
    vec3 root = sqrt(linear);
    vec3 curve = (0.10980486 - 0.06799337 * linear + 0.98771938 * root) - 0.03677808 / (root + 0.24);
    return mix(curve, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

vec3 linear_from_srgb(vec3 srgb) {
    return mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
}

// Every curve is flat long before this, and the squares in them must not overflow.
const float BLINDING = 1e8;

// Khronos PBR Neutral: base colours come through unchanged, and highlights roll off towards white.
vec3 pbr_neutral(vec3 color) {
    const float F90 = 0.04, KNEE = 0.8 - F90, DESATURATION = 0.15;
    // On a processor the time goes on the longest chain of steps, so the least and the most are found side by side.
    float least = min(min(color.r, color.g), min(color.b, 2.0 * F90)), most = min(max3(color), BLINDING);
    float offset = least - least * least / (4.0 * F90);
    color -= offset;
    // Below the knee, what follows leaves the colour as it is. The compressed peak and the fade to
    // white are brought over one denominator, which saves two divisions.
    float peak = max(most - offset, KNEE), span = peak + 1.0 - 2.0 * KNEE;
    float new_peak_spans = span - (1.0 - KNEE) * (1.0 - KNEE);
    float widened = span + DESATURATION * (peak * span - new_peak_spans);
    float scale = new_peak_spans / (widened * peak * span);
    return (color * span + peak * (widened - span)) * scale;
}

// Stephen Hill's fit of the ACES reference and output transforms, with the customary gain of 1 / 0.6.
vec3 aces_fitted(vec3 color) {
    // Written row by row, so the colour multiplies from the left.
    const mat3 INTO = mat3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    const mat3 OUT_OF = mat3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
    vec3 v = (min(color, BLINDING) / 0.6) * INTO;
    return ((v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.432951) + 0.238081)) * OUT_OF;
}

// Linear display values from 0 to 1.
vec3 tone_map(vec3 radiance) {
#if defined(TONE_MAPPING_NEUTRAL)
    radiance = pbr_neutral(radiance);
#elif defined(TONE_MAPPING_ACES)
    radiance = aces_fitted(radiance);
#endif
    return clamp(radiance, 0.0, 1.0);
}
