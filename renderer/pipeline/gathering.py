"""Real occlusion and bounced light for each surface in the picture, from parallel views of the whole scene."""

import math
from collections.abc import Generator
from itertools import pairwise
from typing import Any

import numpy as np

from renderer.gpu.targets import DepthBuffer, Format, LayeredTarget, Target
from renderer.maths.arrays import Array
from renderer.maths.golden import GOLDEN_TURN
from renderer.pipeline.light_views import Hull, parallel_view
from renderer.pipeline.occlusion import SEEN, Occlusion, draw_seen
from renderer.pipeline.queue import Faces
from renderer.pipeline.shadows import NOTHING_BLOCKS, Shadows, blocker_format, draw_blockers, faces_of
from renderer.pipeline.shot import Shot, Sight
from renderer.pipeline.sky import patches_of, split_brightest
from renderer.pipeline.slots import GATHERED_SUMS, SLOTS
from renderer.pipeline.view import View
from renderer.pipeline.workbench import Workbench, bind_all

_MOST_DIRECTIONS, _LEAST_DIRECTIONS = 384, 112
_TRIANGLES_IN_ALL = 9_000_000
"""Each direction draws the whole scene, so a heavy one gets fewer. Its own detail hides their steps."""
_BUNDLE_FACES: tuple[Faces, ...] = "back", "front"
_BUNDLES = 8
"""Directions that are drawn before their results are gathered in one pass."""
_LEAST_SIDE, _MOST_SIDE = 192, 1024
_PROBES, _PROBE_SIDE = 32, 384
_BAND_RATIO, _MOST_BANDS = 4, 3
"""One map for things at very different distances would be too coarse for the near ones."""


