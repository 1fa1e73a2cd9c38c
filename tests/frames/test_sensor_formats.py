"""Blocks of one colour, byte orders and companding."""

import numpy as np
import pytest

from cc_sdk import CCError, Frame, apply_von_kries, make_thumbnail, read_frame, render
from cc_sdk.frames.patterns import bayer_cfa
from cc_sdk.frames.readers.option_files import read_curve
from tests.frames.scenes import LIGHT, codes, demosaic, mosaic_of, packed, scene

LAYOUT = {"size": (128, 96), "pattern": "RGGB"}
# Twenty bits in twelve, in the way of automotive sensors.
KNEES = np.array([(0, 0), (2048, 2048), (3040, 65536), (4000, 2**20 - 1)])


def test_quad_bayer_by_name():
    rows = [[1, 1, 0, 0], [1, 1, 0, 0], [2, 2, 1, 1], [2, 2, 1, 1]]
    for name in ("GRBG_2X2", "grbg 2x2", "GGRRGGRRBBGGBBGG"):
        frame = Frame.from_bayer(np.ones((4, 4)), name, (1, 2, 3, 4))
        assert (frame.cfa.tolist(), frame.pattern) == (rows, "GRBG_2X2")
        assert frame.site_blacks.tolist() == [1, 1, 2, 2, 1, 1, 2, 2, 3, 3, 4, 4, 3, 3, 4, 4]
    with pytest.raises(CCError, match="RGGB_2X2"):
        bayer_cfa("RGGB_2X3")


@pytest.mark.parametrize("pattern", ["RGGB_2X2", "GBRG_3X3", "BGGR_4X4"])
def test_blocks_show_the_scene(pattern):
    rgb = codes(scene(768, 1056) + 0.1 * LIGHT)
    mosaic, expected = mosaic_of(rgb, bayer_cfa(pattern)), Frame(rgb, None, 64, 1023)
    for frame in (
        Frame.from_bayer(mosaic, pattern, 64, 1023),
        Frame.from_mipi(packed(mosaic), 1056, 768, 10, pattern, 64),
    ):
        np.testing.assert_allclose(
            *(make_thumbnail(f, (4, 4), every_pixel=True).pixels for f in (frame, expected)), rtol=0.04
        )
    assert np.abs(apply_von_kries(frame, LIGHT) - apply_von_kries(expected, LIGHT).astype(int)).mean() < 0.001 * 65535


@pytest.mark.parametrize("shift", [0, 1])
def test_blocks_keep_detail_finer_than_themselves(shift):
    stripes = np.tile(np.array([1000, 3000], np.uint16), (32, 16))
    rgb = demosaic(stripes, np.roll(bayer_cfa("RGGB_2X2"), shift, (0, 1)))
    np.testing.assert_allclose(rgb[4:-4, 4:-4], np.dstack([stripes] * 3)[4:-4, 4:-4], atol=1)


def test_big_endian_words(tmp_path):
    (tmp_path / "a.raw").write_bytes(bytes.fromhex("0102 0003 0200 03FF"))
    layout = {"size": (2, 2), "bits": 10, "pattern": "RGGB", "black_level": 0}
    assert read_frame(tmp_path / "a.raw", byte_order="Big", **layout).pixels.tolist() == [[258, 3], [512, 1023]]
    for options in ({"byte_order": "network"}, {"byte_order": "big", "packed": True}):
        with pytest.raises(CCError, match="byte_order"):
            read_frame(tmp_path / "a.raw", **layout, **options)


@pytest.mark.parametrize(
    ("curve", "values", "dtype"),
    [
        ([(2, 0), (4, 2), (6, 22)], [[0, 1], [12, 22]], np.uint16),
        ([0, 1, 4, 9, 16, 25, 36], [[1, 9], [25, 36]], np.uint16),
        ([(0, 0), (10, 1)], [[0.1, 0.3], [0.5, 0.9]], np.float32),
    ],
)
def test_curves_by_hand(curve, values, dtype):
    frame = Frame.from_bayer(np.array([[1, 3], [5, 9]], np.uint8), "RGGB", 0, curve=curve)
    assert (frame.pixels.dtype, frame.white_level) == (dtype, np.max(curve, axis=0).flat[-1])
    np.testing.assert_allclose(frame.pixels[:, :], values)


def test_companded_frames_give_their_linear_frames_results(tmp_path):
    linear = 178 + mosaic_of(scene(), "RGGB") * 60000
    linear[:8, :8] = 2**20 - 1
    stored = np.rint(np.interp(linear, *KNEES.T[::-1])).astype(np.uint16)
    stored.tofile(tmp_path / "a.raw")
    np.save(tmp_path / "a.npy", stored)
    expected = Frame.from_bayer(linear, "RGGB", 168, 2**20 - 1)
    for frame in (
        Frame.from_bayer(stored, "RGGB", 168, curve=KNEES),
        Frame.from_mipi(packed(stored, 12), 128, 96, 12, "RGGB", 168, curve=KNEES),
        read_frame(tmp_path / "a.raw", bits=12, black_level=168, curve=KNEES, **LAYOUT),
        read_frame(tmp_path / "a.npy", pattern="RGGB", black_level=168, curve=KNEES),
    ):
        np.testing.assert_allclose(*(make_thumbnail(f, (8, 8)).pixels for f in (frame, expected)), rtol=0.003)
        np.testing.assert_allclose(apply_von_kries(frame, LIGHT), apply_von_kries(expected, LIGHT), atol=1e-4)
        assert np.abs(render(frame, LIGHT).astype(int) - render(expected, LIGHT)).max() <= 3


@pytest.mark.parametrize(
    "curve", [[], [5], [3, 2, 1], [(0, 0), (0, 1)], [(0, 0), (1e9, 1)], [0, np.nan], "a.csv", KNEES.T]
)
def test_bad_curves_are_refused(curve):
    with pytest.raises(CCError, match="A curve is"):
        Frame.from_bayer(np.ones((2, 2), np.uint16), "RGGB", 0, curve=curve)


def test_curves_from_tables(tmp_path):
    path = tmp_path / "knees.csv"
    for text in ("0,0\n8,64\n", "in\tout\n0\t0\n8\t64\n", "Linear;Code;Note\n0;0;black\n64;8;white\n"):
        path.write_text(text)
        assert read_curve(path).tolist() == [[0, 0], [8, 64]]
    for text, message in (("code,linear\n0,n/a\n4,8\n8,64\n", "only numbers"), ("code\n0\n8\n", "headed linear")):
        path.write_text(text)
        with pytest.raises(CCError, match=message):
            read_curve(path)
