"""What each pass of a frame does, and how long it takes."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from renderer.gpu.context import Context
from renderer.gpu.queries import Counted, Counter, counts_runs, uncounted
from renderer.inspector.subject import Subject
from renderer.inspector.wording import Report, table
from renderer.pipeline.queue import DrawList
from renderer.pipeline.renderer import Renderer
from renderer.pipeline.settings import COLOR_OUTPUTS
from renderer.pipeline.tracing import Call, Tracer, VolumeCall
from renderer.scene.camera import Camera

_BY_OUTPUT = {
    "bounce": "bounced light",
    "blocker": "shadows",
    "cover": "ground shadow",
    "facet": "occlusion",
    "exit": "glass",
}
_BY_ROLE = {
    "peel": "peeling",
    "layer": "blending",
    "remainder": "blending",
    "wireframe": "wireframe",
    "count": "overdraw",
}
_BY_SHADER = {
    "finish": "resolve",
    "accumulate": "resolve",
    "behind": "glass",
    "unveil": "blending",
    "ground": "ground shadow",
    **dict.fromkeys(("screen_occlusion", "screen_blur"), "occlusion"),
    **dict.fromkeys(("gather", "gathered", "gathered_blur"), "bounced light"),
}


@dataclass
class PassCounts:
    name: str
    objects: int | None = None
    """The nodes that it drew, added up over its views. A pass over the whole picture has None, as for `culled`."""
    culled: int | None = None
    """Those left out, as their boxes were outside the view."""
    draws: int = 0
    triangles: int = 0
    """Given to the device, before it culls any."""
    vertex_runs: int | None = None
    """Of the vertex shader, where the driver counts them. Under three for each triangle is its cache at work."""
    fragment_runs: int | None = None
    fragments: int = 0
    """The samples that passed every test."""
    milliseconds: float = 0.0


@dataclass(frozen=True)
class Profile(Report):
    passes: tuple[PassCounts, ...]
    milliseconds: float
    """Of the frame as `render` draws it, with its passes overlapping, and its shadows kept from the last one."""
    device: str

    def __getitem__(self, name: str) -> PassCounts:
        return {each.name: each for each in self.passes}[name]

    def __str__(self) -> str:
        rows = [("pass", "objects", "culled", "draws", "triangles", "vertex runs", "fragment runs", "fragments", "ms")]
        for each in self.passes:
            name, *counts, milliseconds = vars(each).values()
            rows.append((name, *("-" if own is None else f"{own:,}" for own in counts), f"{milliseconds:.2f}"))  # type: ignore[arg-type]
        return f"Passes on {self.device}\n{table(rows)}\nThe whole frame, unwatched: {self.milliseconds:.2f} ms"


def profile(scene: Any, camera: Camera | None = None, *, renderer: Renderer | None = None, **settings: Any) -> Profile:
    """Count and time the passes of a frame, once its shaders are compiled. The settings are those of `render`."""
    subject = Subject(scene, camera, renderer, settings)
    for _ in range(1 if subject.settings.is_best else 3):  # The second view of a mesh finds what later ones may skip.
        start = time.perf_counter()
        subject.render()
        milliseconds = 1000 * (time.perf_counter() - start)
    with subject.renderer.opened() as (bench, _residents):
        for _ in range(1 if subject.settings.is_best else 2):  # A driver may compile again for being counted.
            subject.render(tally := _Tally(bench.context))
    return Profile(tuple(tally.passes.values()), milliseconds, subject.renderer.description)


class _Tally(Tracer):
    redraws_shadows = True

    def __init__(self, context: Context) -> None:
        self._context = context
        kinds: tuple[Counted, ...] = ("vertex runs", "fragment runs") if counts_runs(context) else ()
        self._samples, self._runs = Counter(context), {kind.replace(" ", "_"): Counter(context, kind) for kind in kinds}
        self._rows: dict[tuple[str, int], tuple[DrawList, set[int]]] = {}
        self._volumes: set[int] = set()
        self.passes: dict[str, PassCounts] = {}

    def draw(self, call: Call, run: Callable[[Call], None]) -> None:
        counts = self._measured(_name_of(call), partial(run, call))
        scene, draw_list = call.sight.shot.scene, call.sight.draw_list
        rows = scene.layout.rows
        if (key := (counts.name, id(draw_list))) not in self._rows:
            self._rows[key] = draw_list, set()
            in_view = set(rows.take(np.concatenate([draw.items for draw in draw_list.surfaces])).tolist())
            counts.culled = (counts.culled or 0) + len(set(rows[scene.poses.is_shown].tolist()) - in_view)
        new = set(rows.take(call.draw.items).tolist()) - self._rows[key][1]
        self._rows[key][1].update(new)
        counts.objects = (counts.objects or 0) + len(new)

    def draw_volumes(self, call: VolumeCall, run: Callable[[], None]) -> None:
        counts = self._measured("volumes", run)
        self._volumes.update(each.node_id for each in call.volumes)
        counts.objects = len(self._volumes)
        counts.culled = len(call.sight.shot.scene.volumes.placed) - counts.objects

    def cover(self, name: str, run: Callable[[], None]) -> None:
        path = PurePosixPath(name)
        self._measured(
            "volumes" if path.parts[0] == "volume" else _BY_SHADER.get(path.stem, path.stem.replace("_", " ")), run
        )

    def _measured(self, name: str, run: Callable[[], None]) -> PassCounts:
        counts, context = self.passes.setdefault(name, PassCounts(name)), self._context
        draws, triangles = context.counters.draws, context.counters.triangles
        with uncounted(context) as outer:
            context.gl.glFinish()
            start = time.perf_counter()
            with ExitStack() as counting:
                for counter in (self._samples, *self._runs.values()):
                    counting.enter_context(counter)
                run()
            context.gl.glFinish()
            counts.milliseconds += 1000 * (time.perf_counter() - start)
            if outer is not None:
                outer.earlier += self._samples.count
        counts.draws += context.counters.draws - draws
        counts.triangles += context.counters.triangles - triangles
        counts.fragments += self._samples.count
        for field, counter in self._runs.items():
            setattr(counts, field, (getattr(counts, field) or 0) + counter.count)
        return counts


def _name_of(call: Call) -> str:
    kind, draw = call.kind, call.draw
    if named := next((name for output, name in _BY_OUTPUT.items() if output in kind.outputs), _BY_ROLE.get(kind.role)):
        return named
    if draw.cap is not None or kind.prepass == "lay":
        return "caps" if draw.cap else "depth pre-pass"
    if set(kind.outputs).isdisjoint(COLOR_OUTPUTS):
        return "data"
    return "blending" if draw.state and draw.state.blend else "opaque"
