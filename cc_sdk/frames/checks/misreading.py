"""The refusals that rest on what the pixels look like. `check_pixels=False` skips them all."""

from cc_sdk.frames.checks.black import refuse_black_left_in, refuse_black_too_high, refuse_lone_black_level
from cc_sdk.frames.checks.byte_order import refuse_swapped_bytes
from cc_sdk.frames.checks.direction import refuse_compressing_curve, refuse_fall_off_as_map
from cc_sdk.frames.checks.packing import refuse_other_packing
from cc_sdk.frames.checks.pattern import refuse_wrong_pattern
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.thumbnail.clipping import refuse_values_far_above_white
from cc_sdk.frames.thumbnail.sampling import Samples


def refuse_misread_pixels(frame: Frame, samples: Samples) -> None:
    """Raise if the pixels contradict what the frame states about them."""
    if frame.encoding != "linear":
        # Pictures can show anything, so only a stated white can be contradicted. Linear floats may pass it freely.
        if not (frame.encoding == "srgb" and frame.color_space.is_linear):
            refuse_values_far_above_white(frame, samples)
        return
    # In this order, since each fault can pass for a later one.
    refuse_compressing_curve(frame)
    refuse_fall_off_as_map(frame)
    refuse_lone_black_level(frame)
    refuse_swapped_bytes(frame)
    refuse_other_packing(frame)
    refuse_values_far_above_white(frame, samples)
    refuse_wrong_pattern(frame, samples)
    refuse_black_left_in(frame, samples)
    refuse_black_too_high(frame, samples)
