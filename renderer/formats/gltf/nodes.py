"""The node tree. Node `i` of the file is node `i` of the scene, and so has the id `i + 1`."""

from collections.abc import Sequence

import numpy as np

from renderer.errors import InputError
from renderer.formats.gltf import schema
from renderer.formats.gltf.cameras import read_camera
from renderer.formats.gltf.document import Document, entry
from renderer.formats.gltf.lights import read_light
from renderer.formats.gltf.meshes import Meshes
from renderer.formats.gltf.placements import composed, node_from_instances
from renderer.formats.gltf.vertices import world_from_bind
from renderer.formats.model_files import FormatError
from renderer.maths.arrays import Array
from renderer.maths.transforms import determinants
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
    world_from_node = _world_matrices(matrices, parents) if gltf.skins else matrices
    contents: list[Content] = [None] * len(nodes)
    added_matrices: list[Array] = []

    def add_children(content: Content, parent: int, name: str, parent_from_children: Array) -> None:
        count = len(parent_from_children)
        meshes.accessors.spend(count * _VALUES_IN_A_NODE)
        contents.extend([content] * count)
        parents.extend([parent] * count)
        names.extend([name] * count)
        added_matrices.append(parent_from_children)

    for index in shown:
        node, parent, skinning = nodes[index], index, None
        held: list[Content] = []
        if node.mesh is not None:
            if node.skin is not None:
                # Only joints move a skinned mesh, so the vertices undo their own node's transform.
                skinning = world_from_bind(gltf, meshes.accessors, node.skin, world_from_node)
                if determinants(world_from_node[index]):
                    skinning = np.linalg.inv(world_from_node[index]) @ skinning
                else:
                    parent = NO_PARENT
            held += meshes.geometry(node.mesh, node.weights, skinning)
            if (instancing := node.extensions.instancing) is not None and instancing.attributes:
                instances = node_from_instances(meshes.accessors, index, instancing.attributes)
                while held:
                    add_children(held.pop(0), parent, names[index], instances)
        if node.camera is not None and (camera := read_camera(document, node.camera, names[index])) is not None:
            held.append(camera)
        if node.extensions.punctual.light is not None:
            held.append(read_light(gltf, node.extensions.punctual.light))
        if held and parent == index:
            contents[index] = held.pop(0)
        for content in held:
            add_children(content, parent, names[index], _IN_PLACE)
    matrices = np.concatenate([matrices, *added_matrices])
    scene = Scene()
    for node, added in zip(nodes, scene.add_many(contents, matrices, parents, names), strict=False):
        if not node.extensions.visibility.visible:
            added.visible = False
    return scene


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


def _world_matrices(matrices: Array, parents: list[int]) -> Array:
    skeleton = Scene()
    skeleton.add_many([None] * len(parents), matrices, parents)
    return skeleton.table.world()[0]
