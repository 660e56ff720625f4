"""The panel at the window's right: a title, the tabs, and the frame statistics."""

from collections.abc import Callable
from functools import partial

from slimgui import imgui

from renderer.maths.arrays import Size
from renderer.viewer.thinning import shown_points
from renderer.viewer.ui import answers, selection, settings, shaders, theme, tools, volumes
from renderer.viewer.ui.transfer_editor import TransferEditor
from renderer.viewer.ui.tree import Tree
from renderer.viewer.ui.widgets import FIXED, Form
from renderer.viewer.volume_looks import values_of

_STATISTICS_LINES = 3


class Panel:
    def __init__(self) -> None:
        self._tree, self._editor = Tree(), TransferEditor()
        self._tabs_before = {"Scene", "Render", "View", "Inspect"}

    def draw(self, form: Form, window_size: Size) -> None:
        left = form.session.size[0]
        imgui.set_next_window_pos((left, 0))
        imgui.set_next_window_size((window_size[0] - left, window_size[1]))
        imgui.begin("panel", flags=FIXED | imgui.WindowFlags.NO_SCROLLBAR | imgui.WindowFlags.NO_SCROLL_WITH_MOUSE)
        form.text(form.session.title)
        form.tip(str(form.session.model or ""))
        form.buttons(
            {
                "Screenshot": lambda app: app.start_screenshot(),
                "Save view": lambda app: app.save_view(),
                "Help (H)": lambda app: setattr(app.session, "shows_help", not app.session.shows_help),
            }
        )
        footer = (_STATISTICS_LINES + 0.4) * imgui.get_text_line_height_with_spacing()
        tabs, style = self._tabs(form), imgui.get_style()
        room = imgui.get_content_region_avail()[0] - style.item_inner_spacing[0] * (len(tabs) - 1)
        spare = max(int((room - sum(imgui.calc_text_size(name)[0] for name in tabs)) / len(tabs)), 2)
        if imgui.begin_tab_bar("tabs", imgui.TabBarFlags.DRAW_SELECTED_OVERLINE):
            for name, fill in tabs.items():
                # One that has just appeared is what the user came for.
                flags = imgui.TabItemFlags.NONE if name in self._tabs_before else imgui.TabItemFlags.SET_SELECTED
                imgui.set_next_item_width(imgui.calc_text_size(name)[0] + spare)
                imgui.push_style_var(imgui.StyleVar.FRAME_PADDING, (spare / 2 - 1, style.frame_padding[1]))
                is_open = imgui.begin_tab_item(name, False, flags)[0]
                imgui.pop_style_var()
                if is_open:
                    if imgui.begin_child(name, (0, -footer)):
                        fill(form)
                    imgui.end_child()
                    imgui.end_tab_item()
            imgui.end_tab_bar()
        self._tabs_before = set(tabs)
        imgui.separator()
        _statistics(form)
        form.claim_window()
        imgui.end()

    def _tabs(self, form: Form) -> dict[str, Callable[[Form], None]]:
        tabs: dict[str, Callable[[Form], None]] = {
            "Scene": self._scene_tab,
            "Render": settings.draw,
            "View": tools.draw,
        }
        tabs["Inspect"] = answers.draw_tab
        if form.session.shaders.slots:
            tabs["Shader"] = shaders.draw
        if form.session.volumes.node is not None:
            tabs["Volume"] = partial(volumes.draw, editor=self._editor)
        return tabs

    def _scene_tab(self, form: Form) -> None:
        session, scene = form.session, form.session.scene
        # Looking for variants walks every mesh.
        if variants := scene.table.derived("variant names", scene.table.structure_revision, lambda: scene.variants):
            options = (None, *variants)
            chosen = options.index(scene.variant) if scene.variant in options else None
            form.choice("Variant", ("default", *variants), chosen, lambda at: setattr(scene, "variant", options[at]))
        self._tree.draw(form, imgui.get_content_region_avail()[1] * (0.7 if session.selection is None else 0.36))
        if imgui.begin_child("selection"):
            selection.draw(form)
        imgui.end_child()


def _statistics(form: Form) -> None:
    picture = form.app.picture
    last = picture.statistics
    stage = {"draft": "moving", "fast": "fast", "best": f"best {last.progress:.0%}"}.get(picture.stage)
    samples = _count(last.samples, "sample")
    form.text(f"{last.size[0]} x {last.size[1]}, {samples}, {stage or form.session.settings['quality']}", theme.DIM)
    form.text(
        f"{last.seconds * 1000:.0f} ms, {_contents(form, last.triangles)}, {_count(last.draws, 'draw')}", theme.DIM
    )
    form.text(form.app.renderer.description.rpartition(", OpenGL")[0], theme.DIM)
    form.tip(form.app.renderer.description)


def _contents(form: Form, triangles: int) -> str:
    """Whichever there is most of: the triangles that were drawn, or the points or voxels that are shown."""
    table = form.session.scene.table

    def count() -> dict[str, int]:
        voxels = sum(values_of(volume).size for _, volume in table.shown_volumes())
        return {"point": shown_points(form.session.scene), "voxel": voxels}

    counts = {"triangle": triangles} | table.derived("points and voxels", form.session.scene.revision, count)
    noun = max(counts, key=lambda noun: counts[noun])
    return _count(counts[noun], noun)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
