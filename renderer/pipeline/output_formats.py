"""How each drawn output is held on the device, and in the array that it is read into."""

from typing import NamedTuple

import numpy as np

from renderer.gpu.targets import Format


class Form(NamedTuple):
    format: Format
    channels: tuple[int, ...]
    dtype: type


FORMS = {
    "color": Form("rgba8", (4,), np.uint8),
    "hdr": Form("rgba32f", (4,), np.float32),
    "depth": Form("r32f", (), np.float32),
    "normal": Form("rgba32f", (3,), np.float32),
    "instance": Form("r32i", (), np.int32),
    "triangle": Form("r32i", (), np.int32),
    "uv": Form("rg32f", (2,), np.float32),
    "overdraw": Form("r32f", (), np.float32),
}
_OF_USERS = Form("rgba32f", (4,), np.float32)


def form_of(name: str) -> Form:
    return FORMS.get(name, _OF_USERS)


def format_of(name: str) -> Format:
    return form_of(name).format
