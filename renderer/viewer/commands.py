"""What each key does. The help overlay is this table, and the panel's buttons call the same functions."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from renderer.pipeline.settings import CHANNELS
from renderer.viewer.branches import ancestors, children_by_row
from renderer.viewer.section import Section
from renderer.viewer.session import BACKGROUND

if TYPE_CHECKING:
    from renderer.viewer.app import App

Action = Callable[["App"], object]
SIDES = {"Front": (0, 0), "Back": (180, 0), "Right": (90, 0), "Left": (-90, 0), "Top": (0, 90), "Bottom": (0, -90)}
"""The azimuth and elevation of each."""
_FRAME_SECONDS = 1 / 30


class Command(NamedTuple):
    keys: str
    """As the help shows them."""
    summary: str
    actions: dict[str, Action]
    """By chord."""
    repeats: bool = False


def look_from(app: "App", angles: tuple[float, float]) -> None:
    app.session.frame(None, angles)


def toggle_projection(app: "App") -> None:
    navigator = app.session.navigator
    navigator.set_orthographic(not navigator.orbit.is_orthographic)
    app.session.messages.note("Orthographic" if navigator.orbit.is_orthographic else "Perspective")


def toggle_flying(app: "App") -> None:
    navigator = app.session.navigator
    navigator.set_flying(not navigator.is_flying)
    app.session.messages.note("Flying" if navigator.is_flying else "Orbiting")


def toggle_up(app: "App") -> None:
    scene = app.session.scene
    scene.up = axis = "y" if scene.up[2] else "z"
    app.session.messages.note(f"{axis.upper()} is up")


def use_camera(app: "App", number: int) -> None:
    app.session.look_through(app.session.posed().cameras[number], number)


def _next_camera(app: "App") -> None:
    session, cameras = app.session, app.session.scene.cameras
    if not cameras:
        session.messages.note("This scene has no cameras of its own")
        return
    number = 0 if session.navigator.own_camera is None else (session.navigator.own_camera + 1) % len(cameras)
    use_camera(app, number)
    session.messages.note(f"Camera {number + 1} of {len(cameras)} {cameras[number].name}".strip())


def toggle_section(app: "App") -> None:
    session, navigator = app.session, app.session.navigator
    session.measure_scene()
    session.section = None if session.section else Section.facing(navigator.orbit.axes[2], navigator.centre)


def flip_section(app: "App") -> None:
    if section := app.session.section:
        app.session.section = Section(0 - section.normal, section.point)


def toggle_measuring(app: "App") -> None:
    app.session.measured = [] if app.session.measured is None else None


def hide_selection(app: "App") -> None:
    if (node := app.session.selection) is not None:
        app.session.set_visible(node, False)
        app.session.select(None)


def isolate_selection(app: "App") -> None:
    """Hide every branch with geometry or a volume that does not lead to the selection."""
    session, scene = app.session, app.session.scene
    if session.selection is None:
        return
    path, children = [session.selection, *ancestors(session.selection)], children_by_row(scene.table)
    for kept in path:
        session.set_visible(kept, True)
        for row in children[int(scene.table.parents[scene.table.row_of_id[kept.id]])]:
            sibling = scene.node(int(scene.table.ids[row]))
            if sibling != kept and (sibling.mesh is not None or sibling.volume is not None or row in children):
                session.set_visible(sibling, False)


def _cycle(app: "App", name: str, values: tuple[Any, ...], by: int = 1) -> None:
    """Step a setting through its values."""
    place = values.index(app.session.settings[name])
    app.session.change(**{name: (chosen := values[(place + by) % len(values)])})
    if name != "channel":  # The window always says which channel it shows.
        words = "on" if chosen is True else "off" if chosen is False else chosen
        app.session.messages.note(f"{name}: {words}".replace("_", " ").capitalize())


def _toggle_backdrop(app: "App") -> None:
    session = app.session
    if isinstance(session.settings["background"], str):
        session.change(background=BACKGROUND)
    elif session.scene.environment is None:
        session.messages.note("This scene has no environment")
    else:
        session.change(background="environment")


def _toggle(name: str) -> Action:
    return lambda app: setattr(app.session, name, not getattr(app.session, name))


def _setting(name: str, *values: Any, by: int = 1) -> Action:
    return partial(_cycle, name=name, values=values, by=by)


def _reload(app: "App") -> None:
    app.opener.reload()
    for slot in app.session.shaders.slots:
        app.session.shaders.reload(slot)


def _nudge_time(app: "App", frames: int) -> None:
    app.session.timeline.seek(app.session.timeline.seconds + frames * _FRAME_SECONDS)


def _back_out(app: "App") -> None:
    """Leave one thing for each press, the most passing first."""
    session = app.session
    if session.shows_help:
        session.shows_help = False
    elif session.messages.dismiss_errors() or app.cancel_screenshot() or app.inspection.leave():
        pass
    elif session.measured is not None:
        session.measured = None
    elif session.navigator.is_flying:
        toggle_flying(app)
    else:
        session.select(None)


def _axis_view(key: str, side: str, opposite: str) -> dict[str, Action]:
    from_behind = _any_of(partial(look_from, angles=SIDES[opposite]), f"shift+{key}", f"ctrl+{key}")
    return {key: partial(look_from, angles=SIDES[side]), **from_behind}


def _any_of(action: Action, *chords: str) -> dict[str, Action]:
    return dict.fromkeys(chords, action)


GROUPS: dict[str, list[Command]] = {
    "Mouse": [
        Command("Drag", "Orbit", {}),
        Command("Right or Shift drag", "Pan", {}),
        Command("Wheel, Ctrl drag", "Zoom towards the cursor", {}),
        Command("Click", "Select", {}),
        Command("Double click", "Set the pivot", {}),
        Command("Shift right drag", "Turn the light", {}),
        Command("Drop a file", "Open a model, map, shader or view", {}),
    ],
    "Camera": [
        Command("F", "Frame the selection, or all", {"f": lambda app: app.session.frame(app.session.selection)}),
        Command("A, Home", "Frame all", _any_of(lambda app: app.session.frame(None), "a", "home")),
        Command("1, Shift+1", "Front, back", _axis_view("1", "Front", "Back")),
        Command("3, Shift+3", "Right, left", _axis_view("3", "Right", "Left")),
        Command("7, Shift+7", "Top, bottom", _axis_view("7", "Top", "Bottom")),
        Command("O, 5", "Orthographic or perspective", _any_of(toggle_projection, "o", "5")),
        Command("C", "The file's next camera", {"c": _next_camera}),
        Command("U", "Y up or Z up", {"u": toggle_up}),
        Command("Shift+F", "Fly, with W A S D Q E", {"shift+f": toggle_flying}),
    ],
    "Files": [
        Command(
            "Left, Right",
            "Previous, next file",
            {"left": lambda app: app.opener.step(-1), "right": lambda app: app.opener.step(1)},
            repeats=True,
        ),
        Command("R", "Reload", _any_of(_reload, "r", "f5")),
        Command("S, F12", "Save a screenshot", _any_of(lambda app: app.start_screenshot(), "s", "f12")),
        Command("Shift+S", "Save the whole window", _any_of(lambda app: app.save_window(), "shift+s", "shift+f12")),
        Command("J, Ctrl+S", "Save the view as JSON", _any_of(lambda app: app.save_view(), "j", "ctrl+s")),
    ],
    "Look": [
        Command(
            "V, Shift+V",
            "Next, previous channel",
            {"v": _setting("channel", None, *CHANNELS), "shift+v": _setting("channel", None, *CHANNELS, by=-1)},
        ),
        Command(
            "W", "Wireframe", {"w": lambda app: app.session.change(wireframe=not app.session.settings["wireframe"])}
        ),
        Command("G", "Grid", {"g": _toggle("shows_grid")}),
        Command("X", "Axes", {"x": _toggle("shows_axes")}),
        Command("E", "Environment as background", {"e": _toggle_backdrop}),
        Command("D", "Ground shadow", {"d": _setting("ground_shadow", False, True)}),
        Command("Q", "Ambient occlusion", {"q": _setting("ambient_occlusion", False, True)}),
        Command("B", "Best quality at rest", {"b": _setting("quality", "fast", "best")}),
    ],
    "Tools": [
        Command("M", "Measure", {"m": toggle_measuring}),
        Command("K, Shift+K", "Section plane, flip it", {"k": toggle_section, "shift+k": flip_section}),
        Command("L", "Slice the volume", {"l": lambda app: app.session.volumes.add_slice()}),
        Command("Delete", "Hide the selection", _any_of(hide_selection, "delete", "backspace")),
        Command(
            "I, Shift+I",
            "Isolate it, show all again",
            {"i": isolate_selection, "shift+i": lambda app: app.session.restore_visibility()},
        ),
        Command("Space", "Play or pause", {"space": lambda app: app.session.timeline.toggle()}),
        Command(
            "Comma, Period",
            "A frame back, forward",
            {"comma": partial(_nudge_time, frames=-1), "period": partial(_nudge_time, frames=1)},
            repeats=True,
        ),
    ],
    "Inspect": [
        Command("P", "Click for a pixel's history", {"p": lambda app: app.inspection.toggle_probing()}),
        Command("T", "Trace the next picked corner", {"t": lambda app: app.inspection.trace()}),
        Command("Z", "Magnify the picked triangle", {"z": lambda app: app.inspection.magnify()}),
        Command(
            "N, Shift+N",
            "Counters, stage sheet",
            {"n": lambda app: app.inspection.count(), "shift+n": lambda app: app.inspection.draw_sheet()},
        ),
    ],
    "Window": [
        Command("Tab", "Panel", {"tab": _toggle("shows_panel")}),
        Command("H, F1", "This help", _any_of(_toggle("shows_help"), "h", "f1", "shift+slash")),
        Command("F11", "Full screen", {"f11": lambda app: app.window.toggle_fullscreen()}),
        Command("Esc", "Leave a tool, or deselect", {"escape": _back_out}),
        Command("Ctrl+Q", "Quit", _any_of(lambda app: app.window.ask_to_close(), "ctrl+q", "ctrl+w")),
    ],
}
BY_CHORD = {chord: command for group in GROUPS.values() for command in group for chord in command.actions}
