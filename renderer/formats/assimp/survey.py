"""What Assimp does not check or its binding does not hand over, read from the file itself."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from renderer.formats.model_files import ModelFiles
from renderer.scene.camera import Camera


@dataclass
class Additions:
    """To one material, by MTL's keywords."""

    numbers: dict[bytes, list[float]] = field(default_factory=dict)
    maps: dict[bytes, str] = field(default_factory=dict)
    other_maps: dict[str, bytes] = field(default_factory=dict)
    """The files for which there is no keyword, and the format's own word for each."""


@dataclass
class Survey:
    """Its keys are the names that Assimp gives to nodes and materials."""

    data: bytes
    """What Assimp may be given."""
    names: dict[str, str] = field(default_factory=dict)
    cameras: dict[str, list[Camera]] = field(default_factory=dict)
    additions: dict[str, Additions] = field(default_factory=dict)
    has_uris: bool = False
    """Whether the names of textures are escaped."""
    is_blender_fbx: bool = False


def warn_of_unread(kinds: Iterable[str], files: ModelFiles) -> None:
    if listed := ", ".join(sorted(set(kinds))):
        files.warn(f"it is drawn without its {listed}, which are not read from this format (glTF would carry most)")
