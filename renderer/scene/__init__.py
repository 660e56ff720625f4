"""What there is to draw, as plain data that pickles. Nothing here holds a GPU handle.

Whatever can be edited has a revision that changes with each edit, and a renderer compares those to
find what it must upload again.
"""
