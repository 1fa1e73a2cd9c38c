"""The refusals that rest on what the pixels look like. `check_pixels=False` skips them all."""

from cc_sdk.frames.black import refuse_black_left_in
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.sampling import Samples


def refuse_misread_pixels(frame: Frame, samples: Samples) -> None:
    """Raise if the pixels contradict what the frame states about them."""
    refuse_black_left_in(frame, samples)
