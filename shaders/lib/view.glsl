// The camera. "Relative" space is world space with the eye moved to the origin, so that float32
// keeps its precision however far from the world's origin the scene stands.

layout(std140) uniform View {
    mat4 clip_from_relative;  // The image's top row is at y = -1, and z is reversed: 1 is near.
    mat4 ray_from_pixel;      // (x, y, 1) to the direction of that pixel's ray.
    mat4 start_from_pixel;    // And to where that ray starts, which is the eye unless the camera is parallel.
    vec4 eye_high;            // The eye in world space, as the sum of two floats.
    vec4 eye_low;
    vec4 forward;             // The camera's axis, then a pixel's height at the depth where clip w is 1.
    vec4 viewport;            // The width and height in pixels, then the near and far planes' depths.
};

vec3 pixel_ray(vec2 pixel) {
    return mat3(ray_from_pixel) * vec3(pixel, 1.0);
}

// The point that a pixel shows at a depth.
vec3 pixel_point(vec2 pixel, float depth) {
    vec3 ray = pixel_ray(pixel);
    return mat3(start_from_pixel) * vec3(pixel, 1.0) + ray * (depth / dot(ray, forward.xyz));
}

vec3 way_to_eye(vec3 point) {
#ifdef PERSPECTIVE
    return -normalize(point);
#else
    return -ray_from_pixel[2].xyz;
#endif
}

// Where a point is in the picture, from 0 to 1.
vec2 picture_place(vec3 point) {
    vec4 clip = clip_from_relative * vec4(point, 1.0);
    return clip.xy / max(clip.w, 1e-30) * 0.5 + 0.5;
}

// A pixel's height at a depth, in scene units.
float pixel_height(float depth) {
#ifdef PERSPECTIVE
    return forward.w * depth;
#else
    return forward.w;
#endif
}

// A line that lies in a surface should be seen, so it is depth-tested as if it were this much nearer: two
// pixels' worth, or less in a frame so small that this would let it through things.
float line_lift(float clip_w) {
    return min(2.0, 0.01 * viewport.y) * forward.w * clip_w;
}
