"""The user's own GLSL: making whole stages of it, feeding it, and finding where it puts things."""
