import json

import numpy as np
import pytest

from cc_sdk import CCError, Estimator, Frame, Tracker, apply_von_kries, make_thumbnail, read_frame
from cc_sdk.frames.patterns import bayer_cfa
from tests.frames.scenes import LIGHT, codes, mosaic_of, packed, scene

SCENE = scene(192, 256)


def check(frame):
    return make_thumbnail(frame, (48, 48))


def bayer(rgb, true, stated=None, black=64, white=1023):
    return Frame.from_bayer(mosaic_of(rgb, bayer_cfa(true)), stated or true, black, white)


def noisy(linear, deviation, seed=0):
    return np.rint(codes(linear) + np.random.default_rng(seed).normal(0, deviation, linear.shape)).astype(np.uint16)


@pytest.mark.parametrize("light", [LIGHT, (0.6, 1, 0.6), (1.1, 1, 0.25)], ids=["daylight", "red equals blue", "candle"])
@pytest.mark.parametrize(
    ("true", "stated"), [("GRBG", "RGGB"), ("GBRG", "BGGR"), ("RGGB", "GBRG"), ("BGGR_2X2", "GRBG_2X2")]
)
def test_a_wrong_phase_is_refused_with_the_patterns_that_fit(light, true, stated):
    with pytest.raises(CCError, match=f"likely.*{true}.*check_pixels=False"):
        check(bayer(noisy(scene(480, 640) / LIGHT * light, 2), true, stated))


@pytest.mark.parametrize(
    ("true", "stated"),
    [("RGGB_2X2", "RGGB"), ("GRBG_3X3", "GRBG"), ("BGGR_4X4", "BGGR"), ("GBRG", "GBRG_2X2"), ("RGGB_4X4", "RGGB_2X2")],
)
@pytest.mark.parametrize("size", [(192, 256), (720, 1100)])
def test_blocks_of_another_size_are_refused_with_the_right_pattern(true, stated, size):
    with pytest.raises(CCError, match=f"quad Bayer.*likely {true}\\."):
        check(bayer(noisy(scene(*size), 2), true, stated))


def test_packed_and_companded_mosaics_are_checked_too():
    rows = packed(mosaic_of(codes(SCENE), bayer_cfa("RGGB_2X2")))
    with pytest.raises(CCError, match="RGGB_2X2"):
        check(Frame.from_mipi(rows, 256, 192, 10, "RGGB", 128, curve=[(0, 0), (1023, 2046)]))


@pytest.mark.parametrize("width", [639, 641])
def test_a_width_that_is_off_by_one_is_refused(width):
    mosaic = np.resize(mosaic_of(codes(scene(480, 640) * [1, 1, 0.7]), "RGGB"), (478, width))
    with pytest.raises(CCError, match="width"):
        check(Frame.from_bayer(mosaic, "RGGB", 64, 1023))


@pytest.mark.parametrize(("black", "white"), [(64, 1023), (600, 16383), (4096, 65535)])
def test_swapped_bytes_are_refused_and_their_dtype_settles_it(black, white):
    rgb = codes(scene(480, 640), black, white)
    for pixels, cfa in ((rgb, None), (mosaic_of(rgb, "RGGB"), bayer_cfa("RGGB"))):
        with pytest.raises(CCError, match='byte_order="big"'):
            check(Frame(pixels.byteswap(), cfa, black, 65535))
        assert check(Frame(pixels.byteswap().view(">u2"), cfa, black, white)).fallback is None


@pytest.mark.parametrize("pedestal", [50, 168, 240, 600, 800, 2056, 3200, 8192])
@pytest.mark.parametrize("headroom", [0.3, 1, 10])
@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_any_pedestal_is_refused_under_a_dim_or_a_bright_scene(pedestal, headroom, dtype):
    with pytest.raises(CCError, match="left in"):
        check(Frame(np.rint(pedestal * (1 + headroom * SCENE)).astype(dtype), encoding="linear"))


@pytest.mark.parametrize(("true", "stated"), [(0, 64), (64, 256)])
def test_a_black_level_that_is_too_high_is_refused(true, stated):
    with pytest.raises(CCError, match="too high"):
        check(bayer(codes(SCENE, true), "RGGB", black=stated))


def test_black_in_the_first_channel_alone_is_refused_since_c_reads_it_otherwise():
    with pytest.raises(CCError, match="one number for all, 64"):
        check(Frame(codes(SCENE), None, (64, 0, 0), 1023))


