"""Loading a job's model, and making it ready to draw."""

import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from renderer.batch.jobs import Job
from renderer.batch.records import Stamp, stamp_of
from renderer.errors import LoadError
from renderer.formats.environments import load_environment
from renderer.formats.loading import load
from renderer.maths.arrays import Array
from renderer.scene.camera import Camera
from renderer.scene.environment import Environment
from renderer.scene.graph import Scene
from renderer.scene.normalizing import normalize


class Model(NamedTuple):
    scene: Scene
    """Posed, and normalised if that was asked for."""
    world_from_file: Array
    cameras: list[Camera]
    sources: dict[str, Stamp]
    """Each file that was read or looked for in vain, relative to the model's folder."""


def load_model(job: Job) -> Model:
    recipe, home = job.recipe, job.source.parent
    # Each stamp is taken before its file is read, so a change during the read shows in the next run.
    sources = {job.source.name: stamp_of(job.source)}
    real_home = home.resolve()

    def note(path: Path) -> None:
        # A relative name lets the models move. Past a link, ".." would lead somewhere else.
        is_relative = home == real_home or path.is_relative_to(real_home)
        sources.setdefault(os.path.relpath(path, real_home) if is_relative else str(path), stamp_of(path))

    scene = load(job.source, asset_root=recipe.asset_root, strict=recipe.strict, on_file=note, on_missing=note)
    if recipe.variant is not None:
        scene.variant = recipe.variant
    if recipe.up is not None:
        scene.up = recipe.up
    if recipe.environment is not None:
        scene.environment = None if recipe.environment == "none" else _environment(recipe.environment, recipe.digest)
    if scene.environment is not None and recipe.environment_rotation:
        scene.environment = replace(scene.environment, rotation=recipe.environment_rotation)
    if recipe.settings.time is not None or recipe.settings.animation is not None:
        scene = scene.still(recipe.settings.time, recipe.settings.animation)
    shown = scene.table.world()[1]
    is_shown = (each.element_count and shown[rows].any() for each, rows in scene.table.rows_of_geometries().items())
    if not any(is_shown) and not scene.table.shown_volumes():
        raise LoadError("it holds no geometry that is shown")
    world_from_file = normalize(scene) if recipe.normalize else np.eye(4)
    return Model(scene, world_from_file, recipe.cameras_for(scene, job.name), sources)


@lru_cache(maxsize=1)
def _environment(path: str, digest: str) -> Environment:
    """One array for all the models, so that it is filtered once. The digest covers the file's contents."""
    return load_environment(path)
