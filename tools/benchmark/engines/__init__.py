"""The engines that can be timed. Nothing heavy is imported here: each adapter is imported in its own process."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

from tools.benchmark.jobs import JOBS


def _jobs_showing(*kinds: str) -> tuple[str, ...]:
    return tuple(name for name, job in JOBS.items() if job.shows in kinds)


_ONE_LIGHT_MESH_JOBS = tuple(name for name in _jobs_showing("meshes") if not JOBS[name].is_studio)


@dataclass(frozen=True)
class Entrant:
    name: str
    title: str
    role: Literal["ours", "floor", "peer", "tuned peer"]
    """A tuned peer has been given, by hand, what the others must find out from the file or do without."""
    distribution: str
    module: str
    adapter: str
    jobs: Collection[str] = _jobs_showing("meshes", "points")
    variables: Mapping[str, str] = field(default_factory=dict)
    """For its process's environment."""

    @property
    def module_path(self) -> str:
        return f"{__name__}.{self.module}"


# On llvmpipe, Open3D's shaders often run several times slower, or never end, unless new memory holds zeros.
_ZEROED_MEMORY = {"MALLOC_PERTURB_": "255"}

ENTRANTS = {
    entrant.name: entrant
    for entrant in (
        Entrant("ours", "gl-renderer", "ours", "gl-renderer", "with_ours", "Ours", tuple(JOBS)),
        Entrant("floor", "Floor", "floor", "moderngl", "with_moderngl", "Floor", _ONE_LIGHT_MESH_JOBS),
        Entrant("pyvista", "PyVista", "peer", "pyvista", "with_pyvista", "PyVista", tuple(JOBS)),
        Entrant("pygfx", "pygfx", "peer", "pygfx", "with_pygfx", "Pygfx", tuple(JOBS)),
        Entrant("pyrender", "pyrender", "peer", "pyrender", "with_pyrender", "Pyrender"),
        Entrant("open3d", "Open3D", "peer", "open3d", "with_open3d", "Open3D", variables=_ZEROED_MEMORY),
        Entrant("f3d", "F3D", "peer", "f3d", "with_f3d", "F3D"),
        Entrant(
            "pyvista-tuned", "PyVista, tuned", "tuned peer", "pyvista", "with_pyvista", "TunedPyVista",
            ("scan", "parts", "crowd"),
        ),
        Entrant(
            "pygfx-tuned", "pygfx, tuned", "tuned peer", "pygfx", "with_pygfx", "TunedPygfx",
            ("scan", "moving", "crowd"),
        ),
    )
}  # fmt: skip
