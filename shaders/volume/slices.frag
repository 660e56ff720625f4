// One step of a ray: the slab between this plane and the next.

#include "volume/ray.glsl"
#include "volume/shading.glsl"
#include "volume/write.glsl"

flat in vec2 v_slab;

void main() {
    Field field = field_of(0);
    ViewRay ray = ray_through(gl_FragCoord.xy);
    ray.span = overlap(overlap(ray.span, surfaces_at(gl_FragCoord.xy).xy), v_slab);
    Path path = path_of(field, ray);
    if (path.span.x >= path.span.y) discard;
    vec2 value = value_at(0, field, voxel_at(path, path.span.x));
    Sample front = sample_of(0, bin_of(value.x), value.y);
    vec4 depths = advance(0, front, value_at(0, field, voxel_at(path, path.span.y))) * (path.span.y - path.span.x) * path.density;
    if (depths.a <= 0.0) discard;
    vec4 color = depths * (opacity_of(depths.a) / depths.a);
    float middle = 0.5 * (path.span.x + path.span.y);
    vec3 position = ray.origin + ray.direction * middle;
#if SHADED
    Glow glow = shaded(color, field, slope_at(0, field, voxel_at(path, middle)), position, -normalize(ray.direction));
#else
    Glow glow = unshaded(color);
#endif
    glow = in_fog(glow, position);
    write_glow(glow.light, glow.display);
}
