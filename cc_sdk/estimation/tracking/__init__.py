"""Following the light through a video."""
