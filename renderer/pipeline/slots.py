"""The texture unit of each sampler, and the binding of each uniform block, by its name in GLSL.

OpenGL 4.1 has 80 units, so each sampler keeps its own. One fragment shader may read only 16 of them.
"""

MOST_MAP_SAMPLERS = 9
"""What is left of the 16 beside the lighting's tables, the shadows, and either occlusion or what is behind glass."""
MOST_OWN_SAMPLERS = 12
GATHERED_SUMS = ("all", "open", "bounce", "glow", "specular", "specular_bounce", "specular_glow", "sharpness")

_SAMPLERS = (
    *(f"map_{index}" for index in range(MOST_MAP_SAMPLERS)),
    "stacked_maps",
    *("pose_table", "material_table", "vertex_table", "joint_table"),
    *("dfg_table", "diffuse_environment", "specular_environment", "backdrop"),
    *("staged_color", "staged_hdr", "veil_color", "veil_hdr", "solid_depth", "peeled_depth"),
    *("behind_light", "behind_depth", "glass_exits"),
    *("shadow_maps", "ground_map", "outline"),
    *("seen_depth", "seen_normal", "seen_facet", "screen_occlusion"),
    *("bundle_blocker", "bundle_bounce", "bundle_glow", "probe_maps"),
    *(f"sum_{name}" for name in GATHERED_SUMS),
    *("diffuse_shares", "diffuse_bounces", "specular_bounces"),
    *(f"own_{index}" for index in range(MOST_OWN_SAMPLERS)),
    *("frame_color", "frame_hdr", "frame_depth", "frame_normal", "frame_instance"),
)
SLOTS = {name: unit for unit, name in enumerate(_SAMPLERS)} | {"View": 0, "Lighting": 1, "Shadows": 2}
