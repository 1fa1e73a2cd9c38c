"""Removing a light from a frame, and rendering the result."""
