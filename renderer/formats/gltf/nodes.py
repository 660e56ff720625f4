"""The node tree. Node `i` of the file is node `i` of the scene, and so has the id `i + 1`."""

from collections.abc import Sequence

import numpy as np

from renderer.errors import InputError
from renderer.formats.faults import FormatError
from renderer.formats.gltf import schema
from renderer.formats.gltf.cameras import read_camera
from renderer.formats.gltf.deformations import fitted, read_skin
from renderer.formats.gltf.document import Document, entry
from renderer.formats.gltf.lights import read_light
from renderer.formats.gltf.meshes import Meshes
from renderer.formats.gltf.placements import composed, node_from_instances
from renderer.maths.arrays import Array
from renderer.scene.camera import Camera
from renderer.scene.geometry import Geometry
from renderer.scene.graph import Scene
from renderer.scene.table import NO_PARENT, Content, tree_depths

_VALUES_IN_A_NODE = 128
"""What an added child counts against the limit on unpacking. Many nodes times many primitives is quadratic."""
_IN_PLACE = np.eye(4)[None]


def build_scene(document: Document) -> Scene:
    gltf = document.gltf
    # A file with no nodes is a library of meshes, and whoever opens it wants to see them.
    nodes = gltf.nodes or [schema.Node(mesh=index, name=mesh.name) for index, mesh in enumerate(gltf.meshes)]
    parents, matrices, names = _parents(nodes), _matrices(nodes), [node.name or "" for node in nodes]
    shown = _shown(gltf, nodes)
    meshes = Meshes(document, dict.fromkeys(mesh for index in shown if (mesh := nodes[index].mesh) is not None))
    contents: list[Content] = [None] * len(nodes)
    owners = list(range(len(nodes)))
    """For each of the scene's nodes, the file's node that it holds something for."""
    added_matrices: list[Array] = []

    def add_children(content: Content, parent: int, parent_from_children: Array) -> None:
        count = len(parent_from_children)
        meshes.accessors.spend(count * _VALUES_IN_A_NODE)
        contents.extend([content] * count)
        owners.extend([parent] * count)
        added_matrices.append(parent_from_children)

    for index in shown:
        node = nodes[index]
        held: list[Content] = []
        if node.mesh is not None:
            instancing = node.extensions.instancing
            if instancing is not None and instancing.attributes:
                if node.skin is not None:
                    document.files.warn("a node's instances cannot share its skin, and are drawn without it")
                instances = node_from_instances(meshes.accessors, index, instancing.attributes)
                for geometry in meshes.geometry(node.mesh, is_skinned=False):
                    add_children(geometry, index, instances)
            else:
                held += meshes.geometry(node.mesh, node.skin is not None)
        if node.camera is not None and (camera := read_camera(document, node.camera, names[index])) is not None:
            held.append(camera)
        if node.extensions.punctual.light is not None:
            held.append(read_light(gltf, node.extensions.punctual.light))
        if held:
            contents[index] = held.pop(0)
        for content in held:
            add_children(content, index, _IN_PLACE)
    scene, matrices = Scene(), np.concatenate([matrices, *added_matrices])
    added = scene.add_many(contents, matrices, parents + owners[len(nodes) :], [names[owner] for owner in owners])
    for node, made in zip(nodes, added, strict=False):
        if not node.extensions.visibility.visible:
            made.visible = False
    if gltf.animations or any(node.weights or node.skin is not None for node in nodes):
        _set_in_motion(document, meshes, scene, [nodes[owner] for owner in owners], owners)
    return scene


def _set_in_motion(
    document: Document, meshes: Meshes, scene: Scene, sources: Sequence[schema.Node], owners: Sequence[int]
) -> None:
    from renderer.formats.gltf.animations import read_animation
    from renderer.formats.gltf.pointers import Cast

    gltf, cast = document.gltf, Cast(document.gltf, list(scene.nodes), meshes.materials)
    for node, source, owner in zip(cast.nodes, sources, owners, strict=True):
        content = node.content
        if source.skin is not None and source.mesh is not None:
            entry(gltf.skins, source.skin, "skin")
        if isinstance(content, Geometry):
            if content.morphing is not None:
                cast.morphed.setdefault(owner, []).append(node)
                if source.weights:
                    node.morph_weights = fitted(source.weights, len(content.morphing.targets))
            if source.skin is not None and content.skinning is not None:
                try:
                    node.skin = read_skin(gltf, meshes.accessors, source.skin, cast.nodes)
                except InputError as error:
                    raise FormatError(f"skin {source.skin} of node {owner}: {error}") from None
        elif isinstance(content, Camera):
            cast.camera_holders.setdefault(source.camera, []).append(node)
        elif content is not None:
            cast.light_holders.setdefault(source.extensions.punctual.light, []).append(node)
    for index in range(len(gltf.animations)):
        scene.add_animation(read_animation(document, meshes.accessors, cast, index))


def _parents(nodes: Sequence[schema.Node]) -> list[int]:
    parents = [NO_PARENT] * len(nodes)
    for index, node in enumerate(nodes):
        for child in node.children:
            if entry(parents, child, "node") != NO_PARENT:
                raise FormatError(f"node {child} is a child twice: of node {parents[child]} and of node {index}")
            parents[child] = index
    try:
        tree_depths(np.array(parents, np.int64))
    except InputError as error:
        raise FormatError(str(error)) from None
    return parents


def _matrices(nodes: Sequence[schema.Node]) -> Array:
    """parent_from_node for all the nodes at once."""
    poses = np.array([node.translation + node.rotation + node.scale for node in nodes]).reshape(-1, 10)
    matrices = composed(*np.hsplit(poses, [3, 7]))
    given = [index for index, node in enumerate(nodes) if node.matrix is not None]
    matrices[given] = np.array([nodes[index].matrix for index in given]).reshape(-1, 4, 4).swapaxes(1, 2)
    projective = np.flatnonzero((np.abs(matrices[:, 3] - (0, 0, 0, 1)) > 1e-5).any(axis=1))
    if len(projective):
        raise FormatError(f"node {projective[0]}'s matrix is not affine, or is not written column by column")
    return matrices


def _shown(gltf: schema.Gltf, nodes: Sequence[schema.Node]) -> Sequence[int]:
    """The nodes of the default scene, or else of the first. A file with no scenes shows all its nodes."""
    if not gltf.scenes or not gltf.nodes:
        return range(len(nodes))
    reached: set[int] = set()
    waiting = list(entry(gltf.scenes, gltf.scene or 0, "scene").nodes)
    while waiting:
        index = waiting.pop()
        if index not in reached:
            reached.add(index)
            waiting += entry(nodes, index, "node").children
    return sorted(reached)
