import tracemalloc

import numpy as np
import pytest

from cc_sdk import CCError, Frame, make_thumbnail
from cc_sdk.color import angle_deg
from tests.frames.scenes import LIGHT, X_TRANS, codes, mosaic_of, packed, scene


def mean_color(img, **options):
    return make_thumbnail(img, (1, 1), **options).pixels[0, 0]


@pytest.mark.parametrize("shape", [(64, 64), (12, 16), (100, 30), (1, 1)])
def test_cells_are_area_averages(shape):
    image = np.random.default_rng(0).uniform(0.01, 0.9, (*shape, 3))
    # Enlarged to a common multiple, every cell is a plain block mean.
    common = np.lcm(shape, 48)
    enlarged = image.repeat(common[0] // shape[0], 0).repeat(common[1] // shape[1], 1)
    expected = enlarged.reshape(48, common[0] // 48, 48, -1, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(make_thumbnail(Frame(image, white_level=1), (48, 48)).pixels, expected, atol=1e-5)


def test_a_cell_averages_its_usable_pixels_only():
    image = np.full((2, 6, 3), (0.1, 0.4, 0.2))
    image[0, :4] = [[0, 0, 0], [0.3, 1, 0.3], [np.nan, 0.1, 0.1], [0.1, 0.1, -np.inf]]
    mask = np.ones((2, 6), bool)
    mask[:, 4:] = False
    pixels = make_thumbnail(Frame(image, white_level=1), (1, 3), mask).pixels
    np.testing.assert_allclose(pixels[0], [[0.1, 0.4, 0.2], [0.1, 0.4, 0.2], [0, 0, 0]], rtol=1e-6)


def test_the_sampled_pixels_are_the_documented_ones():
    image = np.zeros((3000, 4000, 3), np.uint8)
    image[2::16, 8::22] = 1
    frame = Frame(image, encoding="linear", white_level=2)
    np.testing.assert_allclose(make_thumbnail(frame, (48, 48)).pixels, 0.5, rtol=1e-5)


def test_every_layout_gives_the_same_thumbnail():
    rgb = codes(scene(600, 800))
    frames = [Frame.from_bayer(mosaic_of(rgb, name), name, 64, 1023) for name in ("RGGB", "GRBG", "GBRG", "BGGR")]
    frames.append(Frame.from_mipi(packed(mosaic_of(rgb, "GRBG"), padding=8), 800, 600, 10, "grbg", 64))
    frames.append(Frame(mosaic_of(rgb, X_TRANS), X_TRANS, 64, 1023))
    frames.append(Frame(rgb[..., ::-1], None, 64, 1023, channel_order="BGR"))
    expected = make_thumbnail(Frame(rgb, None, 64, 1023), (48, 48), every_pixel=True).pixels
    for frame in frames:
        found = make_thumbnail(frame, (48, 48)).pixels
        # A layout must not tint or dim the frame: that would pass straight into the estimate.
        assert angle_deg(found.sum(axis=(0, 1)), expected.sum(axis=(0, 1))) < 0.1
        assert found.mean() == pytest.approx(expected.mean(), rel=0.005)
        # Nor may it shift the picture by as much as a quarter of a cell.
        assert np.abs(found - expected).mean() < np.abs(np.diff(expected, axis=1)).mean() / 4


def test_black_levels_go_by_position():
    blacks = np.array([[60, 62.5], [66, 70]])
    mosaic = mosaic_of(np.full((8, 8, 3), (50, 100, 60)), "BGGR") + np.tile(blacks, (4, 4))
    frame = Frame.from_bayer(mosaic, "BGGR", blacks.ravel(), 1070)
    np.testing.assert_allclose(mean_color(frame), [0.05, 0.1, 0.06], rtol=1e-6)


def test_noise_below_black_averages_out():
    noisy = np.random.default_rng(0).normal(64 + 12 * LIGHT * np.linspace(0, 2, 192)[:, None], 6, (192, 192, 3))
    assert angle_deg(mean_color(Frame(noisy, None, 64, 1023)), LIGHT) < 0.4


@pytest.mark.parametrize(
    ("clip", "stated"), [(4094, 4095), (15360, 16383), (16383, 15520), (15360, None), (4095, None)]
)
@pytest.mark.parametrize("blown", ["fully", "green only", "noisily", "beside a hot pixel"])
def test_clipped_pixels_are_left_out(clip, stated, blown):
    rng = np.random.default_rng(0)
    image = np.rint(scene() * clip).astype(np.uint16)
    image[70:] = clip
    if blown == "green only":
        image[70:] = np.minimum(rng.uniform(1.02, 1.15, (26, 128, 1)) * LIGHT * clip, clip)
    elif blown == "noisily":
        image[70:] = rng.normal(clip, clip / 1000, (26, 128, 3))
    elif blown == "beside a hot pixel":
        image[80, 80, 0] = 1.2 * clip
    assert angle_deg(mean_color(Frame(image, white_level=stated)), image[:70].mean(axis=(0, 1))) < 0.001


def test_twelve_bits_under_a_16_bit_white_clip_at_4095():
    image = codes(scene(), 0, 4095)
    image[70:] = 4095
    assert angle_deg(mean_color(Frame(image, white_level=65535)), image[:70].mean(axis=(0, 1))) < 0.001


@pytest.mark.parametrize("noise", [0, 0.001, 0.003, 0.02])
@pytest.mark.parametrize("color", [LIGHT, np.ones(3)])
@pytest.mark.parametrize("white", [None, 1])
def test_a_flat_card_is_not_clipped(noise, color, white):
    card = 0.8 * color * np.random.default_rng(0).normal(1, noise, (64, 64, 3))
    thumbnail = make_thumbnail(Frame(card, white_level=white), (64, 64))
    assert thumbnail.fallback is None
    assert thumbnail.pixels.all()


def test_the_brightest_surface_is_not_clipped():
    image = scene(64, 64)
    image[40:, 40:] = 0.9 * LIGHT
    assert make_thumbnail(image, (64, 64)).pixels.all()


def test_values_far_above_white_are_refused():
    with pytest.raises(CCError, match=r"white_level=1023.*--bits 16"):
        mean_color(Frame.from_bayer(mosaic_of(codes(scene()), "RGGB") << 6, "RGGB", 64, 1023))


@pytest.mark.parametrize("scale", [1, 1 / 1023])
def test_a_black_level_left_in_is_refused(scale):
    image = codes(scene())
    image[-20:, -20:] = 0
    image = image if scale == 1 else image * scale
    with pytest.raises(CCError, match="black_level"):
        mean_color(Frame(image, encoding="linear"))
    assert mean_color(Frame(image, black_level=0)).all()
    assert mean_color(Frame(image, encoding="linear"), check_pixels=False).all()


@pytest.mark.parametrize(("black", "white"), [(64, 1023), (2048, 16383)])
def test_a_black_level_under_a_dim_scene_is_refused(black, white):
    with pytest.raises(CCError, match="black_level"):
        mean_color(Frame(codes(0.08 * scene(), black, white), encoding="linear"))


def test_fog_cards_and_zone_grids_are_no_black_level():
    fogs = [0.5 * scene() + 0.3 * LIGHT, 0.3 * scene() + 0.4, (0.7 * scene() / LIGHT + 0.2) * [0.8, 1, 0.9]]
    for image in (*fogs, np.full((64, 64, 3), 0.5), scene(12, 16) + 0.1, scene()[..., [1, 1, 1]] + 0.1):
        assert make_thumbnail(Frame(image, encoding="linear"), (8, 8)).fallback is None


def dark_noise(sigma, floor=0):
    return np.rint(np.random.default_rng(0).normal(64, sigma, (96, 128, 3))).clip(floor).astype(np.uint16)


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (Frame(np.zeros((8, 8, 3))), "black"),
        (Frame(np.full((8, 8, 3), np.nan)), "masked"),
        (Frame(np.full((8, 8, 3), 64), None, 64, 1023), "black"),
        (Frame(np.full((8, 8, 3), 15360), None, 64, 16383), "clipped"),
        (Frame(np.full((8, 8, 3), 4095, np.uint16)), "clipped"),
        (Frame(np.ones((8, 8, 3))), "clipped"),
        (Frame(np.full((8, 8, 3), 255, np.uint8)), "clipped"),
        (Frame(scene() * [1, 0, 1]), "channel"),
        (Frame(dark_noise(0.4), None, 64, 1023), "noise"),
        (Frame(dark_noise(0.5), None, 63, 1023), "noise"),
        (Frame(dark_noise(3), None, 64), "noise"),
        (Frame(dark_noise(2, floor=64) - 64, None, 0), "noise"),
        (Frame(dark_noise(20), None, 64, 1023), "noise"),
        (Frame(dark_noise(4, floor=64), None, 64, 1023), "noise"),
        (Frame(dark_noise(2)[:12, :16], None, 64, 1023), "noise"),
        (Frame.from_bayer(dark_noise(2)[..., 0], "RGGB", 64, 1023), "noise"),
    ],
)
def test_frames_with_no_signal(frame, reason):
    thumbnail = make_thumbnail(frame, (8, 8))
    assert reason in thumbnail.fallback
    assert np.isfinite(thumbnail.pixels).all()


