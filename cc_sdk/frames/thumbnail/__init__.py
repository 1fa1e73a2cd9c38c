"""The steps from a frame's pixels to the small image that a network takes."""
