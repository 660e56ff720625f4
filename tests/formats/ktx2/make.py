"""Writes the .ktx2 files beside it. The transcoder has no encoder, so this needs `pip install alktx2==0.1.7`."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

FOLDER = Path(__file__).parent
# One colour for each 4 x 4 block, cut to a size that is no whole number of blocks.
_BLOCKS = [
    [(255, 0, 0, 255), (0, 255, 0, 255), (128, 128, 128, 255)],
    [(0, 0, 255, 128), (255, 255, 0, 255), (0, 0, 0, 0)],
]
PIXELS = np.uint8(_BLOCKS).repeat(4, axis=0).repeat(4, axis=1)[:7, :10]
ENCODINGS = {"etc1s": {"codec": "etc1s"}, "uastc": {"codec": "uastc", "zstd_supercompression_level": 6}}

if __name__ == "__main__":
    import alktx2

    png = io.BytesIO()
    Image.fromarray(PIXELS).save(png, "PNG")
    for name, options in ENCODINGS.items():
        encoded = alktx2.encode_bytes_to_ktx2(png.getvalue(), mime="image/png", quality=100, **options)
        (FOLDER / f"{name}.ktx2").write_bytes(encoded)
