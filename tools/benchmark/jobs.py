"""The jobs."""

from typing import Literal, NamedTuple


class Job(NamedTuple):
    name: str
    file_name: str
    size: tuple[int, int]
    goal: float
    """How many times as fast as the fastest peer we mean to be."""
    distance: float
    """From the camera to the origin, chosen so that the model fills much of the frame."""
    depth: bool = False
    moves: Literal["vertices", "nodes", "time", "light"] | None = None
    """Besides the camera. Time plays the file's animation."""
    shows: Literal["meshes", "points", "composite", "maximum", "first"] = "meshes"
    """The last three are a volume's modes."""
    is_studio: bool = False
    """Each engine has its anti-aliasing on, and an environment in place of the light, as our defaults do."""
    views: int = 1
    """How many an engine is asked for at a time. The figure is still that of one."""

    @property
    def shadows(self) -> bool:
        """The light that casts them moves, so that no engine can keep its shadow map from the frame before."""
        return self.moves == "light"


JOBS = {
    job.name: job
    for job in (
        Job("views", "textured.glb", (256, 256), goal=2, distance=2.9, depth=True),
        Job("hd", "textured.glb", (1920, 1080), goal=2, distance=2.9),
        Job("deform", "deform.glb", (512, 512), goal=2, distance=3.1, depth=True, moves="vertices"),
        Job("scan", "scan.ply", (1280, 720), goal=2, distance=2.9),
        Job("moving", "moving.glb", (640, 480), goal=3, distance=3.3, depth=True, moves="nodes"),
        Job("parts", "parts.glb", (640, 480), goal=3, distance=3.2),
        Job("crowd", "crowd.glb", (640, 480), goal=5, distance=3.5),
        Job("orbit", "textured.glb", (256, 256), goal=2, distance=2.9, depth=True, views=24),
        Job("orbit-studio", "textured.glb", (512, 512), goal=2, distance=2.9, depth=True, is_studio=True, views=24),
        Job("skinned", "skinned.glb", (640, 480), goal=2, distance=2.9, moves="time"),
        # VTK misplaces its shadows in a frame that is not square.
        Job("shadowed", "shadowed.glb", (512, 512), goal=2, distance=3.6, moves="light"),
        Job("studio", "textured.glb", (1024, 768), goal=2, distance=2.9, is_studio=True),
        Job("studio-scan", "scan.ply", (1280, 720), goal=2, distance=2.9, is_studio=True),
        Job("studio-parts", "parts.glb", (640, 480), goal=2, distance=3.2, is_studio=True),
        Job("volume", "body.npy", (512, 512), goal=2, distance=2.9, shows="composite"),
        Job("smoke", "smoke.npy", (512, 512), goal=2, distance=3.4, shows="composite"),
        Job("maximum", "body.npy", (512, 512), goal=2, distance=2.9, shows="maximum"),
        Job("first", "body.npy", (512, 512), goal=2, distance=2.9, shows="first"),
        Job("points", "cloud.ply", (1280, 720), goal=2, distance=2.9, shows="points"),
    )
}