def test_dim_scenes_are_signal():
    lamp = dark_noise(2)
    lamp[40:46, 40:46] += (300 * LIGHT).astype(np.uint16)
    for image in (dark_noise(2) + 40 * scene(), dark_noise(1) + 8 * LIGHT, lamp, 64 + scene()):
        assert make_thumbnail(Frame(image, None, 64, 1023), (8, 8)).fallback is None


def test_a_dim_coarse_grid_is_signal():
    zones = 64 + 20 * np.random.default_rng(0).random((12, 16, 1)) ** 2 * LIGHT
    assert make_thumbnail(Frame(zones, None, 64, 1023), (8, 8)).fallback is None


def test_a_small_selection_of_a_large_frame_is_found():
    image, mask = np.broadcast_to(LIGHT, (3000, 4000, 3)), np.zeros((3000, 4000), bool)
    mask[1:12, 10:22] = True
    assert angle_deg(mean_color(image, mask=mask), LIGHT) < 1e-4


def test_memory_does_not_grow_with_the_frame():
    row = codes(scene(1, 12000))[0]
    frames = [
        Frame(np.broadcast_to(row, (10000, 12000, 3)), None, 64, 1023),
        Frame.from_bayer(np.broadcast_to(row[:, 1], (10000, 12000)), "RGGB", 64, 1023),
        Frame.from_mipi(np.zeros((10000, 15000), np.uint8), 12000, 10000, 10, "RGGB", 0),
    ]
    tracemalloc.start()
    for frame in frames:
        make_thumbnail(frame, (64, 64))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


