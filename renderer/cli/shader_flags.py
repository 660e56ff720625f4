"""From --shader, --post and --uniform to shaders."""

import argparse
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import renderer as rd
from renderer.cli.values import in_rows, value_of
from renderer.errors import did_you_mean
from renderer.scene.uniforms import SAMPLERS, Uniform, shape_of
from renderer.viewer.file_textures import FileTexture


def read_shaders(options: argparse.Namespace) -> dict[str, Any]:
    """The settings that the flags give."""
    surface = {"shader": rd.Shader.from_files(*options.shader)} if options.shader else {}
    return surface | ({"post": tuple(map(rd.Shader.from_files, options.post))} if options.post else {})


def shaders_in(settings: Mapping[str, Any]) -> list[rd.Shader]:
    return [shader for shader in (settings.get("shader"), *settings.get("post", ())) if shader]


def set_uniforms(options: argparse.Namespace, shaders: Iterable[rd.Shader]) -> None:
    """Each goes to every shader that declares it."""
    all_uniforms = [shader.uniforms for shader in shaders]
    for name, text in options.uniform or ():
        takers = [(uniforms, declared) for uniforms in all_uniforms if (declared := _declared(uniforms, name))]
        if not takers:
            known = list(dict.fromkeys(each for uniforms in all_uniforms for each in uniforms.declared))
            others = f"they have {', '.join(known) or 'none'}" if all_uniforms else "give one with --shader or --post"
            raise rd.InputError(f"no shader has a uniform {name!r}; {others}.{did_you_mean(name, known)}")
        for uniforms, declared in takers:
            uniforms[name] = _value(declared, text)


def _declared(uniforms: Any, name: str) -> Uniform | None:
    try:
        declared: Uniform = uniforms.declaration_of(name)
    except rd.ShaderError:
        return None
    return declared


def _value(declared: Uniform, text: str) -> Any:
    if declared.type in SAMPLERS:
        return FileTexture.read(Path(text), declared)
    value = value_of(text)
    for width in reversed((shape_of(declared.type) or ())[0 if declared.array else 1 :]):
        value = in_rows(value, width)
    return [value] if declared.array and not isinstance(value, list) else value
