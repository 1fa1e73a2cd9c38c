"""Every fast path against plain arithmetic on whole frames, over several strips."""

import tracemalloc
from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest

from cc_sdk import Estimate, Frame, LightMap, apply_von_kries, render
from cc_sdk.correction import developing
from cc_sdk.correction.photographs.gains import Correction
from cc_sdk.frames import lookup, make_thumbnail, resolve
from cc_sdk.frames.patterns import BAYER_PATTERNS, bayer_cfa
from cc_sdk.pictures.color_space import SRGB, from_code_points
from cc_sdk.pictures.orientation import upright
from tests.correction import reference
from tests.correction.linear import render_linear
from tests.frames.scenes import LIGHT, X_TRANS, codes, demosaic, lens, mosaic_of, packed, scene

SHAPE = (139, 2052)
BLOWN = np.s_[60:100, 900:1100]
RAW = codes(2 * scene(*SHAPE) * np.random.default_rng(0).normal(1, 0.1, (*SHAPE, 3)))
RAW[BLOWN] = 1023
CELLS = np.random.default_rng(1).uniform(0.6, 1.4, (20, 30, 3))
LIGHTS = {"one light": LIGHT[None, None], "a map": LIGHT * CELLS}
SHADINGS = {"no shading": None, "shading": lens(13, 17) / lens(13, 17).min(axis=(0, 1))}
P3 = from_code_points(12, 13)


def light_of(cells):
    return cells[0, 0] if cells.size == 3 else LightMap(cells, Estimate(LIGHT, "given"))


def assert_within_a_code(found, expected):
    """`expected` is from 0 to 1. Floats are held to a 16-bit code."""
    top = 65535 if found.dtype.kind == "f" else np.iinfo(found.dtype).max
    found = found * float(top) if found.dtype.kind == "f" else found
    assert np.abs(found - np.rint(expected * top)).max() <= 1


@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.parametrize("lights", LIGHTS)
@pytest.mark.parametrize(
    ("dtype", "black"), [(np.uint16, 64), (np.uint16, (63.5, 64, 66)), (np.float32, 64), (">u2", 0)]
)
def test_linear_rgb(dtype, black, lights, shading):
    found = apply_von_kries(RAW.astype(dtype), light_of(LIGHTS[lights]), black, 1023, shading=SHADINGS[shading])
    assert_within_a_code(found, reference.balanced(RAW, black, 1023, LIGHTS[lights], SHADINGS[shading]))
    assert found[BLOWN].min() == found.max()


@pytest.mark.parametrize("shading", SHADINGS)
@pytest.mark.parametrize("lights", LIGHTS)
@pytest.mark.parametrize("bits", [10, 12, 14])
def test_each_pixel_of_a_packed_mosaic_keeps_its_own_colour(bits, lights, shading):
    shift, rows = bits - 10, SHAPE[0]
    raw = (RAW << shift) + np.random.default_rng(0).integers(0, 1 << shift, RAW.shape, np.uint16)
    buffer = packed(mosaic_of(raw, "GRBG"), bits, padding=3)
    frame = Frame.from_mipi(buffer, SHAPE[1], rows, bits, "GRBG", 64 << shift, shading=SHADINGS[shading])
    found = mosaic_of(apply_von_kries(frame, light_of(LIGHTS[lights])), "GRBG")
    expected = reference.balanced(raw, 64 << shift, 2**bits - 1, LIGHTS[lights], SHADINGS[shading])
    assert_within_a_code(found[1:-1, 1:-1], mosaic_of(expected, "GRBG")[1:-1, 1:-1])


@pytest.mark.parametrize("pattern", BAYER_PATTERNS)
@pytest.mark.parametrize("strip_height", [1, 2, 3, 8, 13])
def test_bayer_strips_have_no_seams(pattern, strip_height):
    mosaic = np.random.default_rng(0).integers(0, 65536, (27, 14), np.uint16)
    whole = cv2.cvtColor(mosaic, getattr(cv2, f"COLOR_Bayer{pattern}2RGB_EA"))
    np.testing.assert_array_equal(demosaic(mosaic, bayer_cfa(pattern), strip_height), whole)


