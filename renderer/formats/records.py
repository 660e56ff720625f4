"""Packed records of numbers and counted lists, as in PLY and binary OFF."""

import io
import struct
from collections.abc import Sequence
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided

from renderer.formats.faults import FormatError
from renderer.formats.streams import PIECE_BYTES, peek
from renderer.maths.arrays import Array, concatenated_ranges

_LONGEST_ALIKE = 4096


class Field(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    length_dtype: np.dtype[Any] | None = None
    """The type of the count that comes before a list. A single number has none."""

    @property
    def least_bytes(self) -> int:
        return (self.dtype if self.length_dtype is None else self.length_dtype).itemsize


class Lists(NamedTuple):
    """Every record's list, end to end, and their lengths."""

    values: Array
    sizes: Array


Columns: TypeAlias = dict[str, Array | Lists]


def read_records(buffer: Array, start: int, count: int, fields: Sequence[Field], label: str) -> tuple[Columns, int]:
    """`count` records from the bytes in `buffer`, and where they end. `label` names them in messages."""
    if count * sum(field.least_bytes for field in fields) > len(buffer) - start:
        raise _cut_off(count, label)
    if count and (alike := _read_alike(buffer, start, count, fields, label)):
        return alike
    bounds = _walk(buffer, start, count, fields, label)
    columns, _ = read_records_at(buffer, bounds[:-1], bounds[1:], fields)
    return columns, int(bounds[-1])


def read_alike_records(stream: BinaryIO, count: int, fields: Sequence[Field]) -> Columns | None:
    """Records that all have the first one's layout, or else None with the stream where it was.

    Lists are gathered a piece at a time, so the file is never held beside the arrays that come from it.
    """
    start, opening = stream.tell(), np.frombuffer(peek(stream, _LONGEST_ALIKE), np.uint8)
    try:
        stride = int(_walk(opening, 0, 1, fields, "")[1])
    except FormatError:
        return None
    is_whole = count * stride <= stream.seek(0, io.SEEK_END) - start
    stream.seek(start)
    if is_whole and (columns := _gathered(stream, count, stride, fields)):
        return columns
    stream.seek(start)
    return None


def _gathered(stream: BinaryIO, count: int, stride: int, fields: Sequence[Field]) -> Columns | None:
    has_lists = any(field.length_dtype is not None for field in fields)
    step = -(-PIECE_BYTES // stride) if has_lists else count
    whole: dict[str, Array] = {}
    buffer = np.empty(min(step, count) * stride, np.uint8)
    for first in range(0, count, step):
        rows = min(step, count - first)
        is_read = stream.readinto(buffer[: rows * stride]) == rows * stride  # type: ignore[attr-defined]
        piece = _strided_views(buffer, 0, rows, stride, fields) if is_read else None
        if piece is None or rows == count:
            return None if piece is None else _as_columns(piece)
        whole = whole or {name: np.empty((count, *view.shape[1:]), view.dtype) for name, view in piece.items()}
        for name, view in piece.items():
            if view.shape[1:] != whole[name].shape[1:]:
                return None
            _opaque(whole[name][first : first + rows])[:] = _opaque(view)
    return _as_columns(whole)


def read_records_at(buffer: Array, starts: Array, limits: Array, fields: Sequence[Field]) -> tuple[Columns, Array]:
    """The records that begin at `starts`, and where each ends. If one passes its limit, the columns are incomplete."""
    columns: Columns = {}
    cursors = starts
    for field in fields:
        ends = cursors + field.least_bytes
        if (ends > limits).any():
            return columns, ends
        if field.length_dtype is None:
            columns[field.name] = _at_every_byte(buffer, field.dtype)[cursors]
        else:
            written = _at_every_byte(buffer, field.length_dtype)[cursors]
            is_length = (written >= 0) & (written <= len(buffer)) & (written == np.floor(written))
            sizes = np.where(is_length, written, np.int64(len(buffer))).astype(np.int64)
            cursors, ends = ends, ends + sizes * field.dtype.itemsize
            if (ends > limits).any():
                return columns, ends
            places = concatenated_ranges(np.zeros_like(sizes), sizes) * field.dtype.itemsize + np.repeat(cursors, sizes)
            columns[field.name] = Lists(_at_every_byte(buffer, field.dtype)[places], sizes)
        cursors = ends
    return columns, cursors


def even_rows(values: Array, bounds: Array, fields: Sequence[Field]) -> Columns | None:
    """Records that lie between `bounds` in numbers from text, or None unless they all have one layout."""
    width = int(bounds[1] - bounds[0])
    if (np.diff(bounds) != width).any():
        return None
    start, stride = int(bounds[0]) * values.itemsize, width * values.itemsize
    views = _strided_views(values.view(np.uint8), start, len(bounds) - 1, stride, fields)
    return None if views is None else _as_columns(views)


def _strided_views(
    buffer: Array, start: int, count: int, stride: int, fields: Sequence[Field]
) -> dict[str, Array] | None:
    """Records that lie `stride` bytes apart, or None unless all their lists are as long as the first one's."""
    columns = {}
    offset = start
    for field in fields:
        if offset + field.least_bytes > start + stride:
            return None
        column: Array = np.ndarray(count, field.length_dtype or field.dtype, buffer, offset, (stride,))
        offset += field.least_bytes
        if field.length_dtype is None:
            columns[field.name] = column
            continue
        size = column[0].item()
        if not 0 < size * field.dtype.itemsize <= start + stride - offset or size % 1 or (column != size).any():
            return None
        items: Array = np.ndarray((count, int(size)), field.dtype, buffer, offset, (stride, field.dtype.itemsize))
        columns[field.name] = items
        offset += items[0].nbytes
    return columns if offset == start + stride else None


def _as_columns(views: dict[str, Array]) -> Columns:
    return {
        name: view if view.ndim == 1 else Lists(_list_items(view).ravel(), np.broadcast_to(view.shape[1], len(view)))
        for name, view in views.items()
    }


def side_by_side(columns: Sequence[Array]) -> Array:
    """Columns as one (N, K) array in native byte order. It may be a read-only view of the file."""
    first, dtype = columns[0], np.result_type(*columns)
    are_neighbours = all(
        (column.dtype, column.strides, column.ctypes.data)
        == (first.dtype, first.strides, first.ctypes.data + place * first.itemsize)
        for place, column in enumerate(columns)
    )
    if not are_neighbours:
        return np.stack(columns, axis=1, dtype=dtype)
    rows = as_strided(first, (len(first), len(columns)), (first.strides[0], first.itemsize), writeable=False)
    return _packed(rows).astype(dtype, copy=False)


def _list_items(rows: Array) -> Array:
    """Text gives indices as float64, which would take twice the room."""
    if rows.dtype == np.float64 and np.array_equal(whole := rows.astype(np.int32), rows):
        return whole
    return _packed(rows)


def _packed(rows: Array) -> Array:
    """Without the gaps between rows."""
    return np.ascontiguousarray(_opaque(rows)).view(rows.dtype)


def _opaque(rows: Array) -> Array:
    """As one opaque item, a row is copied several times as fast as its numbers."""
    return rows.view(f"V{rows[0].nbytes}")


def _read_alike(
    buffer: Array, start: int, count: int, fields: Sequence[Field], label: str
) -> tuple[Columns, int] | None:
    stride = int(_walk(buffer, start, 1, fields, label)[1]) - start if fields else 0
    end = start + count * stride
    views = _strided_views(buffer, start, count, stride, fields) if end <= len(buffer) else None
    return None if views is None else (_as_columns(views), end)


def _walk(buffer: Array, start: int, count: int, fields: Sequence[Field], label: str) -> Array:
    """Where each record starts, and the last one ends. Each depends on the one before, so numpy cannot help."""
    steps, gap = [], 0
    for field in fields:
        if (dtype := field.length_dtype) is not None:
            code = {"i": " bh i   q", "u": " BH I   Q", "f": "  e f   d"}[dtype.kind][dtype.itemsize]
            unpack = struct.Struct((">" if dtype.str[0] == ">" else "<") + code).unpack_from
            steps.append((unpack, gap, gap + dtype.itemsize, field.dtype.itemsize))
        gap = gap + field.least_bytes if dtype is None else 0
    view, cursor, bounds = buffer.data, start, [start]
    try:
        for _ in range(count):
            for unpack, skip, head, item_bytes in steps:
                (size,) = unpack(view, cursor + skip)
                if size < 0 or size % 1:
                    raise FormatError(f"{label} {len(bounds) - 1} gives {size} as the length of a list")
                cursor += head + int(size) * item_bytes
            cursor += gap
            bounds.append(cursor)
    except (struct.error, OverflowError, IndexError):
        cursor = len(buffer) + 1
    if cursor > len(buffer):
        raise _cut_off(None, label)
    return np.array(bounds, np.int64)


def _at_every_byte(buffer: Array, dtype: np.dtype[Any]) -> Array:
    return np.ndarray(max(len(buffer) - dtype.itemsize + 1, 0), dtype, buffer, strides=(1,))


def _cut_off(count: int | None, label: str) -> FormatError:
    records = f"{label} records" if count is None else f"{count} {label} records"
    return FormatError(
        f"the data ends within the {records} that the header promises; it is cut off or a count is wrong"
    )
