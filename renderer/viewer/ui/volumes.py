"""The Volume tab: how a volume is drawn, its transfer function, and its slices."""

from collections.abc import Callable
from functools import partial

from slimgui import imgui

from renderer.scene.color_maps import window_around
from renderer.scene.named_colors import NAMED_COLORS
from renderer.scene.transfer import PRESETS
from renderer.scene.volume import METHODS, MODES, Volume, Voxels
from renderer.viewer.slices import Slice
from renderer.viewer.ui.tools import place_slider
from renderer.viewer.ui.transfer_editor import TransferEditor
from renderer.viewer.ui.tree import name_of
from renderer.viewer.ui.widgets import Form
from renderer.viewer.volume_looks import volume_nodes

_NARROWEST = 1e-4
"""Of a window, as a share of the values' range."""


def draw(form: Form, editor: TransferEditor) -> None:
    session, tools, node = form.session, form.session.volumes, form.session.volumes.node
    if node is None or (volume := node.volume) is None:
        return
    if len(nodes := volume_nodes(session.scene)) > 1:
        form.choice("Volume", [*map(name_of, nodes)], nodes.index(node), lambda at: session.select(nodes[at]))
    edit = partial(tools.edit, volume)
    if isinstance(volume, Volume):
        form.one_of("Mode", MODES, volume.mode, lambda mode: edit(mode=mode))
        if volume.mode == "composite":
            form.one_of("Method", METHODS, volume.method, lambda method: edit(method=method))
        elif volume.mode == "first":
            limits = window_around(*volume.range)
            form.slider("Iso level", volume.level, limits, lambda level: edit(level=level), form="%.5g")
    form.one_of("Preset", (None, *PRESETS), "", lambda name: edit(transfer=name), none="from the values")
    editor.draw(form, volume)
    _colours(form, volume, partial(tools.edit, volume.transfer))
    form.switch("Shaded", volume.shaded, lambda is_on: edit(shaded=is_on))
    form.switch("Colour bar", tools.shows_color_bar, partial(setattr, tools, "shows_color_bar"))
    if isinstance(volume, Volume):
        imgui.separator_text("Slices")
        form.buttons({f"Add {name}": partial(lambda at, _: tools.add_slice(at), at) for at, name in enumerate("IJK")})
        form.switch("Show the volume", node.visible, partial(session.set_visible, node))
    for place, each in enumerate(tools.slices):
        if each.source == node:
            imgui.push_id(place)
            _slice(form, each)
            imgui.pop_id()
    form.paragraph("In the graph and the strip, drag a point, click to add one, and right-click to remove one.")


def _colours(form: Form, volume: Voxels, edit: Callable[..., None]) -> None:
    transfer = volume.transfer
    named = transfer.colors.removesuffix("_r") if isinstance(transfer.colors, str) else None
    form.one_of("Colour map", list(NAMED_COLORS), named, lambda name: edit(colors=name))
    (low, high), limits = transfer.window, window_around(*volume.range)
    least = _NARROWEST * (limits[1] - limits[0])
    form.slider("Window from", low, limits, lambda to: edit(window=(to, max(high, to + least))), form="%.5g")
    form.slider("Window to", high, limits, lambda to: edit(window=(min(low, to - least), to)), form="%.5g")


def _slice(form: Form, which: Slice) -> None:
    plane, bounds = which.plane, which.volume.bounds
    imgui.separator()
    place_slider(form, plane, bounds, partial(setattr, which, "plane"))
    form.buttons(
        {
            "Face the view": lambda app: which.face(app.session.navigator.orbit.axes[2]),
            "Grey" if which.is_colored else "Colour": lambda app: setattr(which, "is_colored", not which.is_colored),
            "Remove": lambda app: app.session.volumes.remove_slice(which),
        }
    )
