import numpy as np
import pytest

from cc_sdk import CCError, Frame, unpack_mipi
from cc_sdk.frames.mipi import pack_mipi, view_mipi
from cc_sdk.frames.thumbnail.sampling import sample_frame
from tests.frames.scenes import packed


@pytest.mark.parametrize(
    ("text", "bits", "values"),
    [
        ("80 80 80 80 E4", 10, [512, 513, 514, 515]),
        ("AB 12 3C", 12, [0xABC, 0x123]),
        ("FF 00 80 01 81 30 FC", 14, [0x3FC1, 0x0002, 0x2003, 0x007F]),
    ],
)
def test_literal_bytes(text, bits, values):
    mosaic = unpack_mipi(bytes.fromhex(text), width=len(values), height=1, bits=bits)
    assert mosaic.dtype == np.uint16
    assert mosaic.tolist() == [values]
    assert pack_mipi(mosaic, bits).tobytes() == bytes.fromhex(text)


def test_row_padding_is_skipped():
    mosaic = np.random.default_rng(0).integers(0, 1024, (4, 1296))
    rows = packed(mosaic, padding=12)
    for buffer, stride in [(rows, None), (rows.tobytes(), 1632), (rows.tobytes()[:-12], 1632), (bytes(rows) * 2, 1632)]:
        np.testing.assert_array_equal(unpack_mipi(buffer, 1296, 4, 10, stride), mosaic)


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_slices_unpack_the_same_pixels(bits):
    rng = np.random.default_rng(1)
    mosaic = rng.integers(0, 2**bits, (12, 88))
    lazy = view_mipi(packed(mosaic, bits), 88, 12, bits, None)
    for start, stop, step in rng.integers([0, 30, 1], [9, 89, 13], (40, 3)):
        np.testing.assert_array_equal(lazy[1::3, start:stop:step], mosaic[1::3, start:stop:step])


@pytest.mark.parametrize("bits", [10, 12, 14])
@pytest.mark.parametrize("width", [4, 88, 92])
def test_a_packed_frame_gives_the_samples_of_its_mosaic(bits, width):
    mosaic = np.random.default_rng(2).integers(0, 2**bits, (30, width), np.uint16)
    lazy, plain = Frame.from_mipi(packed(mosaic, bits), width, 30, bits, "GRBG", 0), Frame.from_bayer(mosaic, "GRBG", 0)
    for per_axis in range(1, 47):
        np.testing.assert_array_equal(*(sample_frame(frame, per_axis=per_axis).rgb for frame in (lazy, plain)))


@pytest.mark.parametrize(
    ("buffer", "layout", "message"),
    [
        (bytes(6000), (1296, 4, 10, 1632), "6528 bytes. Received: 6000"),
        (bytes(6528), (1296, 4, 10, None), "the stride is 1632"),
        (bytes(6528), (1296, 4, 10, 1296), "stride must hold"),
        (bytes(10), (6, 1, 10, None), "multiple of 4"),
        (bytes(10), (4, 1, 16, None), "10, 12 or 14"),
        (bytes(10), (4, 0, 10, None), "height"),
        (np.zeros(5, np.uint16), (4, 1, 10, None), "uint8"),
        ("text", (4, 1, 10, None), "uint8"),
    ],
)
def test_wrong_layouts_are_refused(buffer, layout, message):
    with pytest.raises(CCError, match=message):
        unpack_mipi(buffer, *layout)


def test_packed_bytes_are_not_taken_for_a_mosaic():
    with pytest.raises(CCError, match="unpack_mipi"):
        Frame.from_bayer(np.zeros((4, 6), np.uint8), "RGGB", 256, 4095)
