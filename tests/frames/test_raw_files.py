import io
import struct

import numpy as np
import pytest
import tifffile

from cc_sdk import read_frame
from tests.frames.scenes import X_TRANS, codes, mosaic_of


def fujifilm_file(mosaic, visible_shape):
    """A RAF's header points at its preview's EXIF data, its records and its sensor data. Margins are symmetric."""
    exif = io.BytesIO()
    tifffile.imwrite(exif, np.zeros((1, 1), np.uint16), extratags=[(271, "s", 0, "FUJIFILM"), (272, "s", 0, "X-T2")])
    records = {
        0x100: struct.pack(">HH", *mosaic.shape),
        0x121: struct.pack(">HH", *visible_shape),
        0x131: bytes(X_TRANS.ravel().tolist()[::-1]),
    }
    table = len(records).to_bytes(4) + b"".join(struct.pack(">HH", tag, len(v)) + v for tag, v in records.items())
    content = bytearray(b"FUJIFILMCCD-RAW ".ljust(160, b"\0"))
    for index, block in enumerate([bytes(12) + exif.getvalue(), table, mosaic.astype("<u2").tobytes()]):
        struct.pack_into(">II", content, 84 + 8 * index, len(content), len(block))
        content += block
    return bytes(content)


@pytest.mark.parametrize(("top", "left"), [(0, 0), (6, 0), (12, 0), (18, 12), (8, 14), (24, 24)])
def test_x_trans_colours_hold_whatever_the_margins(tmp_path, top, left):
    colors = codes(np.full((192 + 2 * top, 264 + 2 * left, 3), (0.1, 0.2, 0.3)), 0, 10000)
    (tmp_path / "a.raf").write_bytes(fujifilm_file(mosaic_of(colors, X_TRANS), (192, 264)))
    frame = read_frame(tmp_path / "a.raf")
    np.testing.assert_array_equal(frame.pixels, mosaic_of(colors, frame.cfa)[: frame.shape[0], : frame.shape[1]])
    assert frame.camera.name
