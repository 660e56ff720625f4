"""The scene tree. Only the rows in sight are made, so its cost does not grow with the scene."""

from slimgui import imgui

from renderer.scene.node import Node, row_of
from renderer.scene.table import NO_PARENT, NodeTable
from renderer.viewer.branches import ancestors, children_by_row
from renderer.viewer.ui import theme
from renderer.viewer.ui.widgets import Form

_OPEN_AT_FIRST = 40
"""Levels are opened for as long as the tree stays within this many rows."""
_DEEPEST_INDENT = 10


def name_of(node: Node) -> str:
    kind = "group" if node.content is None else type(node.content).__name__
    return node.name or getattr(node.content, "name", "") or f"{kind} {node.id}"


class Tree:
    def __init__(self) -> None:
        self._table: NodeTable | None = None
        self._open: frozenset[int] = frozenset()
        self._search = ""
        self._revealed: Node | None = None
        self._lines: tuple[object, list[tuple[int, int]]] = (None, [])

    def draw(self, form: Form, most_height: float) -> None:
        table, selection = form.session.scene.table, form.session.selection
        if table is not self._table:
            self._table, self._open = table, _first_open(table)
        if len(table.row_of_id) > _OPEN_AT_FIRST // 2 or self._search:
            imgui.set_next_item_width(-1)
            self._search = imgui.input_text_with_hint("##search", "Find a node", self._search)[1]
        must_reveal, self._revealed = selection is not None and selection != self._revealed, selection
        if must_reveal and selection is not None:
            self._open |= {row_of(table, node, "node") for node in ancestors(selection)}
        lines, pitch = self._listed(table), imgui.get_text_line_height_with_spacing()
        height = max(min(len(lines) * pitch + 2, most_height), pitch)
        imgui.set_next_window_content_size((0, len(lines) * pitch))
        if imgui.begin_child("tree", (0, height)):
            top = imgui.get_scroll_y()
            if must_reveal and selection is not None:
                rows, row = [row for row, _ in lines], row_of(table, selection, "selection")
                if row in rows and not top <= rows.index(row) * pitch <= top + height - pitch:
                    imgui.set_scroll_y(rows.index(row) * pitch - height / 2)
            for place in range(int(top / pitch), min(int((top + height) / pitch) + 1, len(lines))):
                imgui.set_cursor_pos((0, place * pitch + 2))
                self._line(form, table, *lines[place])
        imgui.end_child()

    def _line(self, form: Form, table: NodeTable, row: int, depth: int) -> None:
        session, node, side = form.session, Node(table, row), imgui.get_text_line_height()
        imgui.push_id(row)
        imgui.push_style_var(imgui.StyleVar.FRAME_PADDING, (0, 0))
        if imgui.checkbox("##visible", node.visible)[0]:
            form.do(session.set_visible, node, not node.visible)
        imgui.same_line()
        imgui.set_cursor_pos_x(
            imgui.get_cursor_pos_x() + min(depth, _DEEPEST_INDENT) * imgui.get_style().indent_spacing
        )
        if row in children_by_row(table) and not self._search:
            imgui.push_style_color(imgui.Col.BUTTON, theme.PANEL)
            if imgui.arrow_button("##open", imgui.Dir.DOWN if row in self._open else imgui.Dir.RIGHT):
                self._open ^= {row}
            imgui.pop_style_color()
            imgui.same_line()
        elif depth:
            imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + side / 2)
        imgui.pop_style_var()
        if form.row("name", name_of(node), node == session.selection, theme.TEXT if node.visible else theme.DIM):
            form.do(session.select, None if node == session.selection else node)
        imgui.pop_id()

    def _listed(self, table: NodeTable) -> list[tuple[int, int]]:
        """Each line's row and depth."""
        stamp = table, table.structure_revision, self._open, self._search
        if stamp != self._lines[0]:
            if wanted := self._search.casefold():
                lines = [(row, 0) for row in table.live_rows().tolist() if wanted in table.names[row].casefold()]
            else:
                children, lines = children_by_row(table), []
                waiting = [(row, 0) for row in reversed(children[NO_PARENT])]
                while waiting:
                    row, depth = waiting.pop()
                    lines.append((row, depth))
                    if row in self._open:
                        waiting += [(child, depth + 1) for child in reversed(children.get(row, []))]
            self._lines = stamp, lines
        return self._lines[1]


def _first_open(table: NodeTable) -> frozenset[int]:
    children = children_by_row(table)
    opened: set[int] = set()
    level = children[NO_PARENT]
    count = len(level)
    while below := [child for row in level for child in children.get(row, [])]:
        # A lone root says nothing, so it is opened however many children it has.
        if (count := count + len(below)) > _OPEN_AT_FIRST and (len(level) > 1 or len(opened) > _OPEN_AT_FIRST):
            break
        opened.update(level)
        level = below
    return frozenset(opened)
