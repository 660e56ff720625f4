// What a material is like at one point, before any light. A variant without some feature holds constants
// in that feature's fields, and the compiler removes whatever depends on them.

struct Surface {
    vec3 base_color;
    float alpha;
    float alpha_cutoff;
    float metallic;
    float roughness;
    float occlusion;
    vec3 emissive;

    vec3 position;  // In world space. These three are for users' code.
    vec2 uv;
    vec3 to_eye;

    // Each normal is unit, in world space, and of the side that is seen.
    vec3 normal;
    vec3 smooth_normal;  // Without the normal map.
    vec3 facet;          // The triangle's own.
    float curvature;     // How fast `smooth_normal` turns, in radians for each scene unit.

    float ior;
    vec3 f0;  // The dielectric's reflectance head on, and at a grazing angle.
    float f90;
    float clearcoat;
    float clearcoat_roughness;
    vec3 clearcoat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float transmission;
    float thickness;  // In scene units.
    vec3 absorption;  // For each scene unit.
    float dispersion;
    float diffuse_transmission;
    vec3 diffuse_transmission_color;
    float iridescence;
    float film_ior;
    float film_thickness;  // In nanometres.
    float anisotropy;
    vec3 grain;  // The direction in which highlights stretch.
};

// The share of light that crosses the volume: Beer's law.
vec3 transmittance(Surface surface) {
    return exp(-surface.absorption * surface.thickness);
}
