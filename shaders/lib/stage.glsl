// Reading targets that may have several samples a pixel. All colours in them are premultiplied.

#if SAMPLES > 1
#define STAGE sampler2DMS
#else
#define STAGE sampler2D
#endif

// The mean over a pixel's samples of the see-through surfaces laid over the solid ones.
vec4 resolve(STAGE solid, STAGE veil, ivec2 pixel) {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < SAMPLES; i++) {
        vec4 color = texelFetch(solid, pixel, i);
#ifdef VEILED
        vec4 front = texelFetch(veil, pixel, i);
        color = front + color * (1.0 - front.a);
#endif
        sum += color;
    }
    return sum / float(SAMPLES);
}
