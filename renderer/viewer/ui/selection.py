"""What the panel says of the selection: where it was picked, what it holds, and its material."""

from dataclasses import fields, is_dataclass
from typing import Any

from slimgui import imgui

from renderer.scene.draw_state import DrawState
from renderer.scene.geometry import Geometry, Lines, Mesh
from renderer.scene.material import Material
from renderer.scene.texture import Texture
from renderer.viewer import commands
from renderer.viewer.picking import Pick
from renderer.viewer.ui.tree import name_of
from renderer.viewer.ui.widgets import Form, numbers
from renderer.viewer.volume_looks import values_of

_ALWAYS_LISTED = ("base_color", "metallic", "roughness")
_MOST_MATERIALS = 8


def element_name(geometry: Geometry | None) -> str:
    return "face" if isinstance(geometry, Mesh) else "segment" if isinstance(geometry, Lines) else "point"


def element_of(picked: Pick) -> tuple[str, str]:
    """What was picked in the node, and which one."""
    if picked.voxel is None and picked.triangle < 0:
        return "face", "none (a cap)"
    if picked.voxel is None:
        return element_name(picked.node.mesh), str(picked.face)
    return "voxel", f"{picked.voxel[0]} = {picked.voxel[1]:.6g}"


def draw(form: Form) -> None:
    session, node, picked = form.session, form.session.selection, form.session.picked
    if node is None:
        imgui.separator_text("Model")
        lowest, highest = session.navigator.bounds
        form.fact("Nodes", f"{len(session.scene.table.row_of_id):,}")
        form.fact("Size", " x ".join(f"{length:.4g}" for length in highest - lowest))
        form.fact("Centre", numbers(session.navigator.centre, session.navigator.radius))
        form.paragraph("Click the model, or a name above, to see its material.")
        if session.visibility:
            form.buttons({"Show all again": lambda app: app.session.restore_visibility()})
        return
    imgui.separator_text("Selection")
    form.fact("Node", name_of(node))
    form.fact("Id", node.id)
    if picked is not None:
        kind, which = element_of(picked)
        form.fact(kind.capitalize(), which)
        form.fact("Position", numbers(picked.position, session.navigator.radius))
    if (mesh := node.mesh) is not None:
        elements = "triangle" if isinstance(mesh, Mesh) else element_name(mesh)
        form.fact(f"{elements}s".capitalize(), f"{mesh.element_count:,}")
        form.fact("Vertices", f"{len(mesh.positions):,}")
    if (volume := node.volume) is not None:
        values = values_of(volume)
        form.fact("Voxels", " x ".join(f"{count:,}" for count in values.shape) + f", {values.dtype}")
        form.fact("Spacing", _in_words(volume.spacing, False))
        form.fact("Values", "{:.6g} to {:.6g}".format(*volume.range))
    form.buttons(
        {
            "Frame": lambda app: app.session.frame(node),
            "Hide": commands.hide_selection,
            "Isolate": commands.isolate_selection,
            **({"Copy point": lambda app: app.window.copy(_exactly(picked))} if picked else {}),
        }
    )
    if node.light is not None:
        imgui.separator_text(type(node.light).__name__)
        _fields(form, node.light, every=True)
    materials = [] if mesh is None else _materials(mesh, picked)
    for material in materials[:_MOST_MATERIALS]:
        imgui.separator_text("Material")
        imgui.push_id(str(id(material)))
        _fields(form, material)
        imgui.pop_id()
    if len(materials) > _MOST_MATERIALS:
        form.paragraph(f"It has {len(materials) - _MOST_MATERIALS} more. Click a face to see that one's.")


def _exactly(picked: Pick) -> str:
    return " ".join(f"{value:.9g}" for value in picked.position)


def _materials(mesh: Geometry, picked: Pick | None) -> list[Material]:
    """That of the picked face, or else all of them."""
    parts = [part for part in mesh.parts if picked is None or part.start <= picked.triangle < part.stop]
    return list(dict.fromkeys(part.material for part in parts))


def _fields(form: Form, record: Any, every: bool = False) -> None:
    """A material has sixty fields, so only those that are not at their defaults are listed."""
    assert is_dataclass(record)
    for field in sorted(fields(record), key=lambda field: field.name != "name"):
        value = getattr(record, field.name)
        if not (every or field.name in _ALWAYS_LISTED or value != field.default):
            continue
        name = field.name.replace("_texture", " map").replace("_", " ").replace("color", "colour").capitalize()
        is_colour = isinstance(value, tuple) and len(value) == 4
        form.fact(name, _in_words(value, is_colour), share=0.58)
        if is_colour:
            imgui.same_line()
            form.swatch(value)


def _in_words(value: Any, is_colour: bool) -> str:
    if is_colour:
        return "#" + bytes(round(255 * channel) for channel in value[: 3 if value[3] == 1 else 4]).hex()
    if isinstance(value, Texture):
        return f"{value.size[0]} x {value.size[1]}"
    if isinstance(value, DrawState):
        changed = (each.name for each in fields(value) if getattr(value, each.name) != each.default)
        return ", ".join(f"{name} {getattr(value, name)}" for name in changed) or "default"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(f"{part:.3g}" for part in value)
    return f"{value:.4g}" if isinstance(value, float) else "none" if value is None else str(value)
