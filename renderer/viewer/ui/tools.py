"""The View tab: the camera, the guides, the section plane and measuring."""

from dataclasses import replace
from functools import partial

import numpy as np
from slimgui import imgui

from renderer.maths.arrays import Array
from renderer.viewer import commands
from renderer.viewer.guides import grid_step
from renderer.viewer.section import Section
from renderer.viewer.ui.widgets import Change, Form, numbers

_UP_AXES = {"Y": (0, 1, 0), "Z": (0, 0, 1), "X": (1, 0, 0), "-Y": (0, -1, 0), "-Z": (0, 0, -1), "-X": (-1, 0, 0)}


def draw(form: Form) -> None:
    session = form.session
    _camera(form)
    imgui.separator_text("Guides")
    form.switch("Grid", session.shows_grid, partial(setattr, session, "shows_grid"))
    if session.shows_grid:
        imgui.same_line()
        form.text(f"squares of {grid_step(session.navigator.radius):g}")
    form.switch("Axes", session.shows_axes, partial(setattr, session, "shows_axes"))
    form.switch("Measure", session.measured is not None, lambda _: commands.toggle_measuring(form.app))
    for name, point in zip(("From", "To"), session.measured or (), strict=False):
        form.fact(name, numbers(point, session.navigator.radius), 0.2)
    form.switch("Section plane", session.section is not None, lambda _: commands.toggle_section(form.app))
    if session.section is not None:
        _section(form, session.section)


def _camera(form: Form) -> None:
    app, session, navigator = form.app, form.session, form.session.navigator
    orbit, scene = navigator.orbit, session.scene
    if names := [camera.name or f"Camera {number}" for number, camera in enumerate(scene.cameras)]:
        own = navigator.own_camera
        form.choice(
            "Camera",
            ["free", *names],
            0 if own is None or own >= len(names) else own + 1,
            lambda place: commands.use_camera(app, place - 1) if place else navigator.go(orbit),
        )
    form.switch("Orthographic", orbit.is_orthographic, navigator.set_orthographic)
    form.slider("Field of view", orbit.yfov, (5, 120), navigator.set_field_of_view, form="%.0f")
    axes = list(_UP_AXES.values())
    chosen = next((place for place, axis in enumerate(axes) if np.array_equal(axis, scene.up)), None)
    form.choice("Up", list(_UP_AXES), chosen, lambda place: setattr(scene, "up", axes[place]))
    form.switch("Fly", navigator.is_flying, navigator.set_flying, "drag to look, and move with W A S D Q E")
    looks = {name: partial(commands.look_from, angles=angles) for name, angles in commands.SIDES.items()}
    form.buttons({name: looks[name] for name in ("Front", "Right", "Top")})
    form.buttons({name: looks[name] for name in ("Back", "Left", "Bottom")})
    form.buttons({"Frame all": lambda app: app.session.frame(None)})
    form.fact("Eye", numbers(navigator.camera.eye, navigator.radius), 0.2)
    form.fact("Pivot", numbers(orbit.pivot, navigator.radius), 0.2)


def _section(form: Form, section: Section) -> None:
    session, navigator = form.session, form.session.navigator

    def face(normal: Array) -> None:
        session.section = replace(section, normal=normal, point=navigator.centre)

    back = navigator.orbit.axes[2]
    across = {name: axis * (np.sign(axis @ back) or 1) for name, axis in zip("XYZ", np.eye(3), strict=True)}
    actions = {
        name: partial(lambda normal, _: face(normal), normal) for name, normal in (across | {"View": back}).items()
    }
    form.buttons({**actions, "Flip": commands.flip_section})
    place_slider(form, section, navigator.bounds, partial(setattr, session, "section"))
    form.switch("Cap the cut", bool(session.settings["caps"]), lambda is_on: session.change(caps=is_on))
    form.fact("Through", numbers(section.point, navigator.radius), 0.25)


def place_slider(form: Form, plane: Section, bounds: Array, change: Change) -> None:
    """As a share of the way across, because a slider's float32 cannot hold a surveyor's coordinates."""
    lowest, highest = plane.reach(bounds)
    form.slider(
        "Place",
        100 * (plane.offset - lowest) / (highest - lowest or 1),
        (0, 100),
        lambda share: change(plane.at(lowest + (highest - lowest) * share / 100, bounds)),
        form="%.1f%%",
    )
