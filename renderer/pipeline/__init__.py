"""From a scene and a camera to arrays.

The application stage needs no GL context:

    layout    groups the parts of all nodes into batches, when the scene's structure changes
    poses     places them in the world, when a matrix changes
    queue     culls and sorts them into a draw list, for each view

Then `residency` uploads what changed, and `passes` draws the list. `renderer` runs the whole.
docs/architecture.md says what the other modules add.
"""
