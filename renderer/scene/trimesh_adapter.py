"""trimesh's objects as ours. trimesh is optional, so this module is imported only when one of them turns up."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import trimesh
from trimesh.visual.color import DEFAULT_COLOR
from trimesh.visual.material import MultiMaterial, PBRMaterial

from renderer.errors import InputError
from renderer.maths.arrays import Array, index_array
from renderer.maths.colour import srgb_from_linear
from renderer.maths.indexed import Indexed
from renderer.scene.geometry import Geometry, Lines, Mesh, Part, Points
from renderer.scene.material import Material
from renderer.scene.table import NO_PARENT
from renderer.scene.texture import Texture

if TYPE_CHECKING:
    from renderer.scene.graph import Scene

_GLTF_MAP_NAMES = {
    "base_color": "baseColor",
    "metallic_roughness": "metallicRoughness",
    "normal": "normal",
    "occlusion": "occlusion",
    "emissive": "emissive",
}


def from_trimesh(source: Any, scene_class: "type[Scene]") -> "Geometry | Scene":
    """A copy of a Trimesh, PointCloud, Path or Scene. `scene_class` is passed in because `graph` imports this."""
    converter = _Converter()
    return converter.scene(source, scene_class()) if isinstance(source, trimesh.Scene) else converter.geometry(source)


class _Converter:
    """Keeps materials and images shared. They go by `id`, because trimesh hashes them by reading every pixel."""

    def __init__(self) -> None:
        self._materials: dict[int, Material] = {}
        self._textures: dict[int, Texture] = {}

    def scene(self, source: Any, scene: "Scene") -> "Scene":
        graph = source.graph
        edges = graph.to_edgelist()
        place_of_frame = {frame: place for place, (_, frame, _) in enumerate(edges)}
        used = {edge.get("geometry") for _, _, edge in edges}
        geometry = {name: self.geometry(each, str(name)) for name, each in source.geometry.items() if name in used}
        # A root is placed relative to the base frame, which need not be its parent.
        matrices = [
            edge.get("matrix", np.eye(4)) if parent in place_of_frame or parent == graph.base_frame else graph[frame][0]
            for parent, frame, edge in edges
        ]
        scene.add_many(
            [geometry.get(edge.get("geometry")) for _, _, edge in edges],
            np.reshape(matrices, (-1, 4, 4)),
            [place_of_frame.get(parent, NO_PARENT) for parent, _, _ in edges],
            [str(frame) for frame in place_of_frame],
        )
        return scene

    def geometry(self, source: Any, name: str = "") -> Geometry:
        name = name or str(getattr(source, "metadata", {}).get("name") or "")
        if isinstance(source, trimesh.Trimesh):
            return self._mesh(source, name)
        if isinstance(source, trimesh.PointCloud):
            return Points(source.vertices, source.colors if len(source.colors) else None, name=name)
        if isinstance(source, trimesh.path.path.Path):
            return _lines(source, name)
        raise InputError(
            f"a scene can hold trimesh's meshes, point clouds, paths and scenes, not a {type(source).__name__}"
        )

    def _mesh(self, source: Any, name: str) -> Mesh:
        visual, normals = source.visual, _given_normals(source)
        if visual.kind != "texture":
            colors = visual.vertex_colors if visual.kind == "vertex" else None
            if visual.kind == "face":
                colors = Indexed.per_element(visual.face_colors)
            return Mesh(source.vertices, source.faces, normals, colors=colors, name=name)
        uvs = None if visual.uv is None else np.asarray(visual.uv)[:, :2] * (1, -1) + (0, 1)
        # A textured mesh has vertex colours only where they came from glTF, whose colours are linear.
        colors = visual.vertex_attributes.data.get("color")
        parts = self._parts(visual, len(source.faces))
        return Mesh(source.vertices, source.faces, normals, uvs, colors, parts, color_space="linear", name=name)

    def _parts(self, visual: Any, face_count: int) -> list[Part] | None:
        sources = visual.material.materials if isinstance(visual.material, MultiMaterial) else [visual.material]
        if not sources:
            return None
        if len(sources) == 1 or visual.face_materials is None:
            return [Part(0, face_count, self._material(sources[0]))]
        chosen = index_array(visual.face_materials, "face_materials", (face_count,), len(sources))
        edges = [*np.flatnonzero(np.diff(chosen, prepend=-1)).tolist(), face_count]
        return [Part(start, stop, self._material(sources[chosen[start]])) for start, stop in pairwise(edges)] or None

    def _material(self, source: Any) -> Material:
        if id(source) not in self._materials:
            self._materials[id(source)] = self._pbr(source) if isinstance(source, PBRMaterial) else self._simple(source)
        return self._materials[id(source)]

    def _simple(self, source: Any) -> Material:
        # trimesh fills in a dark grey where no colour was given, and that must not dim a texture.
        is_unset = source.image is not None and (source.diffuse == DEFAULT_COLOR).all()
        return Material(
            "white" if is_unset else source.diffuse,
            # Walter et al. 2007 relate a Phong exponent to a microfacet width, which is roughness squared.
            roughness=(2 / (max(source.glossiness, 0) + 2)) ** 0.25,
            base_color_texture=self._texture(source.image),
            name=source.name or "",
        )

    def _pbr(self, source: Any) -> Material:
        """These hold glTF's values, which are linear, and None where glTF's default applies."""

        def given(name: str, default: Any) -> Any:
            value = getattr(source, name)
            return default if value is None else value

        *color, opacity = np.divide(given("baseColorFactor", (255,) * 4), 255)
        maps: dict[str, Any] = {
            f"{name}_texture": self._texture(given(f"{theirs}Texture", None))
            for name, theirs in _GLTF_MAP_NAMES.items()
        }
        return Material(
            srgb_from_linear(color),
            given("metallicFactor", 1),
            given("roughnessFactor", 1),
            opacity,
            emissive=srgb_from_linear(given("emissiveFactor", (0, 0, 0))),
            alpha_mode=given("alphaMode", "OPAQUE").lower(),
            alpha_cutoff=given("alphaCutoff", 0.5),
            double_sided=given("doubleSided", False),
            name=given("name", ""),
            **maps,
        )

    def _texture(self, image: Any) -> Texture | None:
        if image is not None and id(image) not in self._textures:
            self._textures[id(image)] = Texture(image)
        return self._textures.get(id(image))


def _given_normals(source: Any) -> Array | None:
    """trimesh keeps given normals in the cache where it also keeps those it makes, which round every hard edge."""
    cache = source._cache
    normals: Array | None = cache["vertex_normals"]
    if normals is None or cache["face_angles"] is None:  # It cannot have made them without the angles.
        return normals
    made = np.zeros(normals.shape)
    np.add.at(made, source.faces, source.face_normals[:, None] * source.face_angles[..., None])
    return None if np.allclose(made, normals * np.linalg.norm(made, axis=1, keepdims=True), atol=1e-9) else normals


def _lines(source: Any, name: str) -> Lines:
    """Arcs and splines are cut into segments. A 2D path lies in the XY plane."""
    runs = [entity.discrete(source.vertices, scale=source.scale) for entity in source.entities]
    points = np.concatenate(runs) if runs else np.zeros((0, 3))
    run_of_point = np.repeat(np.arange(len(runs)), [len(run) for run in runs]) if runs else np.zeros(0, int)
    starts = np.flatnonzero(np.diff(run_of_point) == 0)
    colors = source.colors
    return Lines(
        np.pad(points, ((0, 0), (0, 3 - points.shape[1]))),
        starts[:, None] + (0, 1),
        None if colors is None else colors[run_of_point],
        name=name,
    )
