"""Lens shading, and other gains that vary over a frame."""
