"""Black and white levels."""

CLIP_MARGIN = 0.98
"""From this share of the clip level upwards a pixel counts as clipped: sensors turn non-linear just below it."""
