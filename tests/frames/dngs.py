"""DNG files and opcode lists, laid out as the specification describes them."""

import struct

import numpy as np
import tifffile

from cc_sdk.frames.patterns import bayer_cfa
from tests.cameras.sensors import NIKON_A, NIKON_D65

_BYTE, _SHORT, _LONG, _RATIONAL, _UNDEFINED, _SIGNED_RATIONAL = 1, 3, 4, 5, 7, 10
_TAGS = {
    "Orientation": (274, _SHORT),
    "CFARepeatPatternDim": (33421, _SHORT),
    "CFAPattern": (33422, _BYTE),
    "DNGVersion": (50706, _BYTE),
    "LinearizationTable": (50712, _SHORT),
    "BlackLevelRepeatDim": (50713, _SHORT),
    "BlackLevel": (50714, _RATIONAL),
    "WhiteLevel": (50717, _LONG),
    "DefaultCropOrigin": (50719, _RATIONAL),
    "DefaultCropSize": (50720, _RATIONAL),
    "ColorMatrix1": (50721, _SIGNED_RATIONAL),
    "ColorMatrix2": (50722, _SIGNED_RATIONAL),
    "AnalogBalance": (50727, _RATIONAL),
    "AsShotNeutral": (50728, _RATIONAL),
    "AsShotWhiteXY": (50729, _RATIONAL),
    "CalibrationIlluminant1": (50778, _SHORT),
    "CalibrationIlluminant2": (50779, _SHORT),
    "ActiveArea": (50829, _LONG),
    "SubTileBlockSize": (50974, _SHORT),
    "RowInterleaveFactor": (50975, _SHORT),
    "OpcodeList1": (51008, _UNDEFINED),
    "OpcodeList2": (51009, _UNDEFINED),
    "OpcodeList3": (51022, _UNDEFINED),
    "ColumnInterleaveFactor": (52547, _SHORT),
}
NIKON = {"ColorMatrix1": NIKON_A, "CalibrationIlluminant1": 17, "ColorMatrix2": NIKON_D65, "CalibrationIlluminant2": 21}
LEVELS = {"BlackLevel": 64, "WhiteLevel": 1023}


def write(path, pixels, pattern="RGGB", storage=None, **tags):
    """`storage` are tifffile's options. An opcode list is a list of `opcode`s."""
    layout = {"photometric": "linear_raw", "planarconfig": "contig"}
    if pixels.ndim == 2:
        cfa, layout = bayer_cfa(pattern), {"photometric": "cfa"}
        tags |= {"CFARepeatPatternDim": cfa.shape, "CFAPattern": cfa}
    entries = [_entry(*_TAGS[name], value) for name, value in ({"DNGVersion": (1, 7, 0, 0)} | tags).items()]
    tifffile.imwrite(path, extratags=entries, metadata=None, **{"data": pixels} | layout | (storage or {}))
    return path


def _entry(code, kind, value):
    if kind == _UNDEFINED:
        content = len(value).to_bytes(4) + b"".join(value)
        return code, kind, len(content), content
    numbers = np.ravel(value)
    if kind in (_RATIONAL, _SIGNED_RATIONAL):
        return code, kind, len(numbers), [term for number in numbers for term in (round(float(number) * 1e5), 10**5)]
    return code, kind, len(numbers), numbers.tolist()


def opcode(code, body=b"", optional=False):
    return struct.pack(">I4BII", code, 1, 3, 0, 0, optional, len(body)) + body


def area(box=(0, 0, 0, 0), planes=(0, 3), pitch=(1, 1)):
    """`box` is top, left, bottom, right; `planes` the first and their number."""
    return struct.pack(">8I", *box, *planes, *pitch)


def gain_map(gains, spacing=None, origin=(0, 0), optional=False, **place):
    rows, columns, planes = gains.shape
    spacing = spacing or (1 / max(rows - 1, 1), 1 / max(columns - 1, 1))
    grid = struct.pack(">IIddddI", rows, columns, *spacing, *origin, planes)
    return opcode(9, area(**place) + grid + gains.astype(">f4").tobytes(), optional)


def polynomial(coefficients, **place):
    return opcode(8, area(**place) + struct.pack(f">I{len(coefficients)}d", len(coefficients) - 1, *coefficients))


def phone_maps(gains, shape, pattern="RGGB"):
    """One map per position of the pattern, as Android's DngCreator writes them."""
    return [
        gain_map(gains[..., [color]], optional=True, box=(*site, *shape), planes=(0, 1), pitch=(2, 2))
        for site, color in np.ndenumerate(bayer_cfa(pattern))
    ]
