"""KHR_lights_punctual. Each light stands at its node's origin and shines down its -Z."""

import math

from renderer.formats.gltf import schema
from renderer.formats.gltf.document import entry
from renderer.maths.colour import srgb_from_linear
from renderer.scene.lights import DirectionalLight, Light, PointLight, SpotLight


def read_light(gltf: schema.Gltf, index: int) -> Light:
    source = entry(gltf.extensions.punctual.lights, index, "light")
    peak = max(1.0, *source.color)
    color, intensity = srgb_from_linear([c / peak for c in source.color]).tolist(), max(source.intensity, 0.0) * peak
    reach = source.range if source.range is not None and source.range > 0 else None
    if source.type == "directional":
        return DirectionalLight(intensity=intensity, color=color)
    if source.type == "point":
        return PointLight(intensity=intensity, color=color, range=reach)
    # A right angle that was rounded to float32 is a little over 90 degrees.
    outer = min(max(math.degrees(source.spot.outer_cone_angle), 0.0), 90.0)
    inner = min(max(math.degrees(source.spot.inner_cone_angle), 0.0), outer)
    return SpotLight(intensity=intensity, color=color, inner_angle=inner, outer_angle=outer, range=reach)
