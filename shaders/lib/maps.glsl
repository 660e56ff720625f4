// Reading a material's textures. Each <NAME>_MAP that it has is defined as a call of OWN_MAP or STACKED_MAP.

#define VARYING in
#include "lib/varyings.glsl"

#ifdef UV_TRANSFORMS
uniform mat3x2 uv_transforms[UV_TRANSFORMS];
#endif
#define PLAIN_UV(set) v_uv[set]
#define MOVED_UV(set, index) (uv_transforms[index] * vec3(v_uv[set], 1.0))

#define OWN_MAP(map, uv) texture(map, uv)
uniform sampler2D map_0, map_1, map_2, map_3, map_4, map_5, map_6, map_7, map_8;

// The images for which no texture unit is left are layers of one texture, which repeats.
uniform sampler2DArray stacked_maps;

#define WRAP_REPEAT(u, edge) (u)
#define WRAP_CLAMP(u, edge) clamp(u, edge, 1.0 - edge)
#define WRAP_MIRROR(u, edge) clamp(1.0 - abs(mod(u, 2.0) - 1.0), edge, 1.0 - edge)
#define STACK_EDGE (0.5 / vec2(textureSize(stacked_maps, 0).xy))
#define STACKED_MAP(layer, wrap_u, wrap_v, uv) texture(stacked_maps, vec3(wrap_u(uv.x, STACK_EDGE.x), wrap_v(uv.y, STACK_EDGE.y), layer))
