"""Light and colour in float64, from the published formulae."""

import numpy as np

from tests.picture.reference import unit


def linear(srgb):
    srgb = np.asarray(srgb, float)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def srgb_bytes(light):
    """Not rounded, so that a check can allow for one rounding and no more."""
    light = np.clip(light, 0, 1)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def dot(a, b):
    return np.sum(np.multiply(a, b), axis=-1, keepdims=True)


def metal_gain(base, nv, roughness, steps=96):
    """All that a rough metal reflects over what one microfacet does, after Fdez-Aguera 2019, by quadrature."""
    u, turn = (np.arange(steps)[:, None] + 0.5) / steps, np.pi * (np.arange(steps) + 0.5) / steps
    a2, cosines = roughness**4, np.linspace(0.02, 1, 50)[:, None, None]
    nh = np.sqrt((1 - u) / (1 + (a2 - 1) * u))
    vh = np.maximum(np.sqrt((1 - cosines**2) * (1 - nh**2)) * np.cos(turn) + cosines * nh, 0)
    nl = np.maximum(2 * vh * nh - cosines, 0)
    visibility = 0.5 / (cosines * np.sqrt(a2 + (1 - a2) * nl**2) + nl * np.sqrt(a2 + (1 - a2) * cosines**2))
    lost = 1 - np.interp(nv, cosines.ravel(), (4 * visibility * nl * vh / nh).mean(axis=(1, 2)))
    return 1 / (1 - (base + (1 - base) / 21) * lost)


def reflected(normal, to_eye, to_light, base=(1, 1, 1), metallic=0.0, roughness=1.0):
    """Radiance for each lux: appendix B of glTF 2.0, with height-correlated Smith masking, times the cosine.

    Metal gets back the light that bounces between its microfacets.
    """
    normal, to_eye, to_light, base = unit(normal), unit(to_eye), unit(to_light), np.asarray(base, float)
    half = unit(to_eye + to_light)
    nl, nv, nh = np.maximum(dot(normal, to_light), 0), np.abs(dot(normal, to_eye)), dot(normal, half)
    a2 = np.asarray(roughness) ** 4
    distribution = a2 / (np.pi * (nh**2 * (a2 - 1) + 1) ** 2)
    visibility = 0.5 / (nv * np.sqrt(a2 + (1 - a2) * nl**2) + nl * np.sqrt(a2 + (1 - a2) * nv**2))
    specular, grazing = distribution * visibility, (1 - dot(to_eye, half)) ** 5
    fresnel = 0.04 + 0.96 * grazing
    dielectric = (1 - fresnel) * base / np.pi + fresnel * specular
    metal = (base + (1 - base) * grazing) * specular
    if np.any(metallic):
        metal = metal * sum((roughness == one) * metal_gain(base, nv, one) for one in np.unique(roughness))
    return ((1 - metallic) * dielectric + metallic * metal) * nl


def neutral(light):
    """Khronos PBR Neutral."""
    knee, desaturation = 0.8 - 0.04, 0.15
    darkest = light.min(axis=-1, keepdims=True)
    lowered = light - np.where(darkest <= 0.08, darkest - darkest**2 / 0.16, 0.04)
    peak = np.maximum(lowered.max(axis=-1, keepdims=True), knee)
    new_peak = 1 - (1 - knee) ** 2 / (peak + 1 - 2 * knee)
    kept = 1 / (desaturation * (peak - new_peak) + 1)
    return new_peak * (kept * lowered / peak + 1 - kept)


def aces(light):
    """Stephen Hill's fit, on the light divided by 0.6."""
    into = np.array([[0.59719, 0.35458, 0.04823], [0.07600, 0.90834, 0.01566], [0.02840, 0.13383, 0.83777]])
    out = np.array([[1.60475, -0.53108, -0.07367], [-0.10208, 1.10813, -0.00605], [-0.00327, -0.07276, 1.07602]])
    v = light / 0.6 @ into.T
    return np.clip((v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.432951) + 0.238081) @ out.T, 0, 1)


TONE_CURVES = {"neutral": neutral, "aces": aces, "none": lambda light: np.clip(light, 0, 1)}
