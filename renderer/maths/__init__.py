"""Transforms, projections, bounds, colour and mesh geometry, as pure functions of numpy arrays."""
