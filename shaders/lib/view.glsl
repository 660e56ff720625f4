// The camera. "Relative" space is world space with the eye moved to the origin, so that float32
// keeps its precision however far from the world's origin the scene stands.

layout(std140) uniform View {
    mat4 clip_from_relative;  // The image's top row is at y = -1, and z is reversed: 1 is near.
    mat4 ray_from_pixel;      // (x, y, 1) to the ray's direction, scaled to advance one unit of depth.
    mat4 origin_from_pixel;   // (x, y, 1) to where the ray is at depth 0.
    vec4 eye_high;            // The eye in world space, as the sum of two floats.
    vec4 eye_low;
    vec4 forward;             // The camera's axis.
    vec4 depth_from_w;        // depth = x * clip.w + y, for a perspective camera.
    vec4 viewport;            // The width and height in pixels, then the near and far planes' depths.
};

vec3 pixel_ray(vec2 pixel) {
    return mat3(ray_from_pixel) * vec3(pixel, 1.0);
}

vec3 pixel_position(vec2 pixel, float depth) {
    return mat3(origin_from_pixel) * vec3(pixel, 1.0) + pixel_ray(pixel) * depth;
}
