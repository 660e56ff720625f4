"""Keeps Ctrl-C quiet while the `renderer` command starts. It does nothing in any other program.

Python imports the whole package before `cli.main` can catch anything, so the package imports this first.
"""

import os
import sys
from types import TracebackType


def _is_the_command() -> bool:
    """The word before the arguments is the script's path or, after `-m`, the module's name."""
    program = "".join(sys.orig_argv[-len(sys.argv) :][:1])
    return os.path.basename(program) in ("renderer", "renderer.exe")  # noqa: PTH119  (pathlib is slow to import.)


def _report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    if not isinstance(error, KeyboardInterrupt):
        _usual_report(kind, error, traceback)


_usual_report = sys.excepthook
if _is_the_command():
    sys.excepthook = _report
