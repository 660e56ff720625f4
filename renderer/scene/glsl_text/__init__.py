"""A user's GLSL as text: its includes, where each line came from, and what it declares at the top level.

This is no compiler. It finds names, so that they can be checked and wired up, and leaves all errors to the driver.
"""

from renderer.scene.glsl_text.declarations import Declaration, declarations_in, words_in
from renderer.scene.glsl_text.reading import Origin, quoted, without_comments
from renderer.scene.glsl_text.text import GlslText

__all__ = ["Declaration", "GlslText", "Origin", "declarations_in", "quoted", "without_comments", "words_in"]
