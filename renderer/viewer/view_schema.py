"""The JSON of a view file, version 2. Version 1 is the same, without shaders and volumes."""

from typing import Any

import msgspec

Row = tuple[float, float, float, float]
Matrix = tuple[Row, Row, Row, Row]
Vector = tuple[float, float, float]


class _Strict(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelt field would otherwise give another picture in silence."""


class Header(msgspec.Struct):
    """What every version has, and so can be read before the rest is."""

    format: Any = None
    version: Any = None


class PerspectiveLens(_Strict, tag="perspective"):
    yfov: float
    min_aspect: float = 0.0


class OrthographicLens(_Strict, tag="orthographic"):
    height: float


class MatrixLens(_Strict, tag="matrix"):
    clip_from_view: Matrix


class Camera(_Strict):
    view_from_world: Matrix
    lens: PerspectiveLens | OrthographicLens | MatrixLens
    near: float | None = None
    far: float | None = None
    pivot: Vector | None = None


class Environment(_Strict):
    file: str | None = None
    intensity: float = 1.0
    rotation: float = 0.0


class NodeVisibility(_Strict):
    id: int
    name: str
    visible: bool


class Shader(_Strict, omit_defaults=True):
    files: dict[str, str] = {}
    """By stage."""
    texts: dict[str, str] = {}
    uniforms: dict[str, Any] = {}
    pictures: dict[str, str] = {}
    """The samplers' files."""
    reach: float | None = None


class Transfer(_Strict):
    colors: Any
    opacities: Any
    window: tuple[float, float]


class Volume(_Strict):
    id: int
    transfer: Transfer
    mode: str = "composite"
    method: str = "raycast"
    level: float | None = None
    step: float | None = None
    shaded: bool = True
    opacity_distance: float | None = None


class Slice(_Strict):
    volume: int
    point: Vector
    normal: Vector
    colored: bool = False
    visible: bool = True


class View(_Strict, kw_only=True):
    format: str
    version: int
    model: str | None = None
    camera: Camera
    up: Vector = (0.0, 1.0, 0.0)
    environment: Environment | None = msgspec.field(default_factory=Environment)
    variant: str | None = None
    visibility: list[NodeVisibility] = []
    volumes: list[Volume] = []
    slices: list[Slice] = []
    color_bar: bool = True
    settings: dict[str, Any] = {}
