"""Inside a render process: one model is loaded while another is drawn and its views are encoded."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from renderer.batch.jobs import Job, Outcome
from renderer.batch.labels import Labeller
from renderer.batch.layouts import LAYOUT_CLASSES, Layout
from renderer.batch.models import load_model
from renderer.batch.notes import noting
from renderer.errors import DeviceError, RendererError, SaveError
from renderer.formats.frame import Frame
from renderer.pipeline.renderer import Renderer

_PIXELS_AT_ONCE = 2**21
"""Views are drawn in groups of about this many pixels, and only two groups wait to be written."""
_ENCODERS = 2
_BEAT_SECONDS = 0.1


@dataclass
class _Work:
    key: int
    job: Job
    notes: list[str] = field(default_factory=list)
    failure: tuple[str, str] | None = None
    views: list[Future[Any]] = field(default_factory=list)


class Stages:
    """Sends ("beat",) while work goes on, and ("done", key, outcome) for each job."""

    def __init__(self, renderer: Renderer, draw: Callable[[Callable[[], None]], None], send: Callable[..., None]):
        self._renderer, self._on_drawing_thread, self._send = renderer, draw, send
        self._loader, self._closer = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._encoders = ThreadPoolExecutor(_ENCODERS)
        self._unwritten: list[list[Future[Any]]] = []
        self._last_beat = 0.0

    def take(self, key: int, job: Job) -> None:
        self._loader.submit(self._load, _Work(key, job))

    def _load(self, work: _Work) -> None:
        layout = None
        with self._stage(work, "load"):
            layout = LAYOUT_CLASSES[work.job.recipe.layout](work.job, load_model(work.job))
        if layout is None:
            self._report(work)
        else:
            self._on_drawing_thread(partial(self._draw, work, layout))

    def _draw(self, work: _Work, layout: Layout) -> None:
        recipe, model = work.job.recipe, layout.model
        settings: dict[str, Any] = vars(recipe.settings) | {"outputs": layout.outputs, "animation": None}
        step = max(1, _PIXELS_AT_ONCE // (recipe.size[0] * recipe.size[1]))
        following = [*model.cameras[1:], model.cameras[0]]
        with self._stage(work, "render"):
            draw = partial(self._renderer.render, model.scene, progress=self._beat, **settings)
            labeller = None
            if recipe.labels:
                labeller = Labeller(model.scene, partial(self._renderer.render, progress=self._beat), settings)
            for start in range(0, recipe.views, step):
                if len(self._unwritten) > 1:
                    wait(self._unwritten.pop(0))
                if work.failure is not None:
                    break
                group = slice(start, start + step)
                after = following[group] if "flow" in layout.outputs else None
                frames = self._renderer.render_views(
                    model.scene, model.cameras[group], next_cameras=after, progress=self._beat, **settings
                )
                for view, frame in enumerate(frames, start):
                    layout.draw_more(view, frame, draw, labeller)
                    work.views.append(self._encoders.submit(self._write, work, layout, view, frame))
                self._unwritten.append(work.views[start:])
        self._closer.submit(self._close, work, layout)

    def _write(self, work: _Work, layout: Layout, view: int, frame: Frame) -> None:
        with self._stage(work, "write"):
            layout.write_view(view, frame)

    def _close(self, work: _Work, layout: Layout) -> None:
        wait(work.views)
        if work.failure is None:
            with self._stage(work, "write"):
                facts = layout.finish()
                layout.folder.finish(layout.model.sources, _own_words(work), facts)
        self._report(work)

    def _report(self, work: _Work) -> None:
        job, notes = work.job, _own_words(work)
        if work.failure is None:
            self._send("done", work.key, Outcome(job.source, job.folder, "rendered", warnings=notes))
        else:
            self._send("done", work.key, Outcome.failure(job, *work.failure, notes))

    @contextmanager
    def _stage(self, work: _Work, cause: str) -> Iterator[None]:
        """Whatever goes wrong is this job's failure, and no other's."""
        try:
            with noting(work.notes):
                yield
        except DeviceError:
            raise  # The context cannot be trusted any more. This ends the process, and the job is tried in another.
        except MemoryError:
            work.failure = "memory", "there is not enough memory"
        except RendererError as error:
            work.failure = work.failure or ("write" if isinstance(error, SaveError) else cause, str(error))
        except Exception as error:
            work.failure = work.failure or (cause, f"{type(error).__name__}: {error}")
        self._beat()

    def _beat(self, *_: object) -> None:
        if (now := time.monotonic()) > self._last_beat + _BEAT_SECONDS:
            self._last_beat = now
            self._send("beat")


def _own_words(work: _Work) -> tuple[str, ...]:
    return tuple(note.removeprefix(f"{work.job.source}: ") for note in work.notes)
