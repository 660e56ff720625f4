"""The panel at the window's right: a title, three tabs, and the frame statistics."""

from slimgui import imgui

from renderer.maths.arrays import Size
from renderer.viewer.ui import selection, settings, theme, tools
from renderer.viewer.ui.tree import Tree
from renderer.viewer.ui.widgets import FIXED, Form

_STATISTICS_LINES = 3


class Panel:
    def __init__(self) -> None:
        self._tree = Tree()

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
        if imgui.begin_tab_bar("tabs", imgui.TabBarFlags.DRAW_SELECTED_OVERLINE):
            for name, fill in (("Scene", self._scene_tab), ("Render", settings.draw), ("View", tools.draw)):
                if imgui.begin_tab_item(name)[0]:
                    if imgui.begin_child(name, (0, -footer)):
                        fill(form)
                    imgui.end_child()
                    imgui.end_tab_item()
            imgui.end_tab_bar()
        imgui.separator()
        _statistics(form)
        form.claim_window()
        imgui.end()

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
        f"{last.seconds * 1000:.0f} ms, {_count(last.triangles, 'triangle')}, {_count(last.draws, 'draw')}", theme.DIM
    )
    form.text(form.app.renderer.description.rpartition(", OpenGL")[0], theme.DIM)
    form.tip(form.app.renderer.description)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
