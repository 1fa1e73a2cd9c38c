import json

import numpy as np
import pytest

from cc_sdk import Camera, CCError, Estimate, Estimator, Tracker, estimate_illuminant
from cc_sdk.estimation import isp

LIGHT = np.array([0.25, 0.5, 0.4])


def test_neutral_is_a_colour_and_the_others_are_gains():
    assert isp.to_as_shot_neutral(LIGHT) == (0.5, 1, 0.8)
    assert isp.to_rawpy_user_wb(LIGHT) == [2, 1, 1.25, 1]
    assert isp.to_libcamera(LIGHT) == {"AwbEnable": False, "ColourGains": (2, 1.25)}
    assert isp.to_android(LIGHT) == {
        "android.colorCorrection.mode": 0,
        "android.colorCorrection.gains": [2, 1, 1, 1.25],
    }


def test_android_gains_are_never_under_one():
    assert isp.to_android([1.25, 1, 0.5])["android.colorCorrection.gains"] == pytest.approx([1, 1.25, 1.25, 2.5])


def test_the_android_transform_is_row_major_and_keeps_greys():
    camera = Camera.load("nikon_d810")
    transform = json.loads(json.dumps(isp.to_android(LIGHT, camera)))["android.colorCorrection.transform"]
    matrix = np.reshape([entry["numerator"] / entry["denominator"] for entry in transform], (3, 3))
    np.testing.assert_allclose(matrix, camera.camera_to_srgb(LIGHT), atol=2e-4)
    np.testing.assert_allclose(matrix.sum(axis=1), 1, atol=1e-12)


@pytest.mark.parametrize("light", [(0, 1, 1), (-1, 1, 1), (np.nan, 1, 1), (1, 1)])
def test_impossible_lights_give_no_gains(light):
    with pytest.raises(CCError):
        isp.to_libcamera(light)


def test_libcamera_gets_no_control_that_replaces_its_gains():
    estimate = Estimate(LIGHT, "manual", Camera.load("nikon_d810"))
    assert estimate.to_libcamera() == {"AwbEnable": False, "ColourGains": pytest.approx((2, 1.25))}


@pytest.mark.parametrize("form", ["to_android", "to_libcamera", "to_as_shot_neutral", "to_rawpy_user_wb"])
def test_a_photographs_cast_is_not_handed_out_as_a_sensors_gains(form):
    photograph = np.random.default_rng(0).integers(0, 256, (48, 48, 3), np.uint8)
    for estimate in (estimate_illuminant(photograph, model="gray_world"), Tracker(Estimator()).update(photograph)):
        with pytest.raises(CCError, match="finished photograph"):
            getattr(estimate, form)()
    assert getattr(estimate_illuminant(photograph, model="gray_world", encoding="linear"), form)()
