"""Everything that talks to OpenGL, and the only package that imports moderngl.

    devices -> context -> programs, geometry, textures, targets, state

A `Context` owns one GL context and is current only inside `with context.current():`. The other
classes take it when they are made, and their GL objects are freed on it once they are dropped.
"""
