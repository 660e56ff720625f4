"""One slimgui context: events in, triangles out."""

import ctypes
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from slimgui import imgui

from renderer.gpu.context import Context
from renderer.gpu.screen import Patch
from renderer.gpu.textures import ImageTexture
from renderer.maths.arrays import Array, Size
from renderer.viewer import events
from renderer.viewer.present import FLAT, UNITS, Presenter
from renderer.viewer.ui import theme

_NOWHERE = -3e38
_ARROWS = ("left", "right", "up", "down")


class Backend:
    PICTURE = 1

    def __init__(self, context: Context, presenter: Presenter) -> None:
        self._context, self._presenter = context, presenter
        self._textures: dict[int, ImageTexture] = {}
        self.waiting: deque[events.Event] = deque()
        self._last_move: events.Event | None = None
        self._scale = 0.0
        self._last_frame = time.monotonic()
        before = imgui.get_current_context()
        self._imgui = imgui.create_context()
        imgui.set_current_context(self._imgui)
        self.io = io = imgui.get_io()
        io.ini_filename = None  # It would be written to the user's working folder.
        io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_VTX_OFFSET | imgui.BackendFlags.RENDERER_HAS_TEXTURES
        io.config_input_text_cursor_blink = False  # Nothing is drawn while nothing happens.
        io.config_mac_osx_behaviors = False  # The window has made Command into Ctrl already.
        io.config_input_trickle_event_queue = False  # `waiting` does that, and can say when it is empty.
        theme.add_font()
        if before is not None:
            imgui.set_current_context(before)

    def close(self) -> None:
        with self._current():
            imgui.destroy_context(self._imgui)

    @cached_property
    def fixed_font(self) -> imgui.Font:
        """For tables. Ask for it within a frame."""
        return theme.add_font(is_fixed=True)

    def hold_picture(self, pixels: Array | None) -> None:
        """What a widget shows for the texture PICTURE."""
        self._textures.pop(self.PICTURE, None)
        if pixels is not None:
            self._textures[self.PICTURE] = ImageTexture(self._context, pixels, srgb=False, mipmaps=True)

    def feed(self, event: events.Event) -> None:
        if isinstance(event, events.Button | events.Wheel):
            self.waiting.append(events.Move(event.pixel))
        self.waiting.append(event)

    @contextmanager
    def frame(self, size: Size, scale: float) -> Iterator[None]:
        """Widgets that are made in the block are drawn when it ends."""
        with self._current():
            if scale != self._scale:
                self._scale = scale
                theme.apply(scale)
            now = time.monotonic()
            self.io.display_size, self.io.delta_time = size, max(now - self._last_frame, 1e-4)
            self._last_frame = now
            self._pass_events_on()
            imgui.new_frame()  # type: ignore[no-untyped-call]
            imgui.push_font(None, round(theme.FONT_POINTS * scale))
            yield
            imgui.pop_font()
            imgui.render()
            self._draw(imgui.get_draw_data(), size)

    def _pass_events_on(self) -> None:
        """One frame's worth. A widget answers a press only if the mouse was over it in the frame before."""
        has_moved = False
        while self.waiting and not (has_moved and isinstance(self.waiting[0], events.Button | events.Wheel)):
            event = self.waiting.popleft()
            self._pass_on(event)
            if isinstance(event, events.Button | events.Key):
                return
            if isinstance(event, events.Move | events.Leave):
                has_moved, self._last_move = has_moved or event != self._last_move, event

    def _pass_on(self, event: events.Event) -> None:
        io = self.io
        if isinstance(event, events.Button | events.Key):
            for name in ("ctrl", "shift", "alt"):
                io.add_key_event(imgui.Key[f"MOD_{name.upper()}"], name in event.modifiers)
        match event:
            case events.Move():
                io.add_mouse_pos_event(*event.pixel)
            case events.Leave():
                io.add_mouse_pos_event(_NOWHERE, _NOWHERE)
            case events.Button():
                io.add_mouse_button_event(event.button, event.is_down)
            case events.Wheel():
                io.add_mouse_wheel_event(0, event.notches)
            case events.Typed():
                io.add_input_character(event.character)
            case events.Key():
                name = f"KEY_{event.name.upper()}{'_ARROW' * (event.name in _ARROWS)}"
                if (key := imgui.Key.__members__.get(name)) is not None:
                    io.add_key_event(key, event.is_down)

    @contextmanager
    def _current(self) -> Iterator[None]:
        """The program may have another viewer, or a slimgui context of its own."""
        before = imgui.get_current_context()
        imgui.set_current_context(self._imgui)
        try:
            yield
        finally:
            if before is not None and before is not self._imgui:
                imgui.set_current_context(before)

    def _draw(self, data: imgui.DrawData, size: Size) -> None:
        for texture in data.textures or ():
            self._update(texture)
        presenter = self._presenter
        presenter.state.apply(FLAT._replace(blend="over", viewport=(0, 0, *size)))
        program = presenter.programs.get("viewer/overlay.vert", "viewer/overlay.frag")
        program.set("window_size", np.array(size, np.float32))
        program.use()
        for each in data.commands_lists:
            if each.idx_buffer_size:
                vertices = ctypes.string_at(each.vtx_buffer_data, each.vtx_buffer_size * imgui.VERTEX_SIZE)
                indices = ctypes.string_at(each.idx_buffer_data, each.idx_buffer_size * imgui.INDEX_SIZE)
                presenter.screen.draw(vertices, indices, map(self._patch, each.commands), UNITS["atlas"])

    def _patch(self, command: imgui.DrawCmd) -> Patch:
        left, top, right, bottom = map(int, command.clip_rect)
        texture = self._textures[command.tex_ref.get_tex_id()]
        return Patch(texture, (left, top, right, bottom), command.idx_offset, command.elem_count, command.vtx_offset)

    def _update(self, texture: Any) -> None:
        """The atlas grows as glyphs are first used, which is rare enough for the whole to be sent again."""
        if texture.status in (imgui.TextureStatus.WANT_CREATE, imgui.TextureStatus.WANT_UPDATES):
            number = texture.get_tex_id() or max([self.PICTURE, *self._textures]) + 1
            pixels = texture.get_pixels().reshape(texture.height, texture.width, 4)
            self._textures[number] = ImageTexture(self._context, pixels, srgb=False, mipmaps=False)
            texture.set_tex_id(number)
            texture.set_status(imgui.TextureStatus.OK)
        elif texture.status == imgui.TextureStatus.WANT_DESTROY and texture.unused_frames > 0:
            self._textures.pop(texture.get_tex_id(), None)
            texture.set_tex_id(0)
            texture.set_status(imgui.TextureStatus.DESTROYED)
