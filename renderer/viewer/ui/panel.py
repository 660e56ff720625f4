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

_STATISTICS_LINES, _TABS_A_ROW = 3, 4


class Panel:
    def __init__(self) -> None:
        self._tree, self._editor = Tree(), TransferEditor()
        self._tab, self._tabs_before = "Scene", ["Scene", "Render", "View", "Inspect"]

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
        tabs = self._tabs(form)
        self._choose_tab(list(tabs))
        if imgui.begin_child(self._tab, (0, -footer)):
            tabs[self._tab](form)
        imgui.end_child()
        imgui.separator()
        _statistics(form)
        form.claim_window()
        imgui.end()

    def _choose_tab(self, names: list[str]) -> None:
        """In rows, as ImGui's own tab bar has only one, and would cut the names short."""
        # One that has just appeared is what the user came for.
        fresh = [name for name in names if name not in self._tabs_before]
        self._tab, self._tabs_before = fresh[-1] if fresh else self._tab if self._tab in names else names[0], names
        width = imgui.get_content_region_avail()[0] / _TABS_A_ROW
        for place, name in enumerate(names):
            if place % _TABS_A_ROW:
                imgui.same_line(0, 0)
            imgui.push_style_color(imgui.Col.BUTTON, theme.CHOSEN if name == self._tab else theme.PANEL)
            if imgui.button(name, (width, 0)):
                self._tab = name
            imgui.pop_style_color()
        imgui.separator()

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
