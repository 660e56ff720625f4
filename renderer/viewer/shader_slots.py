"""A place for one of the user's shaders, and the files that it comes from."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from renderer.errors import RendererError
from renderer.pipeline.settings import POST_INPUTS
from renderer.scene.glsl_text import GlslText
from renderer.scene.shader import STAGE_OF_EXTENSION, Shader
from renderer.viewer.folders import Watch

_EXTENSIONS = (".glsl", *STAGE_OF_EXTENSION)
Role = Literal["shader", "post", "material"]


@dataclass(eq=False)
class Slot:
    """It outlives each version of its shader."""

    role: Role
    source: Shader | tuple[Path, ...]
    """What the next version is read from. It is paths only until they have been read once."""
    in_use: Shader | None = None
    is_tried: bool = False
    error: str = ""
    watch: Watch = field(default_factory=Watch)
    first: Shader | None = None
    """The version that a program may still hold, and be setting uniforms on."""
    passed_on: dict[str, Any] = field(default_factory=dict)

    @property
    def files(self) -> list[Path]:
        """Without those that they include."""
        given = self.source.sources.values() if isinstance(self.source, Shader) else self.source
        return [each for each in given if isinstance(each, Path)]

    @property
    def title(self) -> str:
        return ", ".join(file.name for file in self.files) or "text from the program"

    def watch_files(self) -> None:
        """And all that they include, as far as that can be told. Call it before they are read."""
        self.watch = Watch()
        for file in self.files:
            self.watch.add(file)
            try:
                included = GlslText.read(file, "shader").files
            except RendererError:
                # An include may be missing, and its folder changes when it is made.
                included = (file.parent, *(each for each in file.parent.glob("*") if is_shader_file(each)))
            for each in included:
                self.watch.add(each)

    def pass_uniforms_on(self) -> None:
        """From the first version to the one in use."""
        if self.first is None:
            return
        now = dict(self.first.uniforms)
        if self.in_use is not None and self.in_use is not self.first:
            for name in [name for name in now if now[name] is not self.passed_on.get(name)]:
                with suppress(RendererError):
                    self.in_use.uniforms[name] = now[name]
        self.passed_on = now


def is_shader_file(path: Path) -> bool:
    return path.suffix.lower() in _EXTENSIONS


def reads_the_frame(path: Path) -> bool:
    """Which makes it a post pass."""
    return not GlslText.read(path, "shader").words.isdisjoint(f"frame_{name}" for name in POST_INPUTS)
