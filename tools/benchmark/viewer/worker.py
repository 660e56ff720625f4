"""The process with the window: `renderer view`, but it also prints the size of each moving picture."""

import sys

from renderer.cli import main
from renderer.maths.arrays import Size
from renderer.viewer.pacing import Pacer

_choose_size = Pacer.size


def _printed_size(self: Pacer, full: Size) -> Size:
    size = _choose_size(self, full)
    print("moving", *size, flush=True)
    return size


if __name__ == "__main__":
    Pacer.size = _printed_size  # type: ignore[method-assign]
    sys.exit(main(["view", *sys.argv[1:]]))
