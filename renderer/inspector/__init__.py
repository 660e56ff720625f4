"""Replaying a frame to explain it. What is reported was computed by the device, with the frame's shaders."""