def odd_but_right():
    rng, (y, x) = np.random.default_rng(0), np.indices((192, 256))
    lamps = np.zeros_like(SCENE)
    lamps[24:28, 24:28] = lamps[72:74, 120:122] = 1
    yield "card", noisy(np.full_like(SCENE, 0.5) * LIGHT, 1)
    yield "neutral card", codes(np.full_like(SCENE, 0.5))
    yield "fog", noisy(0.2 * SCENE + 0.5 * LIGHT, 2)
    yield "dark", noisy(SCENE / 60, 8)
    yield "lens cap", noisy(0 * SCENE, 10)
    yield "lamps at night", noisy(lamps, 1)
    yield "random", rng.integers(0, 1024, SCENE.shape, np.uint16)
    yield "grey ramp", codes(np.repeat((x - y + 192)[..., None] / 450, 3, axis=2))
    yield "chequerboard", codes((0.05 + 0.6 * ((x // 16 + y // 16) % 2))[..., None] * LIGHT)
    yield "a fence", codes((0.2 + 0.3 * ((x + x // 64) % 2))[..., None] * [0.4, 1, 1])
    yield "painted over", noisy(SCENE, 1) * (x < 100)[..., None]
    for color in ((1, 0.1, 1), (1, 0.05, 0.02), (0.02, 0.1, 1), (1, 1, 0.1), (0.1, 1, 0.1)):
        yield f"only {color}", noisy(SCENE[..., 1:2] * color, 2)


@pytest.mark.parametrize("rgb", [pytest.param(rgb, id=name) for name, rgb in odd_but_right()])
def test_odd_scenes_are_not_refused(rgb):
    for frame in (Frame(rgb, None, 64, 1023), bayer(rgb, "RGGB"), bayer(rgb, "GBRG"), bayer(rgb, "GRBG_2X2")):
        assert np.isfinite(check(frame).pixels).all()


@pytest.mark.parametrize("veil", [0.3 * LIGHT, np.full(3, 0.3)], ids=["lit like the scene", "white"])
@pytest.mark.parametrize("scale", [1, 65535])
def test_fog_is_no_pedestal(veil, scale):
    image = ((0.6 * SCENE + veil) * scale).astype(np.uint16 if scale > 1 else float)
    assert check(Frame(image, encoding="linear")).fallback is None


@pytest.mark.parametrize("shift", [0, 4, 6, 8])
def test_values_at_the_top_of_the_word_are_not_swapped(shift):
    white = 2 ** (16 - shift) - 1
    assert check(bayer(codes(SCENE, 0, white) << shift, "RGGB", black=0, white=65535)).fallback is None


@pytest.mark.parametrize("others", [1, 9, 200])
def test_flat_surfaces_that_share_their_brightest_channel_are_not_clipped(others):
    image = 0.8 * SCENE
    image[64:128, 96:160] = 0.7 * LIGHT
    image[0, :others] = 0.1, 0.7, 0.6
    assert check(Frame(image, encoding="linear")).pixels[24, 24].all()


def test_the_option_lets_a_frame_through_and_a_tracker_refuses_only_its_first():
    good, estimator = bayer(codes(SCENE), "RGGB"), Estimator("gray_world")
    wrong = [bayer(codes(SCENE), "GRBG", "RGGB"), bayer(codes(SCENE) << 6, "RGGB"), bayer(codes(SCENE, 0), "RGGB")]
    for frame in wrong:
        with pytest.raises(CCError):
            Tracker(estimator).update(frame)
        assert estimator(frame, check_pixels=False).rgb.all()
        tracker = Tracker(estimator)
        tracker.update(good)
        assert apply_von_kries(frame, tracker.update(frame)).shape == SCENE.shape


def test_real_frames_pass_and_are_caught_in_another_pattern(real_data):
    for name, facts in json.loads((real_data / "raw/probe.json").read_text()).items():
        if not facts["pattern"]:
            continue
        layout = {"size": (facts["width"], facts["height"]), "bits": facts["bits"], "pattern": facts["pattern"]}
        frame = read_frame(real_data / "raw" / name, black_level=facts["black"], **(layout if "bayer" in name else {}))
        if check(frame).fallback is None:
            with pytest.raises(CCError, match="greens are not"):
                check(Frame(frame.pixels[:, 1:], frame.cfa, frame.black_level, frame.white_level))
            with pytest.raises(CCError, match="plain Bayer"):
                check(Frame.from_bayer(frame.pixels, f"{frame.pattern}_2X2", frame.highest_black, frame.white_level))
