"""A spawned process that renders, as its parent sees it."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from renderer.errors import DeviceError
from renderer.formats.names import printable

# Not `multiprocessing`, which imports the program's main module again and refuses to start from a daemon,
# as the workers of Dask and of DataLoader are.
# Modules are never garbage, so the collector is spared them.
_BOOTSTRAP = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[2:]; from renderer.batch.child import serve; "
    "gc.freeze(); gc.enable(); serve(sys.argv[1])"
)
_PACKAGE_HOME = str(Path(__file__).parents[2])
_POLL_SECONDS = 0.05
_START_SECONDS = 120.0
_ENDED = object()


class ProcessLostError(DeviceError):
    """The process has been ended, because of a "crash", a "timeout" or its "memory"."""

    def __init__(self, message: str, cause: str = "crash") -> None:
        super().__init__(message)
        self.cause = cause


class RenderProcess:
    """Messages are pickled tuples. No call waits for ever, and the process never outlives its parent."""

    def __init__(self, device: str, variables: Mapping[str, str] | None = None, memory: int | None = None) -> None:
        self._memory, self._parent = memory, os.getpid()
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115  (`close` closes it.)
        threading.Thread(target=self._listen, args=(device, variables or {}), daemon=True).start()
        started = self._inbox.get()
        if isinstance(started, OSError):
            self._log.close()
            raise DeviceError(f"a render process cannot be started: {started}")
        self._popen: subprocess.Popen[bytes] = started
        threading.Thread(target=self._talk, daemon=True).start()
        try:
            failure, self.warnings = self.receive(_START_SECONDS)
        except BaseException:
            self.close()
            raise
        if failure is not None:
            self.close()
            raise failure

    @property
    def is_alive(self) -> bool:
        return self._popen.poll() is None

    def send(self, *message: Any) -> None:
        self._outbox.put(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))

    def receive(self, timeout: float) -> Any:
        """The next message, unless the process ends, outgrows its memory or is silent for `timeout` seconds."""
        # Polls are counted, and not the clock, so that a job that was suspended is not taken for a hung one.
        for _ in range(max(1, round(timeout / _POLL_SECONDS))):
            if self._memory is not None and self._resident_bytes() > self._memory:
                self.close()
                raise ProcessLostError(f"it needed more than the limit of {self._memory / 2**30:.3g} GiB", "memory")
            with suppress(queue.Empty):
                if (message := self._inbox.get(timeout=_POLL_SECONDS)) is _ENDED:
                    reason = self._last_words()
                    self.close()
                    raise ProcessLostError(reason)
                return message
        self.close()
        raise ProcessLostError(f"the render process made no progress for {timeout:g} seconds", "timeout")

    def close(self) -> None:
        if self._parent != os.getpid():
            return  # A forked child has a copy of this object, but the process is not its own.
        self._popen.kill()
        self._outbox.put(None)
        with suppress(subprocess.TimeoutExpired):  # One that is stuck in a kernel driver cannot even be killed.
            self._popen.wait(5)
        self._log.close()

    def _listen(self, device: str, variables: Mapping[str, str]) -> None:
        """Linux kills the child when the thread that started it ends, so that must be this one."""
        try:
            popen = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOTSTRAP, device, *map(str, sys.path), _PACKAGE_HOME],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env={**variables, **os.environ},
            )
        except OSError as error:
            self._inbox.put(error)
            return
        self._inbox.put(popen)
        assert popen.stdout is not None
        with popen.stdout, suppress(Exception):  # A message that was cut short can fail in many ways.
            while True:
                self._inbox.put(pickle.load(popen.stdout))
        self._inbox.put(_ENDED)
        popen.wait()

    def _talk(self) -> None:
        """A write blocks while the child is hung, so it has a thread of its own."""
        stream = self._popen.stdin
        assert stream is not None
        with suppress(OSError), stream:
            for message in iter(self._outbox.get, None):
                stream.write(message)
                stream.flush()

    def _resident_bytes(self) -> int:
        try:
            return int(Path(f"/proc/{self._popen.pid}/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        except (OSError, IndexError):
            return 0

    def _last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(5)
        status = self._popen.returncode or 0
        names = {-number: number.name for number in signal.Signals}
        how = f"was killed by {names[status]}" if status in names else f"ended with status {status}"
        if names.get(status) == "SIGKILL":
            how += ", perhaps for want of memory"
        lines: list[str] = []
        with suppress(ValueError):  # Another thread has closed the process.
            self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 300))
            lines = self._log.read().decode(errors="replace").strip().splitlines()
        return f"the render process {how}" + (f" ({printable(lines[-1])})" if lines else "")
