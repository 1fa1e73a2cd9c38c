"""Whether a packed mosaic has another packing of the same size, such as GenICam's 12p where MIPI's was stated."""

from functools import cache

import numpy as np

from cc_sdk.errors import CCError
from cc_sdk.frames.buffers.pixel_formats import PIXEL_FORMATS, MosaicFormat
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.mipi import PackedMosaic

_ROWS, _GROUPS = 8, 48
# A wrong packing takes low bits for high ones, which multiplies some steps by 4 to 256.
_TIMES_SMOOTHER = 3
# Steps of a few codes prove nothing.
_LEAST_MEAN_STEP = 4


def refuse_other_packing(frame: Frame) -> None:
    """Raise if neighbours of one colour are much more alike when the same bytes are unpacked in another way."""
    pixels = getattr(frame.pixels, "codes", frame.pixels)
    if not isinstance(pixels, PackedMosaic) or frame.cfa is None:
        return
    step, left = max(len(pixels.groups) // _ROWS, 1) | 1, max(pixels.groups.shape[1] - _GROUPS, 0) // 2
    groups, period = pixels.groups[step // 2 :: step, left : left + _GROUPS], frame.cfa.shape[1]

    def mean_step(packing: type[PackedMosaic]) -> float:
        codes = packing(groups, pixels.bits)[:, :].astype(np.int32)
        steps = np.abs(codes[:, period:] - codes[:, :-period])
        return float(steps.sum()) / max(steps.size, 1)

    if (stated := mean_step(type(pixels))) < _LEAST_MEAN_STEP:
        return
    for name, packing in _packings_like(str(frame.pattern)[:4], pixels.bits, groups.shape[2]):
        if packing is not type(pixels) and stated > _TIMES_SMOOTHER * mean_step(packing):
            raise CCError(
                f"The pixels seem to be packed in another way: the picture is smooth only when read as {name}. Pass "
                "the name that the driver gives to Frame.from_buffer (--pixel-format). If the packing is right, pass "
                "check_pixels=False (--no-pixel-checks)."
            )


@cache
def _packings_like(pattern: str, bits: int, group_bytes: int) -> list[tuple[str, type[PackedMosaic]]]:
    return [
        (name, each.packing)
        for name, each in PIXEL_FORMATS.items()
        if isinstance(each, MosaicFormat) and each.packing
        if (each.pattern, each.bits, each.group_bytes) == (pattern, bits, group_bytes)
    ]
