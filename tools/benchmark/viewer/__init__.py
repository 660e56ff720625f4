"""Times the viewer from outside: real input goes to a private X server, whose screen is watched.

Run it with `tools/run-benchmark viewer`. `model` makes the file, `worker` is the process with the window, and
`watching` times it.
"""
