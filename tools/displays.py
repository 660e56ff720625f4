"""A private X server with no screen, for the viewer's tests, benchmark and picture."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def virtual_display(size: tuple[int, int], screen_folder: Path | None = None) -> Iterator[str]:
    """Yields the value for DISPLAY. The server picks a free number, and listens on no network port."""
    reader, writer = os.pipe()
    screen = f"{size[0]}x{size[1]}x24"
    # Without -noreset, it restarts whenever its last client leaves, and refuses the next meanwhile.
    command = ["Xvfb", "-displayfd", str(writer), "-nolisten", "tcp", "-noreset", "-screen", "0", screen]
    command += [] if screen_folder is None else ["-fbdir", str(screen_folder)]
    with subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL) as server, os.fdopen(reader) as number:
        os.close(writer)
        try:
            if not (line := number.readline().strip()):
                raise RuntimeError("Xvfb did not start")
            yield f":{line}"
        finally:
            server.terminate()


def xdotool(display: str, *words: object) -> str:
    """Send real input, or ask about windows."""
    command = ["xdotool", *map(str, words)]
    environment = os.environ | {"DISPLAY": display}
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True, timeout=60).stdout
