"""Running Python in a process of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def run_python(*arguments, cwd=None, **variables):
    """A variable that is None is unset."""
    environment = {name: str(value) for name, value in (os.environ | variables).items() if value is not None}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=120, check=False)


def output_of(script, **options):
    result = run_python("-c", textwrap.dedent(script), **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()
