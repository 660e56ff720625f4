"""Light that arrives from far away in every direction."""

from dataclasses import dataclass, field

import numpy as np

from renderer.errors import InputError
from renderer.maths.arrays import Array, number, numeric_array, read_only


@dataclass(frozen=True, eq=False)
class Environment:
    """An equirectangular map of linear radiance, (H, W, 3), or the built-in studio if there is none.

    With +Y up, direction `d` reads `u = atan2(d.z, d.x) / 2pi + 0.5` and `v = acos(d.y) / pi`.
    The map tilts with `scene.up`, and `rotation` turns it about that axis, in degrees.
    """

    radiance: Array | None = field(default=None, repr=False)
    intensity: float = 1.0
    rotation: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "intensity", number(self.intensity, "intensity", 0))
        object.__setattr__(self, "rotation", number(self.rotation, "rotation"))
        if self.radiance is None:
            return
        radiance = numeric_array(self.radiance, "radiance", (None, None, 3))
        if radiance.size == 0 or radiance.min() < 0:
            raise InputError("radiance must have at least one pixel, and no negative value")
        # Keeping a frozen array lets `dataclasses.replace` change the intensity without filtering the map again.
        if radiance.flags.writeable or radiance.dtype != np.float32 or not radiance.flags.c_contiguous:
            radiance = read_only(radiance.astype(np.float32, order="C"))
        object.__setattr__(self, "radiance", radiance)
