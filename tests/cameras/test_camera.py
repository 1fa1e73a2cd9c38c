import json
from pathlib import Path

import numpy as np
import pytest
import rawpy

from cc_sdk import Camera, CCError
from cc_sdk.cameras import REFERENCE_DAYLIGHT, builtin_names, least_squares_conversion
from cc_sdk.color import angle_deg
from tests.cameras.sensors import (
    EXAMPLES,
    NIKON_A,
    NIKON_D65,
    XYZ_A,
    XYZ_D65,
    sensitivities,
    whites_apart_deg,
    write_dng,
)

NIKON = Camera.from_color_matrices({2856: NIKON_A, 6504: NIKON_D65})


def test_the_reference_camera_is_the_identity():
    assert np.array_equal(Camera.load("Canon_5DSR").camera_to_reference, np.eye(3))


@pytest.mark.parametrize("name", builtin_names())
def test_a_built_in_profile_is_what_its_calibration_gives(name):
    camera = Camera.load(name)
    refitted = Camera.from_calibration(camera.calibration)
    np.testing.assert_allclose(camera.camera_to_reference, refitted.camera_to_reference, atol=1e-6)
    daylight = camera.camera_to_reference @ camera.daylight_white
    assert daylight[1] == pytest.approx(camera.daylight_white[1])
    assert angle_deg(daylight, REFERENCE_DAYLIGHT) < 0.6


def test_whites_are_the_matrices_times_the_cie_whites():
    assert angle_deg(NIKON.white_at(2856), NIKON_A @ XYZ_A) < 0.02
    assert angle_deg(NIKON.daylight_white, NIKON_D65 @ XYZ_D65) < 0.02


def test_order_names_and_scale_of_matrices_do_not_matter():
    other = Camera.from_color_matrices({"d65": (NIKON_D65 * 10000).ravel(), "A": NIKON_A.tolist()})
    np.testing.assert_allclose(other.camera_to_reference, NIKON.camera_to_reference, atol=1e-6)


def test_a_profile_survives_saving(tmp_path):
    NIKON.save(tmp_path / "nikon.json")
    loaded = Camera.load(tmp_path / "nikon.json")
    assert loaded == NIKON
    assert hash(loaded) == hash(NIKON)
    assert loaded.to_dict() == NIKON.to_dict()
    assert loaded != Camera.load("nikon_d810")


def test_a_camera_cannot_be_changed_from_outside():
    with pytest.raises(ValueError, match="read-only"):
        NIKON.camera_to_reference[0, 0] = 1
    NIKON.calibration.clear()
    assert NIKON.calibration["kind"] == "color_matrices"


def test_a_version_1_profile_still_opens_and_refits():
    camera = Camera.load(Path(__file__).with_name("profile_v1.json"))
    assert camera.camera_to_reference[0, 0] == pytest.approx(0.9, abs=0.02)
    assert whites_apart_deg(camera, Camera.from_calibration(camera.calibration)) < 0.3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "Upgrade"),
        ({"reference_space": "other"}, "reference space"),
        ({"camera_to_reference": np.ones((3, 3)).tolist()}, "singular"),
        ({"camera_to_reference": np.eye(3)[::-1].tolist()}, "daylight"),
        ({"color_matrices": 3}, "wrong type"),
        ({"color_matrices": []}, "xyz_to_camera"),
    ],
)
def test_bad_profiles_are_refused(tmp_path, change, message):
    (tmp_path / "bad.json").write_text(json.dumps(NIKON.to_dict() | change))
    with pytest.raises(CCError, match=message):
        Camera.load(tmp_path / "bad.json")


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.eye(3), "identity"),
        (np.zeros((3, 3)), "zeros"),
        (NIKON_D65[[0, 1, 1]], "singular"),
        (NIKON_D65.T, "transposed"),
        (np.linalg.inv(NIKON_D65), "inverted"),
        (NIKON_D65[::-1], "blue, green, red"),
        ([[1.6, -0.4, -0.2], [-0.2, 1.6, -0.4], [0, -0.4, 1.4]], "white-balanced"),
        (NIKON_D65 * [[4], [1], [1]], "daylight"),
        (NIKON_D65 / (NIKON_D65 @ XYZ_D65)[:, None], "daylight"),
        (-NIKON_D65, "daylight"),
        (NIKON_D65 * np.nan, "finite"),
        (NIKON_D65[:2], "3 x 3"),
    ],
)
def test_impossible_matrices_are_named(matrix, message):
    with pytest.raises(CCError, match=message):
        Camera.from_color_matrices({6504: matrix})


@pytest.mark.parametrize("matrices", [{}, NIKON_D65, {21: NIKON_D65}, {"D65": NIKON_D65, 6504: NIKON_A}])
def test_matrices_need_distinct_real_lights(matrices):
    with pytest.raises(CCError, match="light"):
        Camera.from_color_matrices(matrices)


@pytest.mark.parametrize("source", ["nikon_d811", "", EXAMPLES, None])
def test_unknown_cameras_are_refused(source):
    with pytest.raises(CCError, match="A camera is"):
        Camera.load(source)


def test_camera_to_srgb_in_daylight_is_libraws_for_a_saturated_orange(tmp_path):
    with rawpy.imread(str(write_dng(tmp_path / "a.dng", ColorMatrix1=NIKON_D65, Make="X", Model="Y"))) as raw:
        expected = raw.color_matrix[:, :3] @ [0.9, 0.4, 0.1]
    np.testing.assert_allclose(NIKON.camera_to_srgb(NIKON.daylight_white) @ [0.9, 0.4, 0.1], expected, atol=0.002)


def test_camera_to_srgb_keeps_greys_under_any_light():
    for light in np.random.default_rng(0).uniform(0.01, 1, (100, 3)):
        matrix = NIKON.camera_to_srgb(light)
        np.testing.assert_allclose(matrix.sum(axis=1), 1)
        assert np.abs(matrix).max() < 3


def test_the_published_conversion_maps_a_saturated_colour():
    source = np.random.default_rng(0).random((40, 3))
    source_to_target = np.array([[0.7, 0.3, -0.1], [0.0, 1.0, 0.2], [0.1, -0.2, 0.9]])
    found = least_squares_conversion(source, source @ source_to_target.T)
    np.testing.assert_allclose(found @ [1, 0, 0], [0.7, 0, 0.1], atol=1e-9)
    with pytest.raises(CCError, match="rank 1"):
        least_squares_conversion(np.ones((40, 3)), source)


def test_the_published_conversion_between_cameras():
    wavelengths, curves = sensitivities()
    mixing = np.array([[1.1, 0.1, 0], [0, 1, 0.05], [0, 0, 0.9]])
    source, target = (Camera.from_sensitivities(wavelengths, c) for c in (curves, curves @ mixing.T))
    found = least_squares_conversion(source, target)
    np.testing.assert_allclose(found / found[1, 1], mixing, atol=1e-6)
    assert angle_deg(least_squares_conversion(NIKON, "canon_5dsr") @ NIKON.daylight_white, REFERENCE_DAYLIGHT) < 0.6
