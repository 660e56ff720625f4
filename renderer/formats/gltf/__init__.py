"""glTF 2.0 and GLB.

`document` finds the JSON and checks it against `schema`. `buffers` and `accessors` give its binary data as arrays,
unpacked by `meshopt_views` and `draco`. `materials`, `meshes`, `cameras` and `lights` make the scene's objects, and
`nodes` places them. `deformations`, `targets`, `variants`, `pointers` and `animations` read what can change.
"""

from typing import BinaryIO

import numpy as np

from renderer.formats.gltf.document import open_document
from renderer.formats.gltf.draco import with_draco_accessors
from renderer.formats.gltf.nodes import build_scene
from renderer.formats.model_files import ModelFiles
from renderer.formats.streams import as_utf8
from renderer.scene.graph import Scene


def read(stream: BinaryIO, files: ModelFiles) -> Scene:
    # A file's numbers may overflow. The scene's own checks then refuse them by name, which says more than numpy would.
    with np.errstate(all="ignore"):
        document = open_document(as_utf8(stream).read(), files)
        document.gltf = with_draco_accessors(document.gltf)
        return build_scene(document)
