"""The user's shaders while their files are being edited: each is read again when saved, and kept if that fails."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from renderer.errors import RendererError
from renderer.pipeline.settings import shaders_of
from renderer.scene.graph import Scene
from renderer.scene.revisions import Revised
from renderer.scene.shader import Shader
from renderer.viewer.folders import WATCH_SECONDS, Watch
from renderer.viewer.messages import in_lines
from renderer.viewer.shader_slots import Role, Slot

if TYPE_CHECKING:
    from renderer.viewer.session import Session

Trial = Callable[[Scene, dict[str, Any]], object]
"""Draws a scene with these settings changed, and so raises whatever the real picture would."""


class LiveShaders:
    """The settings and the materials say what is drawn. This follows them, and changes them when a file is saved."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self.slots: list[Slot] = []
        self._walked: tuple[object, int, float] = (None, 0, 0.0)

    @property
    def use_time(self) -> bool:
        shaders = [slot.in_use or slot.source for slot in self.slots]
        return any(isinstance(each, Shader) and each.code.reads_time for each in shaders)

    @property
    def errors(self) -> list[str]:
        """Without their files' folders, which would fill the window."""
        return [
            slot.error.replace(f"{slot.files[0].parent}{os.sep}", "") if slot.files else slot.error
            for slot in self.slots
            if slot.error
        ]

    def open(self, role: Role, paths: Sequence[str | os.PathLike[str]]) -> None:
        """The stages of a surface shader, which takes the place of the last; or one more post pass."""
        self.follow()
        files = tuple(Path(os.path.realpath(path)) for path in paths)
        alike = [slot for slot in self._with(role) if role == "shader" or tuple(slot.files) == files]
        if not alike:
            self.slots.append(Slot(role, files))
        slot = (alike or self.slots)[-1]
        slot.source, slot.first = files, None
        self.reload(slot)

    def remove(self, slot: Slot) -> None:
        self._use(slot, None)
        self.slots.remove(slot)

    def reload(self, slot: Slot) -> None:
        """The new version is tried at the next tick."""
        slot.watch_files()
        try:
            slot.source = slot.source.reloaded() if isinstance(slot.source, Shader) else Shader.from_files(*slot.source)
            slot.is_tried = False
        except RendererError as error:
            self._fail(slot, error)

    def follow(self) -> None:
        """Give a slot to each shader that has come into use, and take it from each that has gone."""
        settings, table = self._session.settings, self._session.scene.table
        self._match("shader", filter(None, [settings["shader"]]))
        self._match("post", settings["post"])
        structure, edit, when = self._walked
        # This walks every mesh, and a program may edit one in each frame.
        if structure != table.structure_revision or (edit != Revised.latest_edit and time.monotonic() > when):
            self._walked = table.structure_revision, Revised.latest_edit, time.monotonic() + WATCH_SECONDS
            self._match("material", dict.fromkeys(filter(None, shaders_of(self._session.scene))))

    def tick(self, trial: Trial) -> None:
        self.follow()
        for slot in self.slots:
            slot.pass_uniforms_on()
            if slot.watch.has_changed():
                self.reload(slot)
            if not slot.is_tried and isinstance(slot.source, Shader) and self._session.has_scene:
                self._try(slot, slot.source, trial)

    def _with(self, role: Role) -> list[Slot]:
        return [slot for slot in self.slots if slot.role == role]

    def _match(self, role: Role, shaders: Iterable[Shader]) -> None:
        wanted, own = list(shaders), self._with(role)
        if wanted == [slot.in_use for slot in own if slot.in_use]:
            return
        kept = {slot.in_use: slot for slot in own}
        self.slots = [slot for slot in self.slots if slot.role != role]
        for shader in wanted:
            if (slot := kept.pop(shader, None)) is None:
                # A material's is the program's choice, and stays even if it does not compile.
                slot = Slot(role, shader, shader, role == "material", watch=Watch(shader.files), first=shader)
            self.slots.append(slot)

    def _try(self, slot: Slot, fresh: Shader, trial: Trial) -> None:
        slot.is_tried, before = True, slot.in_use
        last_good = None if before is fresh else before
        # If nothing draws without it either, the fault may be another's, and the picture will say whose.
        if (error := self._failure(slot, fresh, trial)) and self._failure(slot, last_good, trial) is None:
            if last_good is not None and last_good.sources == fresh.sources:
                slot.source = last_good  # Its uniforms are those that the panel goes on setting.
            self._use(slot, last_good)
            self._fail(slot, error)
            return
        self._use(slot, fresh)
        if before is not fresh:
            self._session.messages.dismiss_errors()
            self._session.messages.note(f"Loaded {slot.title}")
        slot.error = ""

    def _failure(self, slot: Slot, shader: Shader | None, trial: Trial) -> RendererError | None:
        """Passes are tried apart from surfaces, so that neither is blamed for the other."""
        try:
            if slot.role == "post":
                trial(Scene(), {"post": (shader,) if shader else (), "shader": None, "animation": None})
            elif slot.role == "shader":
                trial(self._session.scene, {"post": (), "shader": shader})
            else:
                self._use(slot, shader)
                trial(self._session.scene, {"post": ()})
        except RendererError as error:
            return error
        return None

    def _use(self, slot: Slot, shader: Shader | None) -> None:
        before, slot.in_use = slot.in_use, shader
        if slot.role != "material":
            in_use = [each.in_use for each in self._with(slot.role) if each.in_use]
            self._session.change(**{slot.role: in_use if slot.role == "post" else shader})
        elif before is not shader:
            for material in self._session.scene.table.materials():
                if material.shader is before:
                    material.shader = shader

    def _fail(self, slot: Slot, error: RendererError) -> None:
        slot.is_tried = True
        self._session.messages.note(f"{slot.title} is not loaded")
        if slot.error != (text := in_lines(error)):
            slot.error = text
            self._session.messages.echo("error", text)
