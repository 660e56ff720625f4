"""Draw docs/pictures/viewer.png: the viewer on the demo scene, with a node picked. It needs Xvfb and xdotool.

Run it as `python -m tools.make_viewer_picture`, and look at the picture before committing it.
"""

import os
import time

import glfw
from PIL import ImageGrab

import renderer as rd
from tools.displays import virtual_display, xdotool
from tools.make_pictures import PICTURES

_WINDOW = (1280, 720)
_ON_THE_RED_BALL = (190, 370)


def main() -> None:
    with virtual_display(_WINDOW) as display:
        os.environ["DISPLAY"] = display
        with rd.view(block=False, size=_WINDOW) as viewer:
            xdotool(display, "mousemove", *_ON_THE_RED_BALL, "click", 1, "key", "g")
            # Long enough to finish the picture. The second frame's statistics are without compiling.
            for _ in range(2):
                for _ in range(20):
                    viewer.step()
                    time.sleep(0.02)
                viewer.scene.node("knot").visible = True
            ImageGrab.grab(xdisplay=display).save(PICTURES / "viewer.png", optimize=True)
        glfw.terminate()  # Xlib ends a process whose server goes away.


if __name__ == "__main__":
    main()
