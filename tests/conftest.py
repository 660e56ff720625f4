import os
import sys

# The stored pictures and the tolerances are llvmpipe's. Set RENDERER_DEVICE to test another device.
if sys.platform == "linux":
    os.environ.setdefault("RENDERER_DEVICE", "cpu")
