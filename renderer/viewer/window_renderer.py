"""The renderer on a window's context."""

from renderer.pipeline.renderer import Renderer
from renderer.pipeline.settings import Settings
from renderer.scene.graph import Scene


class WindowRenderer(Renderer):
    def prepare(self, scene: Scene) -> None:
        """Do the numpy work of a scene's first frames: its batches, normals, tangents and tests for solids.

        For a large scan that takes longer than reading it. None of it calls GL, so the loader's thread can do it
        while the window draws another scene.
        """
        resident = self._residents.resident(scene, Settings())
        for batch in resident.layout.batches:
            _ = resident.vertices(batch).vertices
        if resident.shortcuts is not None:
            # They are looked for once a scene has been seen twice.
            resident.shortcuts.count_view()
            resident.shortcuts.count_view()
