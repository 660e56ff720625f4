"""A sampler's picture that remembers its file, so that a saved view can name it."""

from dataclasses import dataclass
from pathlib import Path

from renderer.errors import InputError
from renderer.formats.image_files import read_image
from renderer.scene.texture import Texture
from renderer.scene.uniforms import Uniform


@dataclass(frozen=True, eq=False)
class FileTexture(Texture):
    file: Path = Path()

    @classmethod
    def read(cls, file: Path, uniform: Uniform) -> "FileTexture":
        if uniform.type != "sampler2D":
            raise InputError(f"uniform {uniform.name} is a {uniform.type}, and only a sampler2D takes a picture's file")
        return cls(read_image(file), file=file.absolute())
