"""GL objects that moderngl lacks, freed as it frees its own."""

import numpy as np

from renderer.gpu.context import Context


class Name:
    """`kind` is what follows "glGen", such as "Queries"."""

    def __init__(self, context: Context, kind: str) -> None:
        self._dropped, self._owed = context.mgl.objects, _Deletion(context, kind)
        getattr(context.gl, f"glGen{kind}")(1, self._owed.names.ctypes.data)
        self.value = int(self._owed.names[0])

    def __del__(self) -> None:
        self._dropped.append(self._owed)  # `Context.current` releases these.


class _Deletion:
    def __init__(self, context: Context, kind: str) -> None:
        self._delete, self.names = getattr(context.gl, f"glDelete{kind}"), np.zeros(1, np.uint32)

    def release(self) -> None:
        self._delete(1, self.names.ctypes.data)
