"""Connected components, with no Python for each node or link."""

import numpy as np

from renderer.maths.arrays import Array


def connected_components(count: int, first: Array, second: Array) -> tuple[Array, int]:
    """A label from 0 up for each of `count` nodes, given the links' two ends; and the number of labels.

    Each round hooks every node onto its lowest neighbour and contracts the trees that form, after
    Shiloach and Vishkin 1982, "An O(log n) Parallel Connectivity Algorithm".
    """
    labels = np.arange(count, dtype=np.int32)
    while len(first):
        own = np.arange(count, dtype=np.int32)
        roots = own.copy()
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second).astype(np.int32, copy=False))
        while not np.array_equal(jumped := roots.take(roots), roots):
            roots = jumped
        numbers = np.cumsum(roots == own, dtype=np.int32) - 1
        contracted, count = numbers.take(roots), int(numbers[-1]) + 1
        labels, first, second = contracted.take(labels), contracted.take(first), contracted.take(second)
        apart = np.flatnonzero(first != second)
        first, second = first.take(apart), second.take(apart)
    return labels, count
