"""A DNG read by its own tags (DNG specification, chapters 4 and 5). LibRaw rounds levels and misreads rarer layouts."""

from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from cc_sdk.cameras.sources.dng_tags import CFA, DngTags
from cc_sdk.errors import CCError
from cc_sdk.frames.frame import Frame
from cc_sdk.frames.readers.dng.opcodes import GainMap, Opcode, apply_opcodes, gain_field, parse_opcodes
from cc_sdk.frames.readers.dng.pixels import linear_values, raw_directory, stored_as
from cc_sdk.frames.shading.maps import site_planes

_WORD_WHITE = 65535


def read_dng(first: DngTags, file: BinaryIO | None, stated: dict[str, Any]) -> Frame:
    """The default crop, with its levels, shading and orientation. `stated` are fields that win over the file's.

    Without `file` the pixels are not decoded and are all zero, so the rest is known whatever their compression is.
    """
    tags = raw_directory(first)
    page, with_maps = tags.page, "shading" not in stated
    whole = page.imagelength, page.imagewidth
    top, left, bottom, right = tags.numbers("ActiveArea", 0, 0, *whole).astype(int)
    active = len(range(whole[0])[top:bottom]), len(range(whole[1])[left:right])
    stored, linear, demosaiced = (
        parse_opcodes(tags.value(f"OpcodeList{number}"), number, whole if number == 1 else active, with_maps)
        for number in (1, 2, 3)
    )
    if file is None:
        pixels = np.zeros(whole if page.photometric == CFA else (*whole, 3), np.uint16)
        white = tags.numbers("WhiteLevel", _WORD_WHITE)
    else:
        pixels, white = linear_values(tags, file, stored)
    frame = _frame(tags, pixels[top:bottom, left:right], white).restated(**stated)

    # Gain maps wait, so that clipping can be judged without them. Only those before a curve cannot.
    opcodes, maps = linear + demosaiced, list[GainMap]()
    while opcodes and isinstance(last := opcodes[-1], GainMap):
        maps.insert(0, last)
        opcodes.pop()
    frame, corner = _default_crop(_mapped(frame, opcodes) if opcodes else frame, tags)
    if maps:
        frame = replace(frame, shading=gain_field(maps, frame.shape, site_planes(frame.cfa, frame.site_colors), corner))
    elif any(isinstance(opcode, GainMap) for opcode in stored + opcodes):
        frame = replace(frame, shading=False)
    return replace(frame, orientation=int(first.numbers("Orientation", 1)[0]))


def _frame(tags: DngTags, pixels: np.ndarray, white: np.ndarray) -> Frame:
    repeat = tags.numbers("BlackLevelRepeatDim", 1, 1).astype(int)
    by_row, by_column = (tags.numbers(f"BlackLevelDelta{axis}", 0) for axis in "VH")
    black = np.resize(tags.numbers("BlackLevel", 0), (*repeat, tags.page.samplesperpixel))
    black = black + by_row.mean() + by_column.mean()
    if np.ptp(by_row) or np.ptp(by_column):
        ripple = np.add.outer(by_row - by_row.mean(), by_column - by_column.mean(), dtype=np.float32)
        pixels = stored_as(pixels - (ripple if pixels.ndim == 2 else ripple[..., None]), pixels.dtype)
    if tags.page.photometric == CFA:
        # Writers that do not know the pedestal leave the tag out, or write 0.
        cfa = _cfa(tags)
        black_level = _black_by_position(black[..., 0], cfa)
        return Frame(pixels, cfa, black_level, white[0], "linear", is_black_assumed=not black.any())
    black = black.mean(axis=(0, 1))
    if np.ptp(white):
        # Each plane's own white stands for the same amount of light.
        spans = white - black
        pixels = stored_as((pixels - black) * (spans.max() / spans) + black[spans.argmax()], pixels.dtype)
        black, white = black[spans.argmax()], white[spans.argmax(), None]
    return Frame(pixels, None, black, white[0], "linear", is_black_assumed="BlackLevel" not in tags)


def _cfa(tags: DngTags) -> np.ndarray:
    planes = tags.numbers("CFAPattern").astype(int).reshape(tags.numbers("CFARepeatPatternDim").astype(int))
    return tags.numbers("CFAPlaneColor", 0, 1, 2).astype(int)[planes]


def _black_by_position(black: np.ndarray, cfa: np.ndarray) -> np.ndarray:
    """Each position of the pattern gets the mean of the black levels that fall on it."""
    common = np.lcm(black.shape, cfa.shape)
    tiled = np.tile(black, common // black.shape)
    return tiled.reshape(np.column_stack([common // cfa.shape, cfa.shape]).ravel()).mean(axis=(0, 2))


def _mapped(frame: Frame, opcodes: list[Opcode]) -> Frame:
    """After opcodes that see black at 0 and white at 1. Integers become 16-bit, since a curve spreads their codes."""
    planes = site_planes(frame.cfa, frame.site_colors)
    values = np.atleast_3d(frame.pixels).astype(np.float32)
    for (y, x, channel), black in np.ndenumerate(frame.site_blacks.reshape(planes.shape)):
        values[y :: planes.shape[0], x :: planes.shape[1], channel] -= black
    values /= frame.span or 1
    is_float = frame.pixels.dtype.kind == "f"
    top = np.inf if is_float else 1
    apply_opcodes(values.clip(0, top, out=values), opcodes, planes, top)
    values = values.reshape(frame.pixels.shape)
    if not is_float:
        values = np.rint(np.multiply(values, _WORD_WHITE, out=values), out=values).astype(np.uint16)
    return replace(frame, pixels=values, black_level=0, white_level=1 if is_float else _WORD_WHITE)


def _default_crop(frame: Frame, tags: DngTags) -> tuple[Frame, tuple[int, int]]:
    """The part that is meant to be shown, and its corner. The border around it is there for demosaicing."""
    origin, size = tags.numbers("DefaultCropOrigin", 0, 0), tags.numbers("DefaultCropSize", *frame.shape[::-1])
    # Some writers fill these tags with 0/0 or zeros.
    left, top = np.rint(np.nan_to_num(origin, posinf=0).clip(0)).astype(int).tolist()
    width, height = (round(side) if 1 <= side < np.inf else max(frame.shape) for side in size)
    pixels = frame.pixels[top : top + height, left : left + width]
    if not pixels.size:
        raise CCError(f"The DNG is damaged: its default crop starts outside the image. Received: origin={left, top}.")
    if frame.cfa is None:
        return replace(frame, pixels=np.ascontiguousarray(pixels)), (top, left)
    blacks = frame.site_blacks.reshape(frame.cfa.shape)
    cfa, blacks = (np.roll(values, (-top, -left), (0, 1)) for values in (frame.cfa, blacks))
    return replace(frame, pixels=pixels, cfa=cfa, black_level=blacks), (top, left)
