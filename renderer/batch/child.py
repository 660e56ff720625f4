"""The render process's own side: it takes a batch's jobs, or a forked parent's frames."""

import ctypes
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from renderer.batch.notes import keep_note, noting
from renderer.batch.stages import Stages
from renderer.errors import RendererError, RendererWarning
from renderer.pipeline.renderer import Renderer
from renderer.scene.graph import Scene

_PR_SET_PDEATHSIG = 1
_TRIM_SECONDS = 5


def serve(device: str) -> None:
    _live_for_parent()
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a driver prints must not land among the messages.
    warnings.simplefilter("always", RendererWarning)
    warnings.showwarning = keep_note
    sending = threading.Lock()

    def send(*message: Any) -> None:
        with sending:
            pickle.dump(message, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()

    try:
        with noting([]) as notes:
            renderer = Renderer(device)
    except RendererError as error:
        send(error, [])
        return
    send(None, notes)
    # Every GL call is made on this thread, in the order of this queue.
    drawing: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
    threading.excepthook = lambda failure: _die(failure.exc_value)
    threading.Thread(target=_give_memory_back, daemon=True).start()
    threading.Thread(target=_take_requests, args=(requests, renderer, drawing.put, send), daemon=True).start()
    try:
        while True:
            drawing.get()()
    except BaseException as error:
        _die(error)


def _take_requests(
    requests: BinaryIO, renderer: Renderer, draw: Callable[[Callable[[], None]], None], send: Callable[..., None]
) -> None:
    stages = Stages(renderer, draw, send)
    scenes: dict[int, Scene] = {}
    with suppress(EOFError):
        while True:
            kind, *arguments = pickle.load(requests)
            if kind == "job":
                stages.take(*arguments)
            else:
                draw(partial(_answer, renderer, scenes, send, *arguments))
    os._exit(0)


def _answer(
    renderer: Renderer,
    scenes: dict[int, Scene],
    send: Callable[..., None],
    method: str,
    key: int,
    scene: Scene | None,
    kept: set[int],
    cameras: Any,
    settings: dict[str, Any],
) -> None:
    """A scene of None is the one that was last sent with this key. Those not in `kept` will not be asked for again."""
    for dropped in scenes.keys() - kept:
        del scenes[dropped]
    if scene is not None:
        scenes[key] = scene
    with noting([]) as notes:
        try:
            result = getattr(renderer, method)(scenes[key], cameras, progress=partial(send, "progress"), **settings)
        except Exception as error:
            result = error
    send("result", result, notes)


def _live_for_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the parent's to handle.
    if sys.platform == "linux":
        import resource

        # A hung driver holds the GIL, and then the thread that would see the pipe close never runs.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):  # When memory runs out, this process is the one that can be spared.
            Path("/proc/self/oom_score_adj").write_text("1000")


def _give_memory_back() -> None:
    """Unasked, glibc keeps what large models have freed, and that comes to hundreds of megabytes."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
    while trim is not None:
        time.sleep(_TRIM_SECONDS)
        trim(0)


def _die(error: BaseException | None) -> NoReturn:
    """A process with a dead thread would leave its parent waiting."""
    traceback.print_exception(error)
    sys.stderr.flush()
    os._exit(1)
