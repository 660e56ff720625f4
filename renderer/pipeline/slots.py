"""The texture unit of each sampler, and the binding of each uniform block, by its name in GLSL."""

from renderer.scene.material import MAPS

_SAMPLERS = (
    *(f"{name}_map" for name in MAPS),
    "pose_table",
    "material_table",
    "dfg_table",
    "diffuse_environment",
    "specular_environment",
    "backdrop",
    "staged_color",
    "staged_hdr",
)
SLOTS = {name: unit for unit, name in enumerate(_SAMPLERS)} | {"View": 0, "Lighting": 1}
