"""Bytes to scenes, and frames to bytes. No GL."""
