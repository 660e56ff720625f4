"""Opening models, environment maps, shaders and views; stepping through a folder; and reloading."""

import os
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from renderer.errors import LoadError, RendererError
from renderer.formats.environments import load_environment
from renderer.formats.loading import MODEL_EXTENSIONS, load, path_argument
from renderer.maths.arrays import Array
from renderer.scene.demo import demo_scene
from renderer.scene.graph import Scene
from renderer.viewer.folders import Watch, models_in, natural_order
from renderer.viewer.loader import Finish, Job, Loader
from renderer.viewer.session import Session
from renderer.viewer.shader_slots import is_shader_file, reads_the_frame
from renderer.viewer.view_files import DEMO, SavedView, read_view

ENVIRONMENT_EXTENSIONS = (".hdr", ".exr")


class Opener:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.loader = Loader()
        self.file: Path | None = None
        """The model that was last asked for, which a bad file makes another than the one shown."""
        self._playlist: list[Path] | None = None
        """None stands for whatever the file's folder holds when the user steps."""
        self._watch = Watch()
        self._own_up = Scene().up
        """That which the last file gave: a scan knows which way its patient stands."""
        self.prepare: Callable[[Scene], object] = lambda scene: None
        """What else the loader's thread can do for a scene, once there is a window."""
        self.on_first_scene: Callable[[], object] | None = None
        """For choices that need the scene to be there, such as a variant or a camera."""

    def open(self, paths: Sequence[str | os.PathLike[str]]) -> None:
        """Any mixture of models, folders of them, an environment map, shaders and a view. The first model is shown."""
        models: list[Path] = []
        shaders: list[Path] = []
        view = environment = None
        for given in paths:
            path = path_argument(given, "each file").absolute()
            if not os.path.exists(path):  # noqa: PTH110  (`Path.exists` raises for some bad names.)
                raise LoadError(f"{given}: No such file or directory")
            if path.is_dir():
                if not (found := models_in(path)):
                    raise LoadError(f"{given}: this folder has no {', '.join(MODEL_EXTENSIONS)} file")
                models += found
            elif path.suffix.lower() in ENVIRONMENT_EXTENSIONS:
                environment = path
            elif path.suffix.lower() == ".json":
                view = read_view(path)
            elif is_shader_file(path):
                shaders.append(path)
            else:
                models.append(path)
        passes = [path for path in shaders if reads_the_frame(path)]
        if stages := [path for path in shaders if path not in passes]:
            self.session.shaders.open("shader", stages)
        for path in passes:
            self.session.shaders.open("post", [path])
        if models:
            self._playlist = list(dict.fromkeys(models)) if len(models) > 1 else None
        model = models[0] if models else view and view.model
        if model is None and self.file is None and not self.session.has_scene:
            model = DEMO
        if environment is not None and view is None:
            self._open_environment(environment)  # First, so that the model is never seen in the wrong light.
        if isinstance(model, Path):
            self._open_model(model, view)
        else:
            if model == DEMO:
                demo = demo_scene()
                self.show(self._in_these_surroundings(demo, demo.up), DEMO)
            if view is not None:
                self.session.restore_visibility()
                view.apply(self.session.scene)
                self.session.restore(view)
        if environment is not None and view is not None:
            self._open_environment(environment)

    def show(self, scene: Scene, model: str | None = None, keep_view: bool = False) -> None:
        """A scene that has no file."""
        self.loader.drop("model")
        self.file, self._playlist, self._watch = None, None, Watch()
        self.session.show(scene, model, keep_view)

    def step(self, by: int) -> None:
        """To the next file or the one before, and round again from the ends."""
        if self.file is None:
            self.session.messages.note("This scene has no file, and so no folder")
            return
        files = self._playlist or models_in(self.file.parent)
        if not files or files == [self.file]:
            self.session.messages.note("There is no other model in this folder")
            return
        if self.file in files:
            place = files.index(self.file) + by
        else:
            place = bisect_left(files, natural_order(self.file), key=natural_order) + min(by, 0)
        self._open_model(files[place % len(files)])
        self.session.messages.note(f"{place % len(files) + 1} of {len(files)}: {self.file.name}")

    def reload(self) -> None:
        if self.file is not None:
            self._open_model(self.file)

    def tick(self) -> None:
        if job := self.loader.take_finished():
            if isinstance(job.outcome, RendererError):
                self.session.messages.dismiss_errors()
                raise job.outcome
            if job.outcome is not None:
                job.outcome()
        elif self.loader.current is None and self._watch.has_changed():
            self.reload()
        if self.on_first_scene is not None and self.session.has_scene:
            choose, self.on_first_scene = self.on_first_scene, None
            choose()

    def _open_model(self, file: Path, view: SavedView | None = None) -> None:
        session, watch = self.session, Watch([file])
        self.file, self._watch = file, watch

        def read(job: Job) -> Finish:
            def found(path: Path) -> None:
                watch.add(path)
                job.activity = f"reading {path.name}"

            scene = load(file, asset_root=session.asset_root, on_file=found)
            own_up = scene.up
            self._in_these_surroundings(scene, own_up) if view is None else view.apply(scene)
            job.activity = "preparing to draw"
            _ = scene.bounds
            self.prepare(scene)
            return lambda: finish(scene, own_up)

        def finish(scene: Scene, own_up: Array) -> None:
            session.messages.dismiss_errors()
            if view is not None:
                session.show(scene, file)
                session.restore(view)
            else:
                session.show(self._in_these_surroundings(scene, own_up), file, keep_view=file == session.model)
            self._own_up = own_up

        self.loader.submit(Job("model", file, read))

    def _open_environment(self, file: Path) -> None:
        session = self.session

        def read(job: Job) -> Finish:
            environment = load_environment(file)

            def finish() -> None:
                before = session.scene.environment
                session.use_environment(replace(environment, rotation=before.rotation if before else 0.0), file)

            return finish

        self.loader.submit(Job("environment", file, read))

    def _in_these_surroundings(self, scene: Scene, own_up: Array) -> Scene:
        """The light carries over from file to file, and so does an up axis that the user chose."""
        before = self.session.scene
        scene.environment, scene.up = (
            before.environment,
            own_up if np.array_equal(before.up, self._own_up) else before.up,
        )
        return scene
