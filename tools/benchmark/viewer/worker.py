"""The process that holds the window: `python -m tools.benchmark.viewer.worker ENTRANT FILE`."""

import sys
from typing import Any

WINDOW = (1280, 720)
OUR_FLAGS = {"ours": [], "ours-no-panel": ["--no-panel"]}
ENTRANTS = (*OUR_FLAGS, "f3d")


def _run_ours(file: str, flags: list[str]) -> None:
    """The command itself, but it also prints the size of each moving picture."""
    from renderer.cli import main
    from renderer.viewer.pacing import Pacer

    choose_size = Pacer.size

    def printed_size(*arguments: Any) -> tuple[int, int]:
        size = choose_size(*arguments)
        print("moving", *size, flush=True)
        return size

    Pacer.size = printed_size  # type: ignore[method-assign,assignment]
    sys.exit(main(["view", file, "--size", "{}x{}".format(*WINDOW), *flags]))


def _run_f3d(file: str) -> None:
    """With its library's defaults: no anti-aliasing, environment, grid or panel."""
    import f3d

    engine = f3d.Engine.create()
    engine.window.size = WINDOW
    engine.window.position = 0, 0
    engine.scene.add(file)
    engine.interactor.start()


if __name__ == "__main__":
    entrant, model = sys.argv[1:]
    _run_f3d(model) if entrant == "f3d" else _run_ours(model, OUR_FLAGS[entrant])
