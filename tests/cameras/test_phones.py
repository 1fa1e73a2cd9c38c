"""Calibrations as phones really state them. The matrices are from FreeDcam's table of devices."""

import json

import numpy as np
import pytest

from cc_sdk import Camera, CCError
from cc_sdk.color import angle_deg

XYZ_A, XYZ_D65 = [1.0985, 1, 0.3558], [0.9505, 1, 1.0888]
PHONES = {
    "imx298": ([256, -177, -45, -137, 279, -1, 7, -16, 142], [158, -75, -24, -124, 240, 5, 5, -17, 90]),
    "s5k3p3": ([242, -168, -43, -137, 279, -1, 10, -25, 222], [208, -99, -32, -124, 240, 5, 5, -19, 101]),
    "imx378": ([138, -40, -36, -72, 212, -15, -8, 25, 77], [93, -25, -11, -72, 173, 21, -29, 40, 70]),
    "imx230": ([112, -5, -54, -114, 273, -53, -24, 54, 58], [78, 2, -17, -119, 234, 7, -56, 77, 64]),
    "ov4688": ([266, -192, 6, -32, 162, 4, 2, 21, 103], [110, -27, -18, -70, 188, 6, -26, 44, 71]),
    "imx258": ([165, -56, 18, -47, 166, -12, -2, 20, 89], [99, -25, -9, -62, 157, 27, -17, 14, 88]),
}
DAYLIGHT = PHONES["imx378"][1]


def load(folder, content, **options):
    (folder / "a").write_text(content if isinstance(content, str) else json.dumps(content))
    return Camera.load(folder / "a", **options)


@pytest.mark.parametrize("phone", PHONES)
def test_each_matrix_gives_the_white_of_its_own_light(phone):
    tungsten, daylight = np.reshape(PHONES[phone], (2, 3, 3))
    camera = Camera.from_color_matrices({"A": tungsten, "D65": daylight})
    assert angle_deg(camera.white_at(2856), tungsten @ XYZ_A) < 0.05
    assert angle_deg(camera.daylight_white, daylight @ XYZ_D65) < 0.05


@pytest.mark.parametrize("phone", PHONES)
@pytest.mark.parametrize("slip", [np.transpose, np.linalg.inv, np.flipud])
def test_a_phones_pair_is_still_caught_the_wrong_way_round(phone, slip):
    tungsten, daylight = np.reshape(PHONES[phone], (2, 3, 3))
    with pytest.raises(CCError):
        Camera.from_color_matrices({"A": slip(tungsten), "D65": slip(daylight)})


def test_matrices_that_state_only_whites_get_a_real_sensors_colours():
    tungsten, daylight = np.reshape(PHONES["s5k3p3"], (2, 3, 3))
    camera = Camera.from_color_matrices({"A": tungsten, "D65": daylight})
    assert (camera.camera_to_srgb(camera.daylight_white).diagonal() > 1.3).all()
    true = Camera.load("sony_imx135")
    # The same placeholders, under the gains of a sensor that is known.
    stated = {k: m * (true.white_at(k) / camera.white_at(k))[:, None] for k, m in ((2856, tungsten), (6504, daylight))}
    found = Camera.from_color_matrices(stated)
    for white in map(true.white_at, (2856, 4000, 6504)):
        assert angle_deg(found.camera_to_reference @ white, true.camera_to_reference @ white) < 1


def test_a_tungsten_matrix_that_misplaces_daylight_makes_no_profile_alone():
    with pytest.raises(CCError, match="daylight"):
        Camera.from_color_matrices({"A": PHONES["imx298"][0]})


@pytest.mark.parametrize(
    "written",
    [
        [str(term) for value in DAYLIGHT for term in (value, 128)],
        [term for value in DAYLIGHT for term in (value, 128)],
        [[value, 128] for value in DAYLIGHT],
        [f"{value}/128" for value in DAYLIGHT],
        [[{"numerator": value, "denominator": 128} for value in DAYLIGHT[row : row + 3]] for row in (0, 3, 6)],
        "ColorSpaceTransform([93/128, -25/128, -11/128], [-72/128, 173/128, 21/128], [-29/128, 40/128, 70/128])",
    ],
)
@pytest.mark.parametrize("light", [["D65"], [21], ["21"], 21.0])
def test_forms_of_rationals(tmp_path, written, light):
    camera = load(tmp_path, {"android.sensor.colorTransform1": written, "android.sensor.referenceIlluminant1": light})
    assert angle_deg(camera.daylight_white, np.reshape(DAYLIGHT, (3, 3)) @ XYZ_D65) < 0.05


def test_zeros_beside_a_matrix_stand_for_none(tmp_path):
    tags = {"ColorMatrix1": [0] * 9, "CalibrationIlluminant1": 17, "CameraCalibration2": [0] * 9}
    camera = load(tmp_path, tags | {"ColorMatrix2": DAYLIGHT, "CalibrationIlluminant2": 21})
    assert angle_deg(camera.daylight_white, np.reshape(DAYLIGHT, (3, 3)) @ XYZ_D65) < 0.05


@pytest.mark.parametrize(
    "text",
    [
        "Camera 0 information:\n  Facing: BACK\nCamera 1 information:\n  Facing: FRONT\n",
        "== Service global info: ==\n\nNumber of camera devices: 0\n",
        "Can't find service: media.camera\n",
        "Camera 0 static information:\n  android.sensor.orientation (e000e): int32[1]\n    [90 ]\n",
    ],
)
def test_a_dump_with_no_matrices_names_the_other_routes(tmp_path, text):
    with pytest.raises(CCError, match="DNG or a colour chart, or give no camera"):
        load(tmp_path, text)


def test_a_dump_redirected_by_powershell_is_named(tmp_path):
    (tmp_path / "a.txt").write_text("Number of camera devices: 1", encoding="utf-16")
    with pytest.raises(CCError, match="UTF-16"):
        Camera.load(tmp_path / "a.txt")
