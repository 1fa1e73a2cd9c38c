"""Lens shading, curves, blocks, statistics and the checks in C, against the Python package."""

from contextlib import nullcontext

import numpy as np
import pytest

from cc_sdk import CCError, Frame, SensorMode, apply_von_kries, make_thumbnail
from cc_sdk.frames.mipi import pack_mipi
from cc_sdk.frames.patterns import BAYER_PATTERNS, bayer_cfa
from tests.frames.scenes import LIGHT, codes, lens, mosaic_of, scene
from tests.frames.test_checks import odd_but_right
from tests.targets.library import ARGUMENT, CURVE, FALLBACKS, LEVELS, SHADING, options_of, shaded_camera

CAMERA_TO_SRGB = [[1.7, -0.5, -0.2], [-0.3, 1.6, -0.3], [0.1, -0.7, 1.6]]


def random_frame(c, seed):
    """A Frame, its bytes and their options. The seed's remainders go through every mix of the choices."""
    rng = np.random.default_rng(seed)
    bits, storage = [(10, "packed"), (14, "packed"), (12, "big"), (16, "little"), (8, "little")][seed % 5]
    side = rng.integers(storage == "packed", 5) if seed % 4 else int(storage == "packed")
    height, width = rng.integers(8, 500 if seed % 7 else 30), 4 * rng.integers(2, 200 if seed % 7 else 10)
    top, layout = 2**bits - 1, f"--bits {bits} " + ("--packed" if storage == "packed" else f"--byte-order {storage}")
    black, white, stated = 2 ** (bits - 4) + rng.integers(0, 4, 4 if side else 3), top, {}
    linear = np.clip(scene(height, width, seed) * rng.uniform(1, 3), 0, 1)
    if seed % 3 == 1:
        knees = np.array([(0, 0), (top // 2, top // 2), (top, rng.choice([3 * top, 2**20 + 0.5]))])
        white, stated["curve"] = knees[-1, 1], knees
        layout += " " + c.saved("curve", knees)
    values = black[0] + linear * (white - black[0])
    pixels = np.rint(np.interp(values, knees[:, 1], knees[:, 0]) if stated else values).astype(
        "u1" if bits == 8 else "u2"
    )
    cfa = bayer_cfa(f"{BAYER_PATTERNS[rng.integers(4)]}_{side}X{side}") if side else None
    pixels = mosaic_of(pixels, cfa) if side else pixels
    if seed % 6:
        stated["shading"] = rng.uniform(0.8, 3, (*rng.choice([1, 2, 13, 17, 65], 2), rng.integers(3, 5)))
        layout += " " + c.saved("shading", stated["shading"].astype(rng.choice(["f4", "f8"])))
    data = pack_mipi(pixels, bits) if storage == "packed" else pixels.byteswap() if storage == "big" else pixels
    return Frame(pixels, cfa, black, white, "linear", check_pixels=False, **stated), data.tobytes(), layout


def assert_same_correction(c, frame, data, layout, action="von_kries"):
    shape = frame.pixels.shape
    status, out = c.convert(action, data, (shape[0], np.prod(shape[1:])), f"{options_of(frame)} {layout}")
    expected = apply_von_kries(frame, LIGHT) * (65535 / frame.dtype_white)
    if frame.cfa is not None:
        # Python demosaics, which keeps each pixel's own colour but on the border.
        expected, out = mosaic_of(expected, frame.cfa)[1:-1, 1:-1], out.reshape(shape)[1:-1, 1:-1]
    assert status == 0
    np.testing.assert_allclose(out.ravel(), expected.ravel(), atol=1.01 * max(65535 / max(frame.dtype_white, 255), 1))


@pytest.mark.parametrize("seed", range(42))
def test_any_mix_of_format_blocks_curve_and_map(c, seed):
    frame, data, layout = random_frame(c, seed)
    c.assert_same_thumbnail(frame, (48, 48), data, layout)
    assert_same_correction(c, frame, data, layout, "in_place" if "big" in layout else "von_kries")


def test_raw14_is_in_the_order_of_the_v4l2_documentation(c):
    # Low bits 1, 2, 3 and 4: the fifth byte has pixel 0's and two of pixel 1's, and so on.
    row = bytes([0x10, 0x20, 0x30, 0x40, 0b10_000001, 0b0011_0000, 0b000100_00])
    _, out = c.convert("thumbnail", row * 2, (1, 2), "--packed --pattern RGGB --black-level 0 --size 4x2 --bits 14")
    np.testing.assert_allclose(out[[0, 2, 3, 5]] * 16383, [0x401, 0x802, 0xC03, 0x1004], atol=0.01)


@pytest.mark.parametrize("flip", ["", "h", "v", "hv"])
@pytest.mark.parametrize("crop", [None, (600, 100, 1920, 1080)])
def test_a_cameras_tables_follow_the_light_the_crop_and_the_flips(c, flip, crop):
    mode = SensorMode(crop, (3280, 2464), "h" in flip, "v" in flip)
    mosaic = mosaic_of(codes(scene(240, 320) * [1 + 0.3 * len(flip), 1, 1 - 0.2 * len(flip)]), "BGGR")
    frame = Frame.from_bayer(mosaic, "BGGR", 64, 1023, shaded_camera(), sensor_mode=mode)
    layout = "--bits 10 --sensor-size 3280x2464" + f" --flip {flip}" * bool(flip)
    layout += " --sensor-crop 600,100,1920,1080" * bool(crop)
    c.assert_same_thumbnail(frame, layout=layout)
    assert_same_correction(c, frame, mosaic, layout)


def test_blown_highlights_stay_neutral_in_the_corners(c):
    gains = np.array([[[3.2, 2.4, 2.4, 0.9], [1, 1, 1, 1]], [[1, 1, 1, 1], [2, 0.8, 0.8, 3]]])
    options = f"--size 64x48 --bits 10 --pattern RGGB --black-level 64 {c.saved('shading', gains)}"
    status, out = c.convert("von_kries", np.full((48, 64), 1023, "<u2"), (48, 64), options)
    assert (status, set(out.tolist())) == (0, {round(0.8 * 65535)})


@pytest.mark.parametrize(
    ("option", "array", "status"),
    [
        ("shading", np.ones((3, 3, 2)), SHADING),
        ("shading", np.full((3, 3, 4), 1024), SHADING),
        ("shading", np.full((3, 3, 3), np.nan), SHADING),
        ("shading", np.zeros((3, 3, 3)), SHADING),
        ("shading", np.ones(12), SHADING),
        ("curve", [0, 2000, 1500], CURVE),
        ("curve", [0, np.inf], CURVE),
        ("curve", [2000], CURVE),
        ("curve", [0, 0.5, 1], LEVELS),
    ],
)
def test_impossible_maps_and_curves_are_refused_and_nothing_is_written(c, option, array, status):
    options = f"--size 16x16 --bits 10 --pattern RGGB --black-level 64 --white-level 1023 {c.saved(option, array)}"
    for action in ("thumbnail", "von_kries"):
        found, out = c.convert(action, np.full((16, 16), 500, "<u2"), (16, 16), options)
        assert (found, set(out.tobytes())) == (status, {0x7F})


def statistics_in_c(c, sums, counts, white, gains=None, matrix=None, shading=None):
    parts = [counts.shape, white, [0] * 3 if gains is None else gains, [0] * 9 if matrix is None else matrix]
    parts += [(0, 0, 0), sums, counts] if shading is None else [shading.shape, sums, counts, shading]
    status, *tensor = c.table("statistics", map(np.ravel, parts))[0]
    return int(status), tensor


@pytest.mark.parametrize("seed", range(24))
def test_statistics(c, seed):
    rng = np.random.default_rng(seed)
    zones = [(12, 16), (32, 32), (75, 100)][seed % 3]
    gains, matrix = (rng.uniform(1, 3, 3) if seed % 2 else None), (CAMERA_TO_SRGB if seed % 4 == 1 else None)
    means = 959 * np.minimum(scene(*zones, seed) * rng.choice([0.001, 1, 3]), 1) * (1 if gains is None else gains)
    means = means.clip(0, 959) if seed > 12 else means
    means = means if matrix is None else means @ np.transpose(matrix)
    means = means if seed % 8 < 4 else means.clip(0, 959)
    counts = rng.integers(0, 20, zones) * 100
    sums = means * counts[..., None]
    sums[0, 0] = np.nan
    shading = [None, rng.uniform(1, 3, (*zones, 3)), rng.uniform(1, 3, (13, 17, 4))][rng.integers(3)]
    expected = make_thumbnail(Frame.from_statistics(sums, counts, 959, gains, matrix, shading=shading), (48, 48))
    status, tensor = statistics_in_c(c, sums, counts, 959, gains, matrix, shading)
    assert FALLBACKS[status] == expected.fallback
    np.testing.assert_allclose(tensor, expected.pixels.ravel() * (status == 0), atol=1e-5)


def test_impossible_statistics_are_refused(c):
    sums, counts = np.ones((2, 2, 3)), np.ones((2, 2))
    assert statistics_in_c(c, sums, counts, 0)[0] == LEVELS
    assert statistics_in_c(c, sums, counts, 959, gains=[2, 0, 1])[0] == ARGUMENT
    assert statistics_in_c(c, sums, counts, 959, matrix=np.ones(9))[0] == ARGUMENT
    assert statistics_in_c(c, sums, 0 * counts, 959)[0] == 1


CAUSES = {
    -5: "above the white",
    -8: "greens are not",
    -9: "quad Bayer",
    -10: "in columns",
    -11: "seem to be swapped",
    -12: "left in",
    -13: "too high",
}


def check_in_both(c, pixels, pattern, black, white):
    cfa = None if pattern is None else bayer_cfa(pattern)
    frame = Frame(np.ascontiguousarray(pixels), cfa, black, white, "linear", is_black_assumed=True)
    status, _ = c.convert("check", frame.pixels, (1, 1), f"{options_of(frame)} --bits 16")
    if status == 0:
        make_thumbnail(frame, (8, 8))
    else:
        named = f".*likely {c.likely_pattern}[,.]" if status in (-8, -9) else ""
        with pytest.raises(CCError, match=CAUSES[status] + named):
            make_thumbnail(frame, (8, 8))
    return status


def test_the_checks_agree_on_frames_with_random_faults(c):
    found = set()
    for seed in range(120):
        rng = np.random.default_rng(seed)
        true, other = (f"{rng.choice(BAYER_PATTERNS)}_{side}X{side}" for side in rng.choice([1, 1, 1, 2, 3, 4], 2))
        linear = scene(*rng.integers(20, 500, 2), seed) * rng.uniform(0.6, 1.3, 3) * rng.choice([0.03, 0.3, 1, 2])
        rgb = codes(linear + rng.normal(0, 0.002, linear.shape), 200, 4095)
        mosaic = mosaic_of(rgb, bayer_cfa(true))
        cases = [
            (mosaic, true, 200, 4095),
            (mosaic, other, 200, 4095),
            (mosaic, other, 200, 4095),
            (np.resize(mosaic, np.add(mosaic.shape, (-3, 1))), true, 200, 4095),
            (rgb.byteswap(), None, 200, 65535),
            (mosaic << 4, true, 200, 4095),
            (rgb, None, 0, rng.choice([900, 4095])),
            (mosaic, true, rng.integers(200, 500), 4095),
        ]
        found.add(check_in_both(c, *cases[seed % len(cases)]))
    assert found == {0, *CAUSES}


@pytest.mark.parametrize("widening", [1, 257])
@pytest.mark.parametrize(("floor", "status"), [(1, 0), (2, 0), (16, -12)])
def test_a_floor_of_a_code_or_two_is_no_pedestal(c, widening, floor, status):
    pixels = widening * codes(scene(), floor, floor + 100)
    assert check_in_both(c, pixels, None, 0, 255 * widening) == status


def test_the_checks_pass_odd_scenes(c):
    assert {check_in_both(c, mosaic_of(rgb, "GRBG"), "GRBG", 64, 1023) for _, rgb in odd_but_right()} == {0}


@pytest.mark.parametrize(
    ("option", "array", "status", "advice"),
    [
        ("curve", [(0, 0), (512, 512), (16383, 1023)], CURVE, "code, linear value"),
        ("curve", 1023 * np.linspace(0, 1, 1024) ** 0.5, CURVE, "code, linear value"),
        ("curve", [(0, 0), (512, 512), (900, 1023), (16383, 1023)], 0, None),
        ("curve", [(0, 0), (1023, 1023)], 0, None),
        ("shading", 1 / lens(13, 17), SHADING, "reciprocal"),
        ("shading", lens(13, 17) / lens(13, 17).max(), 0, None),
        ("shading", np.full((1, 1, 4), 0.5), 0, None),
    ],
)
def test_a_curve_or_a_map_that_is_the_wrong_way_round_is_refused(c, option, array, status, advice):
    mosaic = mosaic_of(codes(scene() / 2), "RGGB")
    frame = Frame.from_bayer(mosaic, "RGGB", 64, 1023, **{option: array})
    options = f"{options_of(frame)} --bits 16 {c.saved(option, np.array(array, float))}"
    assert c.convert("check", mosaic, (1, 1), options)[0] == status
    with pytest.raises(CCError, match=advice) if advice else nullcontext():
        make_thumbnail(frame, (8, 8))
    make_thumbnail(frame, (8, 8), check_pixels=False)
