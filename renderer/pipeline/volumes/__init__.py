"""Drawing volumes.

A volume in the mode "first" is a solid surface, and `hits` draws it among the others. Any other is a cloud:
`clouds` draws the part of them all that lies between two depth pictures, which lets see-through surfaces
be peeled in their midst. `casting`, `slices` and `splats` are the three ways to draw one.
"""
