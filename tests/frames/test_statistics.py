import numpy as np
import pytest

from cc_sdk import CCError, Estimator, Frame, estimate_illuminant, make_thumbnail
from cc_sdk.color import angle_deg
from tests.frames.scenes import LIGHT, lens, scene

ZONES = 900 * scene(12, 16) + 4 * LIGHT
COUNTS = np.random.default_rng(0).integers(1, 4000, (12, 16))
GAINS = np.array([1.9, 1, 1.3])
MATRIX = np.array([[1.7, -0.6, -0.1], [-0.3, 1.6, -0.3], [0.1, -0.7, 1.6]])


def of_means(means, **options):
    return Frame.from_statistics(means * COUNTS[..., None], COUNTS, **options)


def test_one_zone_by_hand():
    frame = Frame.from_statistics([[[800, 400, 200]]], [[4]], gains=(2, 1, 0.5), camera_to_srgb=np.eye(3)[[1, 0, 2]])
    np.testing.assert_allclose(frame.pixels, [[[50, 200, 100]]])


def test_what_the_isp_applied_is_undone():
    frame = of_means(ZONES * GAINS @ MATRIX.T, white_level=959, gains=GAINS, camera_to_srgb=MATRIX.ravel())
    np.testing.assert_allclose(frame.pixels, ZONES)
    assert angle_deg(estimate_illuminant(frame, "sony_imx135"), estimate_illuminant(ZONES, "sony_imx135")) < 1e-3


def test_the_loop_does_not_feed_on_itself():
    estimator = Estimator(camera="sony_imx135")
    first = estimate = estimator(of_means(ZONES))
    for _ in range(5):
        estimate = estimator(of_means(ZONES * estimate.gains, gains=estimate.gains))
    assert angle_deg(estimate, first) < 1e-3


def test_zones_with_no_pixels_are_masked():
    sums, counts = (ZONES * COUNTS[..., None]).astype(np.uint32), COUNTS.copy()
    counts[3, 4] = 0
    cells = make_thumbnail(Frame.from_statistics(sums, counts), (12, 16)).pixels.any(axis=-1)
    np.testing.assert_array_equal(cells, counts > 0)
    assert estimate_illuminant(Frame.from_statistics(sums, 0)).fallback


@pytest.mark.parametrize(("measured", "is_kept"), [((959, 700, 700), False), ((1300, 700, 700), True)])
def test_zones_that_the_isp_clipped_after_its_gains_are_left_out(measured, is_kept):
    means = ZONES * GAINS
    means[5, 5] = measured
    assert make_thumbnail(of_means(means, white_level=959, gains=GAINS), (12, 16)).pixels[5, 5].any() == is_kept


def test_so_are_zones_that_it_clipped_between_its_gains_and_its_matrix():
    balanced = ZONES * GAINS
    balanced[5, 5] = 959, 700, 700
    frame = of_means(balanced @ MATRIX.T, white_level=959, gains=GAINS, camera_to_srgb=MATRIX)
    assert np.argwhere(~make_thumbnail(frame, (12, 16)).pixels.any(axis=-1)).tolist() == [[5, 5]]


def test_a_map_is_read_at_the_zones_centres():
    wall = (500 * LIGHT / lens(240, 320)).reshape(12, 20, 16, 20, 3).mean(axis=(1, 3))
    for shading in (lens(25, 33), 500 * LIGHT / wall):
        cells = make_thumbnail(of_means(wall, white_level=1000, shading=shading), (12, 16)).pixels
        np.testing.assert_allclose(cells / LIGHT, 0.5, rtol=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((ZONES[..., :2], COUNTS), "shape"),
        ((ZONES, COUNTS.T), "shape"),
        ((ZONES, -COUNTS), "below zero"),
        (("sums", COUNTS), "Statistics"),
        ((ZONES, COUNTS, -1), "white_level"),
        ((ZONES, COUNTS, None, (2, 0, 1)), "gains"),
        ((ZONES, COUNTS, None, (2, 1.5)), "gains"),
        ((ZONES, COUNTS, None, None, np.ones((3, 3))), "singular"),
    ],
)
def test_bad_statistics_are_named(arguments, message):
    with pytest.raises(CCError, match=message):
        Frame.from_statistics(*arguments)


@pytest.mark.parametrize("gains", [GAINS, [1.2, 1, 2.8]])
def test_zones_that_the_isp_clipped_are_found_with_no_white_stated(gains):
    measured = np.minimum(3 * ZONES * gains, 959)
    measured[:3] = 959
    is_clipped = (measured >= 0.98 * 959).any(axis=-1, keepdims=True)
    assert 0.25 < is_clipped.mean() < 0.9
    np.testing.assert_allclose(of_means(measured, gains=gains).pixels, np.where(is_clipped, 0, 3 * ZONES))


def test_a_flat_surface_is_not_taken_for_the_isps_clip_level():
    card = np.where(np.arange(16)[:, None] < 4, 2000 * LIGHT, ZONES)
    np.testing.assert_allclose(of_means(card * GAINS, gains=GAINS).pixels, card)
    wall = np.full((12, 16, 3), 500.0)
    np.testing.assert_allclose(of_means(wall, gains=GAINS).pixels, wall / GAINS)