@pytest.mark.parametrize("height", [7, 24, 47])
@pytest.mark.parametrize("strip_height", [1, 5, 16])
@pytest.mark.parametrize(
    ("cfa", "tent"),
    [(bayer_cfa("RGGB"), [1, 2, 1]), (bayer_cfa("GBRG_2X2"), [1, 2, 3, 4, 3, 2, 1]), (X_TRANS, [1, 8, 16, 8, 1])],
)
def test_other_strips_have_no_seams(cfa, tent, strip_height, height):
    mosaic = np.random.default_rng(0).random((height, 19))
    known = np.tile(cfa, (24, 10))[:height, :19, None] == np.arange(3)

    def blurred(planes):
        padded = np.pad(planes, [(len(tent) // 2,) * 2] * 2 + [(0, 0)], "reflect")
        return np.lib.stride_tricks.sliding_window_view(padded, (len(tent),) * 2, (0, 1)) @ tent @ tent

    means = blurred(mosaic[..., None] * known) / blurred(known * 1.0)
    expected = np.where(known, mosaic[..., None], means)
    if len(cfa) == 4:
        expected = (means + (mosaic - means[known].reshape(mosaic.shape))[..., None]).clip(0, mosaic.max())
    np.testing.assert_allclose(demosaic(mosaic, cfa, strip_height), expected, atol=1e-12)


def noisy_photograph(channels=3):
    """Its rows have no highlights, then a few, then nothing else."""
    picture = np.random.default_rng(0).integers(0, 256, (*SHAPE, channels), np.uint8)
    picture[:100] = picture[:100] * 0.9
    picture[70:80, 300:500] |= 0xF0
    picture[120:] |= 0xE0
    picture[BLOWN] = 255
    return picture


@pytest.mark.parametrize(
    "gains",
    [(0.6, 1.05, 2.3), (0.7, 0.75, 6), (1.3, 0.9, 0.05), CELLS, CELLS**3],
    ids=["one darkened", "two darkened", "extreme", "a map", "a wide map"],
)
@pytest.mark.parametrize(
    ("dtype", "top", "space"),
    [(np.uint8, 255, SRGB), (np.uint8, 255, P3), (np.uint16, 65535, SRGB), (np.float32, 1, SRGB)],
)
def test_photographs(dtype, top, space, gains):
    picture, gains = noisy_photograph() / 255, np.array(gains)
    frame = Frame(
        np.rint(picture * top).astype(dtype) if top > 1 else picture.astype(dtype),
        None,
        0,
        top,
        "srgb",
        color_space=space,
    )
    mixing = np.array([[17, -2, 1], [0, 15, 1], [1, 2, 13]]) / 16
    Correction(gains, mixing).apply(frame, found := np.empty_like(frame.pixels))
    cells = gains if gains.ndim == 3 else gains[None, None]
    expected, top = reference.photograph(picture, cells, mixing, space.to_srgb), top if top > 1 else 65535
    # Codes are rounded before the mixing and after it, and 16-bit ones come from a table.
    np.testing.assert_allclose(found / frame.white_level, expected, atol=(2 if top == 255 else 3) / top)


@pytest.mark.parametrize("lights", LIGHTS)
@pytest.mark.parametrize("space", [SRGB, P3])
def test_a_photograph_gives_the_same_in_any_layout(space, lights):
    rgba, light = noisy_photograph(4), light_of(LIGHTS[lights] / LIGHT * (1.2, 1, 0.7))

    def corrected(pixels, out=None, **options):
        return apply_von_kries(Frame(pixels, color_space=space, **options), light, out=out)

    rgba[..., 3] |= 1
    rgb = rgba[..., :3].copy()
    expected = corrected(rgb)
    np.testing.assert_array_equal(corrected(rgba), np.dstack([expected, rgba[..., 3]]))
    np.testing.assert_allclose(corrected(rgb[..., ::-1], channel_order="bgr")[..., ::-1], expected, atol=1)
    by_channel, turned = rgb.transpose(2, 0, 1).copy().transpose(1, 2, 0), np.rot90(np.rot90(rgb).copy(), -1)
    for view in (rgba[..., :3], by_channel, turned, np.asfortranarray(rgb), rgb[::-1, ::-1].copy()[::-1, ::-1]):
        np.testing.assert_array_equal(corrected(view), expected)
        np.testing.assert_array_equal(corrected(view, view), expected)
    np.testing.assert_array_equal(corrected(rgb, rgb[::-1]), expected)


def with_odd_rows(pixels):
    """As a view of a byte buffer with one byte of padding to a row."""
    stride = pixels[0].nbytes + 1
    view = np.ndarray(pixels.shape, pixels.dtype, bytearray(stride * len(pixels)), 0, (stride, *pixels.strides[1:]))
    view[...] = pixels
    return view


LAYOUTS = {
    "columns first": np.asfortranarray,
    "bottom up": lambda pixels: pixels[::-1].copy()[::-1],
    "last axis reversed": lambda pixels: pixels[..., ::-1].copy()[..., ::-1],
    "every other pixel": lambda pixels: pixels.repeat(2, 0).repeat(2, 1)[::2, ::2],
    "rows an odd number of bytes apart": with_odd_rows,
    "reversed, in such rows": lambda pixels: with_odd_rows(pixels[..., ::-1].copy())[..., ::-1],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
@pytest.mark.parametrize(("pattern", "encoding"), [(None, "linear"), (None, "srgb"), ("GBRG", "linear")])
def test_read_only_pixels_give_the_same_in_any_layout(pattern, encoding, dtype, layout):
    pixels = (mosaic_of(RAW[:45, :67], pattern) if pattern else RAW[:45, :67]).astype(dtype)
    view = LAYOUTS[layout](pixels)
    view.flags.writeable = False
    plain, other = (Frame(each, pattern and bayer_cfa(pattern), 64, 1023, encoding) for each in (pixels, view))
    np.testing.assert_array_equal(make_thumbnail(other, (8, 8)).pixels, make_thumbnail(plain, (8, 8)).pixels)
    expected = apply_von_kries(plain, LIGHT)
    found = apply_von_kries(other, LIGHT, out=LAYOUTS[layout](np.zeros_like(expected)))
    assert_within_a_code(found, expected / plain.dtype_white)


def test_older_opencv_gives_the_same(monkeypatch):
    frames = noisy_photograph(), Frame.from_bayer(mosaic_of(RAW, "RGGB"), "RGGB", 64, 1023)
    expected = [render(frame, LIGHT) for frame in frames]
    monkeypatch.setattr(lookup, "_HAS_WORD_TABLES", False)
    np.testing.assert_array_equal([render(frame, LIGHT) for frame in frames], expected)


@pytest.mark.parametrize("exposure", [0.1, 1])
@pytest.mark.parametrize("orientation", [1, 3, 6])
@pytest.mark.parametrize("pattern", [None, "BGGR", "RGGB_2X2"])
def test_a_rendering_is_its_steps_on_the_whole_frame(pattern, orientation, exposure, monkeypatch):
    monkeypatch.setattr(developing, "_STRIPS_PER_MEDIAN", 1)
    cfa, raw = pattern and bayer_cfa(pattern), ((RAW - 64.0) * exposure + 64).astype(np.uint16)
    frame = Frame(mosaic_of(raw, cfa) if pattern else raw, cfa, 64, 1023, orientation=orientation)
    balanced = upright(apply_von_kries(frame, LIGHT), orientation)
    linear = balanced / balanced.max() @ np.transpose([[1.55, -0.45, -0.10], [-0.18, 1.45, -0.27], [0.02, -0.42, 1.40]])
    metered = linear[::9, ::9]
    luminance, highlights = metered @ reference.LUMINANCE, np.percentile(metered.max(axis=-1), 99)
    gain = np.clip(np.clip(0.18 / np.median(luminance[luminance > 0]), 0.8 / highlights, 1.6 / highlights), 1, 8)
    linear = linear.clip(0, 1) * gain
    toned = reference.encoded(linear / np.cbrt(1 + linear**3 * (1 - gain**-3)))
    expected = np.rint(255 * (0.75 * toned + 0.25 * toned**2 * (3 - 2 * toned))).astype(np.uint8)
    if pattern:
        luma, *chroma = cv2.split(cv2.cvtColor(expected, cv2.COLOR_RGB2YCrCb))
        expected = cv2.cvtColor(cv2.merge([luma, *(cv2.medianBlur(each, 5) for each in chroma)]), cv2.COLOR_YCrCb2RGB)
    differences = np.abs(render(frame, LIGHT) - expected.astype(int))
    # One step of chroma is up to two codes of blue, and can meet one of luma.
    assert differences.max() <= (3 if pattern else 1)
    assert differences.mean() < 0.03


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("draw", [render, render_linear])
def test_pictures_are_turned_upright(draw, orientation):
    estimate = Estimate(LIGHT, "given")
    frame = Frame(noisy_photograph(4), channel_order="bgr")
    expected = draw(Frame(frame.pixels[..., [2, 1, 0, 3]]), estimate)
    np.testing.assert_array_equal(
        draw(replace(frame, orientation=orientation), estimate), upright(expected, orientation)
    )


@pytest.mark.parametrize("kind", ["RGB", "packed", "quad", "photograph"])
@pytest.mark.parametrize("draw", [apply_von_kries, render, render_linear])
def test_working_memory_does_not_grow_with_the_height(draw, kind, monkeypatch):
    monkeypatch.setattr(cv2, "getNumThreads", lambda: 1)
    extra = []
    for count in (4, 4, 12):
        raw = np.tile(RAW[:136], (count, 1, 1))
        frame = {
            "RGB": lambda raw: Frame(raw, None, 64, 1023, shading=lens(13, 17)),
            "packed": lambda raw: Frame.from_mipi(packed(mosaic_of(raw, "RGGB")), SHAPE[1], len(raw), 10, "RGGB", 64),
            "quad": lambda raw: Frame.from_bayer(mosaic_of(raw, bayer_cfa("RGGB_2X2")), "RGGB_2X2", 64, 1023),
            "photograph": lambda raw: Frame((raw >> 2).astype(np.uint8)),
        }[kind](raw)
        frame = resolve(frame)
        frame.check()
        tracemalloc.start()
        size = draw(frame, Estimate(LIGHT, "given")).nbytes
        extra.append(tracemalloc.get_traced_memory()[1] - size)
        tracemalloc.stop()
    # A copy of the rows that were added would take a byte for each pixel, or more.
    assert extra[2] - extra[1] < 0.5 * 8 * 136 * SHAPE[1]


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (3, 3), (2, 65)])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_smallest_frames(orientation, shape):
    pixels = np.random.default_rng(0).integers(200, 256, (*shape, 3), np.uint8)
    for encoding, order in product(("srgb", "linear"), ("rgb", "bgr")):
        frame = Frame(pixels, None, 0, 255, encoding, order)
        expected = upright(render(frame, LIGHT), orientation)
        np.testing.assert_array_equal(render(replace(frame, orientation=orientation), LIGHT), expected)
