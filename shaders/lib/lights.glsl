// The lights of one view, in relative space.

struct Light {
    vec4 position;   // And 1 / range^2, which is 0 for no limit.
    vec4 direction;  // The way that the light travels, and the scale of the cone's ramp.
    vec4 color;      // Times the intensity, and the offset of the cone's ramp.
};

layout(std140) uniform Lighting {
    mat4 environment_from_world;
    vec4 irradiance_terms[9];  // Irradiance over pi, as a polynomial in the normal, with ambient light added.
    vec4 ambient;              // Its radiance, and the environment's intensity.
    vec4 grading;              // x is the exposure.
    Light lights[256];         // The directional ones come first.
};
