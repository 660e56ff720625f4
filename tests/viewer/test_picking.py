"""Picking what depends on where in the picture it is."""

import pytest

import renderer as rd


@pytest.mark.parametrize(
    "half",
    [
        {"state": rd.DrawState(scissor=(100, 0, 100, 150))},
        {"shader": rd.Shader("void change_surface(inout Surface s) { if (gl_FragCoord.x < 100.0) discard; }")},
    ],
)
def test_only_the_half_that_is_drawn_is_picked(open_viewer, half):
    wall = rd.box(material=rd.Material(**half))
    user = open_viewer(wall, rd.Camera.look_at((0, 0, 1.5)), size=(200, 150))
    assert user.click((130, 75)).session.picked.position[2] == pytest.approx(0.5, abs=1e-4)
    assert user.click((70, 75)).session.picked is None
