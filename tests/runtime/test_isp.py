import json

import numpy as np
import pytest

from cc_sdk import Camera, CCError
from cc_sdk.runtime import isp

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


def test_libcamera_gets_a_temperature_only_where_there_is_one():
    camera = Camera.load("nikon_d810")
    assert isp.to_libcamera(camera.white_at(3000), camera)["ColourTemperature"] == pytest.approx(3000, abs=2)
    assert "ColourTemperature" not in isp.to_libcamera([0.1, 1, 0.1], camera)


@pytest.mark.parametrize("light", [(0, 1, 1), (-1, 1, 1), (np.nan, 1, 1), (1, 1)])
def test_impossible_lights_give_no_gains(light):
    with pytest.raises(CCError):
        isp.to_libcamera(light)
