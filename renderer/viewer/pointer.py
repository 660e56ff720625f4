"""What the mouse does in the picture."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from renderer.maths.arrays import Array
from renderer.viewer import events
from renderer.viewer.inspection import Inspection
from renderer.viewer.picking import Pick
from renderer.viewer.rays import Pixel, pixel_of, point_at
from renderer.viewer.section import Section
from renderer.viewer.session import Session
from renderer.viewer.slices import Slice

Gesture = Literal["orbit", "pan", "zoom", "light", "section", "slice"]
HANDLE_POINTS = 14
"""The radius within which a press takes hold of the section plane, or a slice."""
DEGREES_A_POINT = 0.35
ZOOM_A_NOTCH = 0.85
_LOOK_DEGREES_A_POINT = 0.15
_POINTS_A_NOTCH = 25
_CLICK_POINTS = 4
_DOUBLE_CLICK_SECONDS = 0.4


@dataclass
class _Drag:
    gesture: Gesture
    press: events.Button
    last: Pixel
    section: Section | None
    slice: Slice | None = None
    has_moved: bool = False
    grabbed: Array | None = None


class Pointer:
    def __init__(self, session: Session, pick: Callable[[Pixel], Pick | None], inspection: Inspection) -> None:
        self._session, self._pick, self._inspection = session, pick, inspection
        self.scale = 1.0
        """Pixels to a point."""
        self._drag: _Drag | None = None
        self._last_click: events.Button | None = None
        self._zoom_target: tuple[object, Pixel, Array] | None = None

    @property
    def is_held(self) -> bool:
        return self._drag is not None

    @property
    def is_dragging(self) -> bool:
        return self._drag is not None and self._drag.has_moved

    def press(self, event: events.Button) -> None:
        if self._drag is not None:
            return
        shown = [each for each in self._session.volumes.slices if each.node.visible and event.button == events.LEFT]
        if held := next((each for each in shown if self._is_on_handle(each.handle, event.pixel)), None):
            self._drag = _Drag("slice", event, event.pixel, held.handle, held)
        else:
            self._drag = _Drag(self._gesture(event), event, event.pixel, self._session.section)

    def release(self, event: events.Button) -> None:
        drag = self._drag
        if drag is not None and event.button == drag.press.button:
            self._drag = None
            if not drag.has_moved and drag.gesture not in ("section", "slice") and event.button == events.LEFT:
                self._click(drag.press)

    def move(self, pixel: Pixel) -> None:
        drag, session, navigator = self._drag, self._session, self._session.navigator
        if drag is None or (not drag.has_moved and self._is_near(pixel, drag.press.pixel, _CLICK_POINTS)):
            return
        if drag.gesture in ("pan", "zoom") and drag.grabbed is None:
            drag.grabbed = self._point_under(drag.press.pixel)
        right, down = (pixel[0] - drag.last[0]) / self.scale, (pixel[1] - drag.last[1]) / self.scale
        drag.last, drag.has_moved = pixel, True
        if drag.gesture == "section" and drag.section is not None:
            session.section = drag.section.dragged(
                navigator.camera, session.size, drag.press.pixel, pixel, navigator.bounds
            )
        elif drag.slice is not None and drag.section is not None:
            moved = drag.section.dragged(navigator.camera, session.size, drag.press.pixel, pixel, drag.slice.reach)
            drag.slice.slide_to(moved.point)
        elif drag.gesture == "light":
            if (environment := session.scene.environment) is not None:
                session.change_environment(rotation=math.remainder(environment.rotation + right * DEGREES_A_POINT, 360))
        elif drag.grabbed is not None and drag.gesture == "pan":
            height = session.size[1] / self.scale
            navigator.go(navigator.orbit.panned(right / height, down / height, drag.grabbed))
        elif drag.grabbed is not None:
            navigator.zoom(ZOOM_A_NOTCH ** (-down / _POINTS_A_NOTCH), drag.grabbed)
        elif navigator.is_flying:
            navigator.go(navigator.orbit.turned_in_place(-right * _LOOK_DEGREES_A_POINT, down * _LOOK_DEGREES_A_POINT))
        else:
            navigator.go(navigator.orbit.turned(-right * DEGREES_A_POINT, down * DEGREES_A_POINT))

    def scroll(self, event: events.Wheel) -> None:
        navigator = self._session.navigator
        factor = ZOOM_A_NOTCH ** min(max(event.notches, -20), 20)
        if navigator.is_flying:
            navigator.fly_speed = min(max(navigator.fly_speed / factor, 1e-4), 100)
            self._session.messages.note(f"Flying at {navigator.fly_speed * navigator.radius:.3g} units a second")
            return
        # The point stays under the cursor, so a run of notches needs only one pick.
        target = self._zoom_target
        if target is None or target[0] is not navigator.camera or not self._is_near(target[1], event.pixel, 2):
            target = None, event.pixel, self._point_under(event.pixel)
        navigator.zoom(factor, target[2])
        self._zoom_target = navigator.camera, *target[1:]

    def _gesture(self, press: events.Button) -> Gesture:
        session, modifiers = self._session, press.modifiers
        if press.button != events.LEFT:
            return "light" if "shift" in modifiers else "pan"
        if session.section and self._is_on_handle(session.section, press.pixel):
            return "section"
        return "pan" if "shift" in modifiers else "zoom" if "ctrl" in modifiers else "orbit"

    def _is_on_handle(self, plane: Section, pixel: Pixel) -> bool:
        handle = pixel_of(self._session.navigator.camera, self._session.size, plane.point)
        return handle is not None and self._is_near(handle, pixel, HANDLE_POINTS)

    def _click(self, press: events.Button) -> None:
        session, last, self._last_click = self._session, self._last_click, press
        picked = self._pick(press.pixel)
        is_soon = last is not None and press.time - last.time < _DOUBLE_CLICK_SECONDS
        if last is not None and is_soon and self._is_near(last.pixel, press.pixel, _CLICK_POINTS):
            self._last_click = None
            if picked is None:
                session.frame(None)
            else:
                session.navigator.go(session.navigator.orbit.about(picked.position), glide=True)
        elif session.measured is None:
            session.select(picked and picked.node, picked)
            if self._inspection.is_probing:
                self._inspection.probe(press.pixel)
        elif picked is not None:
            session.measure_to(picked.position)

    def _point_under(self, pixel: Pixel) -> Array:
        """On the surface or, where there is none, as deep as the pivot."""
        if picked := self._pick(pixel):
            return picked.position
        orbit = self._session.navigator.orbit
        return point_at(orbit.camera(), self._session.size, pixel, orbit.distance)

    def _is_near(self, one: Pixel, other: Pixel, points: float) -> bool:
        return math.dist(one, other) <= points * self.scale
