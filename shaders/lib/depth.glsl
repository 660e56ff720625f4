// Between depths along the camera's axis, and what the depth buffer holds.

#include "lib/view.glsl"

float depth_from_buffer(float z) {
    float near = viewport.z, far = viewport.w;
#if defined(WRITE_DEPTH)
    return near / z;
#elif defined(PERSPECTIVE)
    return near / (z + (1.0 - z) * near / far);
#else
    return mix(far, near, z);
#endif
}

float buffer_from_depth(float depth) {
    float near = viewport.z, far = viewport.w;
#if defined(WRITE_DEPTH)
    return near / depth;
#elif defined(PERSPECTIVE)
    return near / depth * ((far - depth) / (far - near));
#else
    return (far - depth) / (far - near);
#endif
}
