"""Settings as a view file holds them, where they are more than plain values: records, shaders and paths."""

import os
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from renderer.errors import InputError, SaveError
from renderer.pipeline.settings import Settings, names_a_file
from renderer.scene.shader import STAGE_OF_EXTENSION, Shader
from renderer.scene.uniforms import shape_of
from renderer.viewer import view_schema as schema
from renderer.viewer.file_textures import FileTexture

_STAGES = ("hooks", *STAGE_OF_EXTENSION.values())


def written_settings(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    if isinstance(settings.get("background"), np.ndarray):
        raise SaveError("a view cannot hold a background that is an array: give the image as a path")
    return {name: written(value, folder) for name, value in settings.items() if value is not None and value != ()}


def written(value: Any, folder: Path) -> Any:
    if isinstance(value, Path):
        return _relative(value, folder)
    if isinstance(value, Shader):
        return _written_shader(value, folder)
    if isinstance(value, tuple):
        return [written(each, folder) for each in value]
    if is_dataclass(value):
        changed = (each.name for each in fields(value) if getattr(value, each.name) != each.default)
        return {name: written(getattr(value, name), folder) for name in changed}
    return value


def read_settings(given: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    settings = dict(given)
    if names_a_file(settings.get("background")):
        settings["background"] = folder / settings["background"]
    if settings.get("shader") is not None:
        settings["shader"] = _read_shader(msgspec.convert(settings["shader"], schema.Shader), folder)
    if (passes := settings.pop("post", None)) is not None:
        settings["post"] = tuple(_read_shader(each, folder) for each in msgspec.convert(passes, list[schema.Shader]))
    Settings.from_keywords(settings)
    return settings


def _written_shader(shader: Shader, folder: Path) -> schema.Shader:
    record = schema.Shader(reach=shader.reach)
    for stage, source in shader.sources.items():
        (record.files if isinstance(source, Path) else record.texts)[stage] = written(source, folder)
    for name, value in shader.uniforms.items():
        if isinstance(value, FileTexture):
            record.pictures[name] = _relative(value.file, folder)
        elif shape_of(kind := shader.uniforms.declaration_of(name).type) is None:
            raise SaveError(f"a view cannot hold the {kind} {name}, whose values came from a program and not a file")
        else:
            # By way of the shortest text that gives the same float32, or 0.1 would be written 0.10000000149011612.
            record.uniforms[name] = (value.astype(str).astype(float) if value.dtype.kind == "f" else value).tolist()
    return record


def _read_shader(record: schema.Shader, folder: Path) -> Shader:
    # With a line break, a text is never taken for a path.
    sources: dict[str, Any] = {stage: text if "\n" in text else f"{text}\n" for stage, text in record.texts.items()}
    sources |= {stage: folder / name for stage, name in record.files.items()}
    if unknown := [stage for stage in sources if stage not in _STAGES]:
        raise InputError(f"a shader has no stage {unknown[0]!r}; it may have {', '.join(_STAGES)}")
    shader = Shader(**sources, uniforms=record.uniforms, reach=record.reach)
    for name, file in record.pictures.items():
        shader.uniforms[name] = FileTexture.read(folder / file, shader.uniforms.declaration_of(name))
    return shader


def _relative(path: Path, folder: Path) -> str:
    # With links resolved, as ".." leads out of the folder that a link points to.
    real = Path(os.path.realpath(path.parent)) / path.name
    try:
        return Path(os.path.relpath(real, os.path.realpath(folder))).as_posix()
    except ValueError:  # On Windows they may be on different drives.
        return str(real)
