"""A file's own cameras. Each looks down its node's -Z."""

import math

import numpy as np

from renderer.formats.gltf.document import Document, entry
from renderer.scene.camera import Camera, Orthographic, Perspective, size_of_aspect


def read_camera(document: Document, index: int, node_name: str) -> Camera | None:
    """None, with a warning, for a camera that sees nothing: that is no reason to refuse the model."""
    source = entry(document.gltf.cameras, index, "camera")
    given = source.perspective if source.type == "perspective" else source.orthographic
    lens: Perspective | Orthographic
    if given is not None and given is source.perspective and 0 < given.yfov < math.pi:
        lens, aspect = Perspective(math.degrees(given.yfov)), given.aspect_ratio
        near = given.znear if given.znear > 0 else None
    elif given is not None and given is source.orthographic and given.ymag:
        lens, aspect, near = Orthographic(2 * abs(given.ymag)), abs(given.xmag / given.ymag), given.znear
    else:
        document.files.warn(f"camera {index} has no usable {source.type} projection, and is left out")
        return None
    far = given.zfar if given.zfar is not None and given.zfar > (near or 0) else None
    size = size_of_aspect(aspect) if aspect and aspect > 0 else None
    return Camera(np.eye(4), lens, near, far, size, source.name or node_name)
