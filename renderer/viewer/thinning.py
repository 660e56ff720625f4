"""Standing in for large point clouds while the picture moves. A smaller picture saves nothing on their vertices."""

import copy
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np

from renderer.scene.geometry import Points
from renderer.scene.graph import Lineage, Scene

MOST_POINTS = {True: 150_000, False: 5_000_000}
"""In a moving picture, by whether the device is a software one."""


class Thinner:
    def __init__(self, is_software: bool) -> None:
        self._most = MOST_POINTS[is_software]
        self._samples: WeakKeyDictionary[Points, tuple[object, Points]] = WeakKeyDictionary()
        self._lineage = Lineage()
        """Its own, so that the renderer keeps both versions of the scene ready."""

    def is_needed(self, scene: Scene) -> bool:
        return shown_points(scene) > self._most

    def thinned(self, scene: Scene) -> Scene:
        """The scene itself, or a copy with the same nodes in which each cloud has a share of its points."""
        if not self.is_needed(scene):
            return scene
        table, share = scene.table, self._most / shown_points(scene)
        samples = {row: self._sample(cloud, share) for row, cloud in _clouds_in(scene).items()}
        twin = copy.copy(scene)
        twin.lineage, twin.table = self._lineage, table.copy(table.revision)
        twin.table.mark_edited(structure=True)
        for row, sample in samples.items():
            twin.table.contents[row] = sample
        # Equal revisions for equal copies, or each frame would be laid out and posed anew.
        twin.table.structure_revision = table.structure_revision, *samples.values()
        twin.table.revision = table.revision, twin.table.structure_revision
        return twin

    def _sample(self, cloud: Points, share: float) -> Points:
        if cloud.is_deformable or len(cloud.parts) != 1:
            return cloud
        count = max(round(cloud.element_count * share), min(cloud.element_count, 1000))
        stamp = cloud.revision, count
        if count < cloud.element_count and (cloud not in self._samples or self._samples[cloud][0] != stamp):
            self._samples[cloud] = stamp, _some_of(cloud, count)
        return self._samples[cloud][1] if count < cloud.element_count else cloud


def shown_points(scene: Scene) -> int:
    return sum(cloud.element_count for row, cloud in _clouds_in(scene).items() if scene.table.world()[1][row])


def _clouds_in(scene: Scene) -> dict[int, Points]:
    return {row: cast(Points, scene.table.contents[row]) for row in scene.table.rows_holding(Points)}


def _some_of(cloud: Points, count: int) -> Points:
    # One from each stretch, at random: every nth point of a scan would make stripes.
    rows = ((np.arange(count) + np.random.default_rng(0).random(count)) * (cloud.element_count / count)).astype(np.intp)
    rows = np.minimum(rows, cloud.element_count - 1)

    colors, normals, uvs = (
        None if values is None else np.asarray(values)[rows]
        for values in map(cloud.attribute, ("colors", "normals", "uv0"))
    )
    some = Points(
        cloud.positions[rows],
        colors,
        cloud.size,
        cloud.material,
        size_unit="scene" if cloud.size_unit == "scene" else "pixels",
        normals=normals,
        uvs=uvs,
        color_space=cloud.color_space,
    )
    return some.with_attributes(**{name: values[rows] for name, values in cloud.attributes.items()})
