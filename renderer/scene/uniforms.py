"""The Python values of a shader's uniforms, checked against what its text declares."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from typing import Any, NamedTuple

import numpy as np

from renderer.errors import InputError, ShaderError, did_you_mean
from renderer.maths.arrays import Array, float_array, numeric_array, read_only
from renderer.maths.colour import parse_color
from renderer.scene.glsl_text import Declaration, GlslText, declarations_in
from renderer.scene.revisions import Revised
from renderer.scene.texture import Texture

SAMPLERS = ("sampler2D", "sampler3D")
_PLAIN = re.compile(r"(float|int|uint|bool)|([iub]?)vec([234])|mat([234])(?:x([234]))?")
_DTYPES = {"f": np.float32, "i": np.int32, "u": np.uint32, "b": np.int32}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_RANGE = re.compile(rf"//.*?\[\s*({_NUMBER})\s*,\s*({_NUMBER})\s*\]")


class Uniform(NamedTuple):
    """As it is declared. A comment on its line such as `// [0, 2]` gives the range of its slider."""

    name: str
    type: str
    """A GLSL type, or "buffer" for a storage block."""
    array: str = ""
    default: tuple[float, ...] | None = None
    """The numbers that it starts with, where the text gives them as plain numbers or not at all."""
    range: tuple[float, float] | None = None
    is_zero_matrix: bool = False
    """Whether it is one matrix, which the text gives no value."""
    elements: int | None = None
    """Of the outermost array of structs that it is a field of, where that is a plain number."""


def shape_of(type_name: str) -> tuple[int, ...] | None:
    """That of a value of a plain GLSL type, as numpy holds it."""
    if not (match := _PLAIN.fullmatch(type_name)):
        return None
    return () if match[1] else (int(match[3]),) if match[3] else (int(match[5] or match[4]), int(match[4]))


class Uniforms(Revised, MutableMapping[str, Any]):
    """A dict that takes only declared names, and values that suit them. The fields of structs are "name.field"."""

    def __init__(self, texts: Iterable[GlslText]) -> None:
        self.declared: dict[str, Uniform] = {}
        self._values: dict[str, Any] = {}
        for text in texts:
            self.declared |= {each.name: each for each in _declared_in(text)}

    def declaration_of(self, name: str) -> Uniform:
        if (declared := self.declared.get(re.sub(r"\[\d+\]\.", "[].", str(name)))) is None:
            known = f"it has {', '.join(self.declared)}" if self.declared else "it declares none"
            raise ShaderError(f"the shader has no uniform {name!r}; {known}.{did_you_mean(name, self.declared)}")
        index = re.search(r"\[(\d+)\]\.", name)
        if index and declared.elements is not None and int(index[1]) >= declared.elements:
            raise ShaderError(f"the shader has no uniform {name!r}: that array has {declared.elements} elements")
        return declared

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if isinstance(value, Mapping):
            self.update({f"{name}.{field}": own for field, own in value.items()})
            return
        if isinstance(value, list | tuple) and value and all(isinstance(each, Mapping) for each in value):
            self.update({f"{name}[{index}]": own for index, own in enumerate(value)})
            return
        self._values[name] = _checked(self.declaration_of(name), value)
        self._mark_edited()

    def __delitem__(self, name: str) -> None:
        del self._values[name]
        self._mark_edited()

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)


def _declared_in(text: GlslText) -> Iterator[Uniform]:
    structs = {each.name: each.body for each in text.declarations if each.kind == "struct"}

    def flattened(each: Declaration, prefix: str) -> Iterator[Uniform]:
        if each.type not in structs:
            is_zero_matrix = each.type.startswith("mat") and not (each.initial or each.array)
            yield Uniform(prefix + each.name, each.type, each.array, _default_of(each), None, is_zero_matrix)
            return
        # A struct cannot hold itself, and taking it out keeps text that says so from looping.
        body = structs.pop(each.type)
        for member in declarations_in(body):
            yield from flattened(member, f"{prefix}{each.name}{'[]' * bool(each.array)}.")
        structs[each.type] = body

    for each in text.declarations:
        if each.kind == "block" and each.storage == "buffer":
            yield Uniform(each.name, "buffer")
        elif each.kind == "block" and each.storage == "uniform":
            raise text.error(each, "uniform blocks cannot be filled from Python; declare plain uniforms")
        elif each.kind == "variable" and each.storage == "uniform":
            ends = _RANGE.search(text.origin_of(each).text)
            for uniform in flattened(each, "") if each.name != "frame_instance" else ():
                if shape_of(uniform.type) is None and (uniform.type not in SAMPLERS or uniform.array):
                    raise text.error(
                        each,
                        f"a uniform cannot be a {uniform.type}{uniform.array}; it can be a number, a vector, "
                        f"a matrix, an array or struct of those, or one {' or '.join(SAMPLERS)}",
                    )
                ranged = uniform._replace(range=(float(ends[1]), float(ends[2])) if ends else None)
                yield ranged._replace(elements=_length_of(each.array))


def _length_of(array: str) -> int | None:
    return int(length) if (length := array.strip("[] ")).isdecimal() else None


def _default_of(each: Declaration) -> tuple[float, ...] | None:
    if (shape := shape_of(each.type)) is None or len(shape) > 1 or each.array:
        return None
    literal = (
        re.sub(rf"^{each.type}\s*\((.*)\)$", r"\1", each.initial or "0").replace("true", "1").replace("false", "0")
    )
    numbers = [re.fullmatch(rf"\s*({_NUMBER})[fFuU]?\s*", part) for part in literal.split(",")]
    values = tuple(float(match[1]) for match in numbers if match)
    count = shape[0] if shape else 1
    return None if len(values) < len(numbers) else values * count if len(values) == 1 else values


def _checked(uniform: Uniform, value: Any) -> Array | Texture:
    label = f"uniform {uniform.name}"
    if uniform.type == "buffer":
        values = numeric_array(value, f"buffer {uniform.name}")
        if not values.size:
            raise InputError(f"buffer {uniform.name} is empty")
        return read_only(values.astype(_DTYPES[values.dtype.kind], order="C"))
    if uniform.type in SAMPLERS:
        return _checked_image(value, label, int(uniform.type[-2]))
    shape = shape_of(uniform.type) or ()
    if uniform.type in ("vec3", "vec4"):
        value = _with_colors_parsed(value, label, shape[0])
    value = np.asarray(value, int) if np.asarray(value, object).size and _holds_bools(value) else value
    values = float_array(value, label, (None, *shape) if uniform.array else shape)
    if (length := _length_of(uniform.array)) is not None and len(values) > length:
        raise InputError(f"{label} has room for {length} values, not {len(values)}")
    with np.errstate(all="ignore"):
        typed = values.astype(_DTYPES.get(uniform.type[0], np.float32))
    if not (np.isfinite(typed).all() if typed.dtype == np.float32 else (typed == values).all()):
        raise InputError(f"{label} is a {uniform.type}, which cannot hold {value!r}")
    return read_only(typed)


def _holds_bools(value: Any) -> bool:
    return all(isinstance(each, bool | np.bool_) for each in np.asarray(value, object).flat)


def _with_colors_parsed(value: Any, label: str, count: int) -> Any:
    if isinstance(value, str):
        return parse_color(value, label)[:count]
    return [_with_colors_parsed(each, label, count) for each in value] if isinstance(value, list | tuple) else value


def _checked_image(value: Any, label: str, dimensions: int) -> Array | Texture:
    """Bytes make a Texture. Floats stay whole, whatever their range."""
    if isinstance(value, str | os.PathLike):
        raise InputError(f"{label} takes an image or an array, not a path: open it with PIL.Image.open")
    if dimensions == 2 and (isinstance(value, Texture) or hasattr(value, "getbands")):
        return value if isinstance(value, Texture) else Texture(value)
    values = numeric_array(value, label)
    if dimensions == 2 and values.dtype == np.uint8:
        return Texture(values)
    values = values[..., None] if values.ndim == dimensions else values
    if values.ndim != dimensions + 1 or values.shape[-1] > 4 or not values.size:
        axes = "D, H, W"[9 - 3 * dimensions :]
        raise InputError(f"{label} must have shape ({axes}), or ({axes}, C) with C up to 4, not {np.shape(value)}")
    return read_only((values / 255 if values.dtype == np.uint8 else values).astype(np.float32))
