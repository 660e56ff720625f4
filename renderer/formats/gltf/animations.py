"""Animations. A faulty channel is left out with a warning: it is no reason to refuse the model."""

import numpy as np

from renderer.errors import InputError
from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.accessors import Accessors
from renderer.formats.gltf.document import Document, entry
from renderer.formats.gltf.pointers import Cast, Pointed
from renderer.maths.arrays import Array
from renderer.maths.keyframes import Interpolation
from renderer.scene.animation import Animation, Channel

_INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
_VALUES_IN_A_CHANNEL = 128


def read_animation(document: Document, accessors: Accessors, cast: Cast, index: int) -> Animation:
    source = document.gltf.animations[index]
    held: list[Channel] = []
    channels: list[Channel] = []
    faults: list[str] = []
    pointed = [(pointer, each.sampler) for each in source.channels if (pointer := _pointer(each.target)) is not None]
    # The later of two channels counts, and a node's weights come before its mesh's.
    for pointer, sampler in sorted(pointed, key=lambda pair: not pair[0].startswith("/meshes/")):
        try:
            found = cast.find(pointer)
            if found.targets:
                channels += _channels(accessors, entry(source.samplers, sampler, "animation sampler"), found)
                held += [Channel(found.targets[0], path, [0], [value]) for path, value in found.held.items()]
        except (FormatError, InputError) as error:
            faults.append(f"{pointer}: {error}")
    if faults:
        others = f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
        document.files.warn(f"animation {index} plays without its channel for {faults[0]}{others}")
    driven = {(channel.target, channel.path) for channel in channels} if held else set()
    held = [channel for channel in held if (channel.target, channel.path) not in driven]
    return Animation(held + channels, source.name or f"animation {index}")


def _pointer(target: schema.ChannelTarget) -> str | None:
    """glTF says to ignore a channel that has no node, unless an extension gives it a meaning."""
    return target.extensions.pointer.pointer or (None if target.node is None else f"/nodes/{target.node}/{target.path}")


def _channels(accessors: Accessors, sampler: schema.AnimationSampler, found: Pointed) -> list[Channel]:
    if sampler.interpolation not in _INTERPOLATIONS:
        raise FormatError(f"the interpolation {sampler.interpolation!r} is unknown")
    interpolation = _INTERPOLATIONS[sampler.interpolation]
    times = accessors.floats(sampler.input, ("SCALAR",))[:, 0]
    values = accessors.floats(sampler.output, ("SCALAR", "VEC2", "VEC3", "VEC4"))
    shape = (len(times), 3) if interpolation == "cubic" else (len(times),)
    if not values.size or not len(times) or len(values) % np.prod(shape):
        raise FormatError(f"it has {len(times)} {interpolation} keys, but {len(values)} values")
    values = values.reshape(*shape, -1)
    accessors.spend(len(found.targets) * (values.size + _VALUES_IN_A_CHANNEL))
    channels = []
    for path, factor, columns in found.drives:
        keys = values if columns is None else values[..., columns]
        if path == "specular_color":
            # As in a material at rest, what is over 1 goes into the strength.
            peak = max(1.0, float(_without_slopes(keys).max()))
            channels.append(Channel(found.targets[0], "specular_color_strength", [0], [peak]))
            factor /= peak
        keys = keys if factor == 1 else keys * np.float64(factor)
        channels += [
            Channel(target, path, times, keys, interpolation, color_space="linear") for target in found.targets
        ]
    return channels


def _without_slopes(keys: Array) -> Array:
    return keys[:, 1] if keys.ndim == 3 else keys
