"""The GL entry points that moderngl lacks, called through ctypes. Unlike moderngl's, they release the GIL."""

import ctypes
from collections.abc import Callable
from ctypes import c_float, c_int, c_ssize_t, c_uint, c_void_p
from typing import Any

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "glBeginQuery": (c_uint, c_uint),
    "glBeginTransformFeedback": (c_uint,),
    "glBindBuffer": (c_uint, c_uint),
    "glBindBufferBase": (c_uint, c_uint, c_uint),
    "glBindFramebuffer": (c_uint, c_uint),
    "glBindSampler": (c_uint, c_uint),
    "glBindVertexArray": (c_uint,),
    "glBufferData": (c_uint, c_ssize_t, c_void_p, c_uint),
    "glClearBufferfv": (c_uint, c_int, c_void_p),
    "glClearBufferiv": (c_uint, c_int, c_void_p),
    "glClipControl": (c_uint, c_uint),
    "glColorMask": (c_uint, c_uint, c_uint, c_uint),
    "glDeleteBuffers": (c_int, c_void_p),
    "glDeleteQueries": (c_int, c_void_p),
    "glDeleteVertexArrays": (c_int, c_void_p),
    "glDepthFunc": (c_uint,),
    "glDepthMask": (c_uint,),
    "glDrawArrays": (c_uint, c_int, c_int),
    "glDrawElements": (c_uint, c_int, c_uint, c_void_p),
    "glDrawElementsBaseVertex": (c_uint, c_int, c_uint, c_void_p, c_int),
    "glDrawElementsInstanced": (c_uint, c_int, c_uint, c_void_p, c_int),
    "glEnableVertexAttribArray": (c_uint,),
    "glEndQuery": (c_uint,),
    "glEndTransformFeedback": (),
    "glFinish": (),
    "glFlush": (),
    "glFramebufferTexture": (c_uint, c_uint, c_uint, c_int),
    "glFramebufferTextureLayer": (c_uint, c_uint, c_uint, c_int, c_int),
    "glGenBuffers": (c_int, c_void_p),
    "glGenQueries": (c_int, c_void_p),
    "glGenVertexArrays": (c_int, c_void_p),
    "glGetMultisamplefv": (c_uint, c_uint, c_void_p),
    "glGetQueryObjectui64v": (c_uint, c_uint, c_void_p),
    "glMapBufferRange": (c_uint, c_ssize_t, c_ssize_t, c_uint),
    "glMultiDrawElements": (c_uint, c_void_p, c_uint, c_void_p, c_int),
    "glPatchParameteri": (c_uint, c_int),
    "glPolygonMode": (c_uint, c_uint),
    "glPolygonOffset": (c_float, c_float),
    "glProgramUniform1i": (c_uint, c_int, c_int),
    "glReadBuffer": (c_uint,),
    "glReadPixels": (c_int, c_int, c_int, c_int, c_uint, c_uint, c_void_p),
    "glSamplerParameterf": (c_uint, c_uint, c_float),
    "glSamplerParameteri": (c_uint, c_uint, c_int),
    "glScissor": (c_int, c_int, c_int, c_int),
    "glStencilFuncSeparate": (c_uint, c_uint, c_int, c_uint),
    "glStencilMaskSeparate": (c_uint, c_uint),
    "glStencilOpSeparate": (c_uint, c_uint, c_uint, c_uint),
    "glTexImage2D": (c_uint, c_int, c_int, c_int, c_int, c_int, c_uint, c_uint, c_void_p),
    "glTexImage2DMultisample": (c_uint, c_int, c_uint, c_int, c_int, c_uint),
    "glUnmapBuffer": (c_uint,),
    "glUseProgram": (c_uint,),
    "glVertexAttribDivisor": (c_uint, c_uint),
    "glVertexAttribIPointer": (c_uint, c_int, c_uint, c_int, c_void_p),
    "glVertexAttribPointer": (c_uint, c_int, c_uint, c_uint, c_int, c_void_p),
    "glViewport": (c_int, c_int, c_int, c_int),
}
_RESULTS = {"glMapBufferRange": c_void_p}

ARRAY_BUFFER = 0x8892
BACK = 0x0405
CLIP_DISTANCE0 = 0x3000
COLOR = 0x1800
COLOR_ATTACHMENT0 = 0x8CE0
DEPTH = 0x1801
DEPTH32F_STENCIL8 = 0x8CAD
DEPTH_COMPONENT = 0x1902
DEPTH_COMPONENT32F = 0x8CAC
DEPTH_STENCIL = 0x84F9
ELEMENT_ARRAY_BUFFER = 0x8893
FLOAT = 0x1406
FLOAT_32_UNSIGNED_INT_24_8_REV = 0x8DAD
FRAMEBUFFER = 0x8D40
FRONT = 0x0404
FRONT_AND_BACK = 0x0408
HALF_FLOAT = 0x140B
INT = 0x1404
LOWER_LEFT = 0x8CA1
MAP_READ_BIT = 0x0001
PATCH_VERTICES = 0x8E72
PIXEL_PACK_BUFFER = 0x88EB
POLYGON_OFFSET_FILL = 0x8037
QUERY_RESULT = 0x8866
RASTERIZER_DISCARD = 0x8C89
READ_FRAMEBUFFER = 0x8CA8
RED = 0x1903
RED_INTEGER = 0x8D94
RG = 0x8227
RGB = 0x1907
RGBA = 0x1908
RGBA8 = 0x8058
SAMPLE_POSITION = 0x8E50
SCISSOR_TEST = 0x0C11
SRGB8_ALPHA8 = 0x8C43
STENCIL = 0x1802
STENCIL_ATTACHMENT = 0x8D20
STENCIL_TEST = 0x0B90
STREAM_READ = 0x88E1
TEXTURE_2D = 0x0DE1
TEXTURE_2D_MULTISAMPLE = 0x9100
TRANSFORM_FEEDBACK_BUFFER = 0x8C8E
UNSIGNED_BYTE = 0x1401
UNSIGNED_INT = 0x1405
UNSIGNED_SHORT = 0x1403
ZERO_TO_ONE = 0x935F


class Functions:
    """`gl.glFlush()` and so on. The loader finds an address for any name, so check the version before a newer call."""

    def __init__(self, address_of: Callable[[str], int]) -> None:
        self._address_of = address_of

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _SIGNATURES:
            raise AttributeError(name)
        function = ctypes.CFUNCTYPE(_RESULTS.get(name), *_SIGNATURES[name])(self._address_of(name))
        setattr(self, name, function)
        return function
