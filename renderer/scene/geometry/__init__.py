"""Triangles, points and lines. Arrays are copied in and read back read-only; `update` changes them."""

from renderer.scene.geometry.base import ColorSpace, Geometry
from renderer.scene.geometry.checks import Attribute, Part
from renderer.scene.geometry.marks import Lines, Marks, Points
from renderer.scene.geometry.mesh import CREASE_ANGLE, Mesh

__all__ = ["CREASE_ANGLE", "Attribute", "ColorSpace", "Geometry", "Lines", "Marks", "Mesh", "Part", "Points"]
