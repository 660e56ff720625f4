"""The `renderer` command: arguments in, a call to the library, a message out."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import renderer as rd
from renderer.cli import batch, compare, doctor, info, inspect, render, view
from renderer.cli.terminal import report

FAILURE, WRONG_CALL, INTERRUPTED = 1, 2, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise rd.InputError(f"{message} (see `{self.prog} --help`)")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="renderer", description="Render 3D models exactly and fast, headless or in a window.")
    parser.add_argument("--version", action="version", version=f"gl-renderer {rd.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (render, view, inspect, batch, compare, info, doctor):
        name = module.__name__.rpartition(".")[2]
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", rd.RendererWarning)
            warnings.showwarning = lambda message, *_: report("warning", message)
            options = parser.parse_args(arguments)
            if getattr(options, "strict", False):
                warnings.simplefilter("error", rd.RendererWarning)
            options.run(options)
        sys.stdout.flush()
    except (rd.RendererError, rd.RendererWarning) as error:
        report("error", error)
        return WRONG_CALL if isinstance(error, rd.InputError) else FAILURE
    except MemoryError:
        report("error", "there is not enough memory")
        return FAILURE
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILURE
    return 0
