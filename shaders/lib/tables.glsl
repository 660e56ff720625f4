// These tables put their first and last texel centres on the ends of each axis. For an octahedral map,
// that makes filtering seamless with no border.
#define LOOK_UP(table, place) textureLod(table, (place * (textureSize(table, 0) - 1.0) + 0.5) / textureSize(table, 0), 0.0)
