"""Make everything in assets/: the studio environment, its filtered forms, and the split-sum table.

Run it as `python -m tools.make_assets`.
"""

from typing import NamedTuple

import numpy as np

from renderer.gpu.context import open_context
from renderer.maths.arrays import Array
from renderer.pipeline.environment import filter_environment
from renderer.pipeline.workbench import Workbench
from renderer.resources import ASSETS
from renderer.scene.framing import view_axes


class Softbox(NamedTuple):
    """A glowing rectangle. Angles are in degrees, and azimuth 0 is the front."""

    azimuth: float
    elevation: float
    width: float
    height: float
    radiance: tuple[float, float, float]


# The default camera stands at azimuth 30. The key is high on its left, so that the top, front and side
# of a plain block get three different tones; the strips behind it pick out silhouettes, and a
# card on the floor gives undersides form.
SOFTBOXES = (
    Softbox(-30, 44, 42, 34, (8.6, 8.25, 7.7)),
    Softbox(86, 14, 18, 50, (1.75, 1.9, 2.15)),
    Softbox(160, 26, 14, 52, (5.6, 5.7, 6.0)),
    Softbox(-112, 18, 14, 52, (3.8, 3.75, 3.7)),
    Softbox(-150, 72, 50, 26, (1.2, 1.2, 1.2)),
    Softbox(-40, -62, 60, 40, (0.85, 0.83, 0.8)),
)
ROOM = {-90: 0.16, -40: 0.27, -16: 0.2, -3: 0.07, 2: 0.09, 10: 0.3, 35: 0.26, 90: 0.2}
"""Radiance by elevation. The floor glows so that undersides can be read, and metal has a dark horizon to mirror."""


def smoothstep(edge: Array) -> Array:
    t = np.clip(edge, 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def studio_radiance(height: int = 256) -> Array:
    polar = np.pi * (np.arange(height)[:, None] + 0.5) / height
    turn = 2 * np.pi * ((np.arange(2 * height) + 0.5) / (2 * height) - 0.5)
    directions = np.stack(
        np.broadcast_arrays(np.sin(polar) * np.cos(turn), np.cos(polar), np.sin(polar) * np.sin(turn)), -1
    )
    room = np.interp(90 - np.degrees(polar), list(ROOM), list(ROOM.values()))
    radiance = room[..., None] * np.ones_like(directions)
    for box in SOFTBOXES:
        x, y, z = np.moveaxis(directions @ view_axes(np.array([0.0, 1.0, 0.0]), box.azimuth, box.elevation).T, -1, 0)
        across, along = np.degrees(np.abs(np.arctan2(x, z))), np.degrees(np.abs(np.arctan2(y, z)))
        inside = smoothstep((box.width / 2 - across) / 5 + 0.5) * smoothstep((box.height / 2 - along) / 5 + 0.5)
        glow = 1.15 - 0.25 * ((2 * across / box.width) ** 2 + (2 * along / box.height) ** 2)
        radiance += (inside * np.maximum(glow, 0))[..., None] * box.radiance
    return np.asarray(radiance)


def dfg_table(size: int = 32, samples: int = 8192) -> Array:
    """(roughness, n.v, 2): the scale and bias that turn f0 into the albedo of one GGX bounce.

    Visible normals are sampled, after Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps".
    """
    table = np.empty((size, size, 2))
    u, turn = (np.arange(samples) + 0.5) / samples, np.arange(samples) * np.pi * (3 - np.sqrt(5))
    view_z = np.maximum(np.linspace(0, 1, size), 1e-3)[:, None]
    view_x = np.sqrt(1 - view_z**2)
    for row, roughness in zip(table, np.linspace(0, 1, size), strict=True):
        alpha = max(roughness**2, 1e-4)
        stretched_x, stretched_z = np.array([alpha * view_x, view_z]) / np.hypot(alpha * view_x, view_z)
        z = (1 - u) * (1 + stretched_z) - stretched_z
        ring = np.sqrt(1 - z * z)
        half = np.array([alpha * (ring * np.cos(turn) + stretched_x), alpha * ring * np.sin(turn), z + stretched_z])
        half /= np.linalg.norm(half, axis=0)
        v_dot_h = half[0] * view_x + half[2] * view_z
        light_z = np.maximum(2 * v_dot_h * half[2] - view_z, 1e-9)
        view_term, light_term = (np.sqrt(alpha**2 * (1 / cosine**2 - 1) + 1) for cosine in (view_z, light_z))
        unshadowed = (1 + view_term) / (view_term + light_term)
        fresnel = (1 - v_dot_h) ** 5
        row[:, 0], row[:, 1] = (unshadowed * (1 - fresnel)).mean(axis=1), (unshadowed * fresnel).mean(axis=1)
    return table


def sheen_table(size: int = 32, steps: int = 256) -> Array:
    """(roughness, n.v): the albedo of shaders/lib/sheen.glsl, by the midpoint rule."""
    table = np.empty((size, size))
    view_z = np.maximum(np.linspace(0, 1, size), 1e-4)[:, None, None]
    light_z, turn = (np.arange(steps)[:, None] + 0.5) / steps, np.pi * (np.arange(steps) + 0.5) / steps
    v_dot_l = np.sqrt((1 - view_z**2) * (1 - light_z**2)) * np.cos(turn) + view_z * light_z
    sine_squared = np.maximum(1 - (view_z + light_z) ** 2 / (2 + 2 * v_dot_l), 1e-6)
    for row, roughness in zip(table, np.linspace(0, 1, size), strict=True):
        alpha = max(roughness**2, 0.01)
        masking = 1 + sheen_lambda(view_z, alpha) + sheen_lambda(light_z, alpha)
        distribution = (2 + 1 / alpha) * sine_squared ** (0.5 / alpha) / (2 * np.pi)
        row[:] = 2 * np.pi * (distribution * np.minimum(light_z, 1 / (4 * view_z * masking))).mean(axis=(1, 2))
    return np.minimum(table, 1)


def sheen_lambda(cosine: Array, alpha: float) -> Array:
    rough = np.array([21.5473, 3.82987, 0.19823, -1.97760, -4.32054])
    smooth = np.array([25.3245, 3.32435, 0.16801, -1.27393, -4.85967])
    a, b, c, d, e = rough + (smooth - rough) * (1 - alpha) ** 2
    exponent, middle = (a / (1 + b * x**c) + d * x + e for x in (np.minimum(cosine, 1 - cosine), 0.5))
    return np.asarray(np.exp(np.where(cosine < 0.5, exponent, 2 * middle - exponent)))


def main() -> None:
    radiance = studio_radiance().astype(np.float32)
    context = open_context("cpu")
    with context.current():
        bench = Workbench(context)
        specular, diffuse = filter_environment(
            context, bench.programs, bench.state, radiance, size=129, sample_count=2048
        )
    arrays: dict[str, Array] = {
        "studio": radiance.astype(np.float16),
        "studio_specular": specular.astype(np.float16),
        "studio_diffuse": diffuse.astype(np.float16),
        "dfg": np.dstack([dfg_table(), sheen_table()]).astype(np.float32),
    }
    for name, array in arrays.items():
        np.save(ASSETS / f"{name}.npy", array)


if __name__ == "__main__":
    main()
