"""Buffers as camera drivers hand them over, by the name of their pixel format."""
