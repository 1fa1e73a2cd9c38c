"""DNGs whose pixels have had white-balance gains, or whose tags suggest it."""

import numpy as np
import pytest
from click.testing import CliRunner
from skimage import data

from cc_sdk import Camera, estimate_illuminant, read_frame
from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg, srgb_to_linear
from tests.frames.dngs import NIKON, write
from tests.frames.scenes import codes, mosaic_of

CAMERA = Camera.from_color_matrices({2856: NIKON["ColorMatrix1"], 6504: NIKON["ColorMatrix2"]})
SUN = CAMERA.white_at(5000) / CAMERA.white_at(5000)[1]
SCENE = 0.7 * srgb_to_linear(data.astronaut()[::4, ::4] / 255) @ np.linalg.inv(CAMERA.camera_to_srgb(SUN)).T
RAW, BALANCED = (mosaic_of(codes(SCENE * each, 0, 65535), "RGGB") for each in (SUN, 1))
BY_ADOBE = {"storage": {"software": "Adobe DNG Converter 8.1"}}


@pytest.mark.parametrize("white", [{"AsShotNeutral": (1, 1, 1)}, {"AsShotWhiteXY": (0.3457, 0.3585)}])
def test_the_shots_gains_stay_out_of_the_profile(tmp_path, white):
    path = write(tmp_path / "a.dng", BALANCED, AnalogBalance=1 / SUN, **white, **NIKON)
    assert angle_deg(Camera.load(path).daylight_white, CAMERA.daylight_white) < 0.01
    assert angle_deg(read_frame(path).camera.daylight_white, CAMERA.daylight_white / SUN) < 0.01


def test_a_fixed_gain_is_part_of_the_camera(tmp_path):
    gains = np.array([1.2, 1, 1.1])
    path = write(tmp_path / "a.dng", RAW, AnalogBalance=gains, AsShotNeutral=gains * SUN, **NIKON)
    assert angle_deg(Camera.load(path).daylight_white, gains * CAMERA.daylight_white) < 0.01


@pytest.mark.parametrize("is_in_tags", [True, False])
def test_every_camera_and_model_sees_them_as_raw_data(tmp_path, is_in_tags):
    tags = {"AnalogBalance": 1 / SUN} if is_in_tags else {}
    path = write(tmp_path / "a.dng", BALANCED, AsShotNeutral=(1, 1, 1), **tags, **NIKON)
    frame, raw = read_frame(path, balanced=None if is_in_tags else True), write(tmp_path / "b.dng", RAW, **NIKON)
    for options in ({}, {"camera": "canon_5d"}, {"model": "chromanet_uncalibrated"}):
        got, expected = estimate_illuminant(frame, **options), estimate_illuminant(raw, **options)
        assert angle_deg(got, expected.rgb / SUN) < 0.1
        assert got.cct_kelvin == pytest.approx(expected.cct_kelvin, rel=0.01)
    assert angle_deg(estimate_illuminant(frame, frame.camera), estimate_illuminant(frame)) < 1e-6


@pytest.mark.parametrize("pixels", [RAW, BALANCED])
def test_a_placeholder_says_nothing_whatever_the_pixels_show(tmp_path, pixels):
    plain = estimate_illuminant(write(tmp_path / "a.dng", pixels, **NIKON))
    neutral = estimate_illuminant(write(tmp_path / "b.dng", pixels, AsShotNeutral=(1, 1, 1), **NIKON))
    assert angle_deg(plain, neutral) == 0


@pytest.mark.parametrize(("pixels", "light"), [(RAW, SUN), (BALANCED, (1, 1, 1))], ids=["raw", "balanced"])
@pytest.mark.parametrize("tags", [{"AsShotNeutral": (1, 1, 1), **BY_ADOBE}, {"AsShotNeutral": (1.1, 1, 0.9)}])
def test_both_readings_of_a_measured_neutral_light_come_out_right(tmp_path, pixels, light, tags):
    path = write(tmp_path / "a.dng", pixels, **tags, **NIKON)
    for camera in (None, CAMERA):
        estimate = estimate_illuminant(path, camera)
        assert estimate.model == "chromanet_uncalibrated"
        assert angle_deg(estimate, light) < 5
    assert estimate_illuminant(read_frame(path, balanced=False)).model == "chromanet"


@pytest.mark.parametrize("cast", [(1, 1, 1), (1, 0.8, 0.55)])
@pytest.mark.parametrize("tags", [{}, BY_ADOBE, {"AnalogBalance": 1 / SUN}], ids=["placeholder", "Adobe", "stated"])
def test_a_copy_reads_as_its_original(tmp_path, tags, cast):
    pixels = mosaic_of(codes(SCENE * cast, 0, 65535), "RGGB")
    original, copy = write(tmp_path / "a.dng", pixels, AsShotNeutral=(1, 1, 1), **tags, **NIKON), tmp_path / "b.dng"
    assert CliRunner().invoke(main, ["balance", str(original), "-o", str(copy)]).exit_code == 0
    assert angle_deg(estimate_illuminant(original), estimate_illuminant(copy)) < 0.5