def gather(bench: Workbench, shadows: Shadows, sight: Sight) -> Generator[float, None, Occlusion]:
    """It yields the share that is done, and other frames may be drawn meanwhile."""
    shot, view, context = sight.shot, sight.view, bench.context
    if shot.scene.shortcuts:
        shot.scene.shortcuts.count_view()  # Hundreds follow.
    seen = Target(context, view.size, SEEN, depth=DepthBuffer(context, view.size, 1, sight.draw_list.has_states))
    draw_seen(bench, sight, seen)
    depths = np.empty(view.size[::-1], np.float32)
    seen.read_into("depth", depths)
    bands = _bands(view, depths)
    if not bands:
        return Occlusion()
    triangles = int(shot.scene.layout.counts[shot.scene.poses.is_shown].sum()) + np.count_nonzero(depths) // 8
    count = int(np.clip(_TRIANGLES_IN_ALL // (len(bands) * triangles), _LEAST_DIRECTIONS, _MOST_DIRECTIONS))
    patches, hull = split_brightest(patches_of(shot.lighting, count), count), Hull(shot.scene.poses)
    side = int(np.clip(1.1 * math.sqrt(np.count_nonzero(depths)), _LEAST_SIDE, _MOST_SIDE))
    formats: dict[str, Format] = {"blocker": blocker_format(shot), "bounce": "rgba32f", "glow": "rgba32f"}
    maps = LayeredTarget(context, side, 2 * _BUNDLES, formats)
    sums = bench.clear(Target(context, view.size, dict.fromkeys(GATHERED_SUMS, "rgba32f")))
    lens = {"PERSPECTIVE": 1} if view.is_perspective else {}
    mean_radiance = np.average(patches.radiances.mean(axis=1), weights=patches.solid_angles)
    defines = lens | {"BUNDLES": _BUNDLES} | ({"TINTED": 1} if shot.scene.layout.has_see_through else {})

    probes = _Probes(bench, shot, hull)
    yield 0.5 / len(patches.directions)

    rounds = [(band, first) for band in bands for first in range(0, len(patches.directions), _BUNDLES)]
    for done, ((depth_range, receivers), first) in enumerate(rounds, 1):
        directions, solid_angles, radiances = (column[first : first + _BUNDLES] for column in patches)
        matrices, rows = np.zeros((_BUNDLES, 4, 4)), np.zeros((2, _BUNDLES, 4))
        rows[0, : len(directions)] = np.column_stack([directions, solid_angles])
        rows[1, : len(directions), :3] = radiances
        rows[1, :, 3] = rows[1, :, :3].mean(axis=1) / mean_radiance if mean_radiance else 1
        shadows.prepare(sight)
        for index, direction in enumerate(directions):
            # Turning each map keeps their texels' edges from lining up.
            bundle = parallel_view(hull, -direction, side, receivers, roll=first + index)
            _draw_bundle(bench, shadows, shot, bundle, maps, 2 * index, probes.bind(first + index, bundle))
            matrices[index] = bundle.map_from(view.eye).T
        bench.look_through(sight)
        bind_all(seen, "seen", SEEN)
        bind_all(maps, "bundle", formats)
        program = bench.screen_program(
            "gather.frag",
            defines,
            bundle_from_relative=matrices,
            bundle_directions=rows[0],
            bundle_radiances=rows[1],
            bundle_count=len(directions),
            depth_range=depth_range,
        )
        bench.cover(sums, program, "sum")
        yield done / len(rounds)

    bench.look_through(sight)
    bind_all(seen, "seen", SEEN)
    bind_all(sums, "sum", GATHERED_SUMS)
    names = "diffuse_shares", "diffuse_bounces", "specular_bounces"
    for fragment in ("gathered.frag", "gathered_blur.frag"):
        result = Target(context, view.size, dict.fromkeys(names, "rgba32f"))
        occlusion = Occlusion((("GATHERED", 1),), bench.cover(result, bench.screen_program(fragment, lens)))
        occlusion.bind()
    return occlusion


class _Probes:
    """What shaders/lib/probe.glsl reads."""

    def __init__(self, bench: Workbench, shot: Shot, hull: Hull) -> None:
        directions, solid_angles, radiances = patches_of(shot.lighting, _PROBES)
        powers = solid_angles * (radiances.sum(axis=1) if radiances.any() else 1)
        # Every bundle gets one from each half of the sky's power, so a sun is drawn once and asked often.
        self._picks = np.searchsorted(np.cumsum(powers), (np.arange(2 * _PROBES) + 0.5) / (2 * _PROBES) * powers.sum())
        self._views = {int(pick): parallel_view(hull, -directions[pick], _PROBE_SIDE) for pick in self._picks}
        self._maps = LayeredTarget(bench.context, _PROBE_SIDE, len(directions), {"blocker": "r32f"})
        for layer, view in self._views.items():
            draw_blockers(bench, shot, view, self._maps, layer, with_tints=False)

    def bind(self, bundle_number: int, bundle: View) -> dict[str, Any]:
        self._maps.bind_as_texture("blocker", SLOTS["probe_maps"])
        # The steps are odd, and so reach every pick, and unlike those between the bundles' directions.
        layers = self._picks[[bundle_number * 13 % _PROBES, _PROBES + bundle_number * 7 % _PROBES]].tolist()
        return {
            "probe_from_relative": [self._views[layer].map_from(bundle.eye).T for layer in layers],
            "probe_directions": [(*-self._views[layer].forward, layer) for layer in layers],
        }


def _draw_bundle(
    bench: Workbench, shadows: Shadows, shot: Shot, view: View, maps: LayeredTarget, layer: int, probes: dict[str, Any]
) -> None:
    """The faces that are turned away from the light, and then over their depths, those that face it."""
    sight, outputs = shot.seen_from(view, all_sides=True, with_hidden_backs=True), maps.layout[2]
    bench.look_through(sight)
    shadows.bind(shot, view)
    for offset, faces in enumerate(_BUNDLE_FACES):
        maps.select(layer + offset)
        bench.clear(maps, NOTHING_BLOCKS, depth=None if offset else 0.0)
        draws = [draw._replace(faces=faces) for draw in faces_of(sight.draw_list.solid)]
        bench.draw(sight, draws, "solid", outputs, lit_defines=shadows.defines, **probes)
    bench.draw(sight, faces_of(sight.draw_list.see_through), "tint", outputs)


def _bands(view: View, depths: Array) -> list[tuple[tuple[float, float], Array]]:
    """Ranges of depth that share maps, each with points that outline the surfaces in it."""
    rows, columns = np.nonzero(depths)
    if len(rows) == 0:
        return []
    found = depths[rows, columns].astype(float)
    edges = [-math.inf, math.inf]
    if view.is_perspective:
        limits = np.quantile(found, 0.02) * _BAND_RATIO ** np.arange(1, _MOST_BANDS)
        edges[1:1] = [float(np.float32(limit)) for limit in limits if (found > limit).mean() > 0.01]
    bands = []
    for low, high in pairwise(edges):
        if (inside := (found > low) & (found <= high)).any():
            points = view.points(np.column_stack([columns[inside], rows[inside]]) + 0.5, found[inside])
            bands.append(((max(low, -3e38), min(high, 3e38)), _outline(points)))
    return bands


def _outline(points: Array) -> Array:
    """Those that reach farthest in each of many directions. They stand in for the convex hull."""
    index = np.arange(64) + 0.5
    height, turn = index / 64, index * GOLDEN_TURN
    ring = np.sqrt(1 - height**2)
    offsets = (points - points[0]).T.astype(np.float32)
    picked = []
    for direction in np.column_stack([ring * np.cos(turn), ring * np.sin(turn), height]).astype(np.float32):
        reach = direction @ offsets
        picked += [reach.argmin(), reach.argmax()]
    return points[picked]
