import numpy as np
import pytest

import renderer as rd
from renderer.formats.previews import preview


def test_the_instance_channel_has_the_colours_of_the_instance_preview():
    """The one is worked out in GLSL, and the other in numpy."""
    scene = rd.Scene()
    for place, node_id in enumerate((1, 2, 77, 123_456)):
        scene.add(rd.box(), rd.translation(place, 0, 0), id=node_id)
    frame = rd.render(scene, size=(41, 31), samples=1, channel="instance", outputs=("color", "instance"))
    assert len(np.unique(frame.instance)) == 5
    assert preview("instance", frame.instance).astype(int) == pytest.approx(frame.color.astype(int), abs=1)