def test_real_thumbnails_pass_and_real_pedestals_do_not(real_data):
    images = np.concatenate([np.load(path)["images"][::16] for path in sorted(real_data.glob("thumbnails/*/*.npz"))])
    refused = 0
    for image in images:
        thumbnail = make_thumbnail(Frame(image, encoding="linear"), (64, 64))
        assert thumbnail.fallback is None
        dropped = image.any(axis=-1) & ~thumbnail.pixels.any(axis=-1)
        # Only clipped pixels may go, and those at the noise or with one channel far above the others.
        peaks, sums = image[dropped].max(axis=-1), image[dropped].sum(axis=-1)
        is_clipped = peaks > 0.85 * np.percentile(image.max(axis=-1), 99.8)
        assert (is_clipped | (peaks < 0.02) | (peaks > 0.66 * sums)).all()
        try:
            make_thumbnail(
                Frame(np.where(image.any(axis=-1, keepdims=True), codes(image), 0), encoding="linear"), (1, 1)
            )
        except CCError:
            refused += 1
    assert refused > 0.9 * len(images)


def test_a_size_is_a_pair():
    with pytest.raises(CCError, match="height, width"):
        make_thumbnail(scene(), 48)


def test_a_small_selection_leaves_the_black_level_to_the_whole_frame():
    ramp = np.tile(np.linspace(0, 1, 400)[:, None], (400, 1, 1)) * (0.4, 0.8, 0.5)
    mask = np.zeros((400, 400), bool)
    mask[:60, 300:360] = True
    with pytest.raises(CCError, match="black level"):
        make_thumbnail(Frame(ramp + 0.1, encoding="linear"), (48, 48), mask)
    ramp[:60, 300:360] = ramp[:60, ::6][:, :60] + 0.1
    assert make_thumbnail(Frame(ramp, encoding="linear"), (48, 48), mask).fallback is None
