"""Finding the vertices that a soup of triangles shares."""

import random
from collections.abc import Iterable

import numpy as np

from renderer.maths.arrays import Array

_BATCH = 1 << 15


def weld(points: Array) -> tuple[Array, Array]:
    """The distinct rows of (N, 3) floats, in the order in which they first appear, and each point's row.

    Rows are equal where their bits are, so add zero first if -0 is to meet 0. This is a hash table whose
    collisions wait for a next round with another hash, and is several times as fast as a sort.
    """
    bits = np.ascontiguousarray(points).view(np.uint32)
    generator = random.Random(0)
    firsts, waiting = _first_equals(bits, generator)
    while len(waiting):
        found, collided = _first_equals(bits.take(waiting, axis=0), generator)
        firsts[waiting] = waiting.take(found)
        waiting = waiting.take(collided)
    distinct = np.flatnonzero(firsts == np.arange(len(firsts), dtype=np.int32))
    rows = np.empty(len(firsts), np.int32)
    rows[distinct] = np.arange(len(distinct), dtype=np.int32)
    for start in range(0, len(firsts), _BATCH):
        firsts[start : start + _BATCH] = rows.take(firsts[start : start + _BATCH])
    return points.take(distinct, axis=0), firsts


def weld_batches(batches: Iterable[Array]) -> tuple[Array, Array]:
    """As `weld` of them all end to end, without ever holding them all. -0 meets 0, and the batches are changed."""
    welded = [weld(np.add(points, 0.0, out=points)) for points in batches]
    if len(welded) < 2:
        return welded[0] if welded else (np.zeros((0, 3)), np.zeros(0, np.int32))
    starts = np.cumsum([0, *(len(distinct) for distinct, _ in welded)])
    points, rows = np.concatenate([distinct for distinct, _ in welded]), [rows for _, rows in welded]
    del welded
    points, merged = weld(points)
    for start, batch in zip(starts, rows, strict=False):
        batch[:] = merged[start:].take(batch)
    return points, np.concatenate(rows)


def _first_equals(bits: Array, generator: random.Random) -> tuple[Array, Array]:
    """For each row, the first that has the same hash; and the rows that differ from theirs."""
    slot_bits = max(len(bits).bit_length() - 1, 4)
    multipliers = np.array([generator.getrandbits(64) for _ in range(bits.shape[1])], np.uint64)
    table = np.full(1 << slot_bits, len(bits), np.int32)
    firsts = np.empty(len(bits), np.int32)
    collided = [np.zeros(0, np.int64)]
    for start in range(0, len(bits), _BATCH):
        batch = bits[start : start + _BATCH]
        hashes = batch[:, 0] * multipliers[0]
        for column in range(1, len(multipliers)):
            hashes += batch[:, column] * multipliers[column]
        slots = (hashes >> 64 - slot_bits).view(np.int64)
        np.minimum.at(table, slots, np.arange(start, start + len(batch), dtype=np.int32))
        firsts[start : start + _BATCH] = found = table.take(slots)
        differs = bits.take(found, axis=0) != batch
        any_differs = differs[:, 0]
        for column in range(1, len(multipliers)):
            any_differs = any_differs | differs[:, column]
        collided.append(np.flatnonzero(any_differs) + start)
    return firsts, np.concatenate(collided)
