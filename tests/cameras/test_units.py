"""One module of a design, and one light seen by two cameras."""

import numpy as np
import pytest

from cc_sdk import Camera, CCError, estimate_illuminant
from cc_sdk.color import angle_deg
from tests.cameras.sensors import EXAMPLES, sensitivities, whites_apart_deg
from tests.frames.scenes import scene

WAVELENGTHS, CURVES = sensitivities()
GOLDEN = Camera.from_sensitivities(WAVELENGTHS, CURVES)
RATIOS = np.array([1.1, 1, 0.9])


def test_a_unit_is_the_camera_that_its_own_sensitivities_give():
    unit, measured = GOLDEN.for_unit(red=1.1, blue=0.9), Camera.from_sensitivities(WAVELENGTHS, CURVES * RATIOS)
    assert whites_apart_deg(unit, measured) < 0.01
    assert unit.temperature(measured.white_at(3400)) == pytest.approx((3400, 0), rel=1e-4, abs=1e-5)
    np.testing.assert_allclose(
        unit.camera_to_srgb(unit.daylight_white), GOLDEN.camera_to_srgb(GOLDEN.daylight_white), atol=1e-5
    )


def test_module_spread_costs_nothing():
    pixels = 0.5 * scene()
    expected = estimate_illuminant(pixels, GOLDEN, black_level=0).rgb * RATIOS
    assert angle_deg(estimate_illuminant(pixels * RATIOS, GOLDEN.for_unit(1.1, 0.9), black_level=0), expected) < 0.01


@pytest.mark.parametrize(
    "golden", [GOLDEN, GOLDEN.trimmed(EXAMPLES / "greys.csv"), Camera.load(EXAMPLES / "tuning.json")]
)
def test_a_unit_survives_saving_and_fitting_again(golden):
    unit = golden.for_unit(1.05, 1).for_unit(1.05, 0.9)
    assert Camera.from_dict(unit.to_dict()) == unit != golden
    assert unit.modes == golden.modes
    assert whites_apart_deg(Camera.from_calibration(unit.calibration), unit) < 0.02
    assert unit.residual_deg() == pytest.approx(golden.residual_deg(), abs=0.01)


def test_grey_readings_of_a_unit_do_not_count_its_ratios_twice():
    unit = GOLDEN.for_unit(1.1, 0.9)
    assert whites_apart_deg(unit.trimmed([unit.daylight_white], ["D65"]), unit) < 0.02


@pytest.mark.parametrize("red", [0, -1, 0.55, 104, np.nan, None, "high", (1, 1)])
def test_impossible_ratios_are_refused(red):
    with pytest.raises(CCError, match="red"):
        GOLDEN.for_unit(red=red)


def test_a_light_goes_from_camera_to_camera():
    mixing = np.array([[1.1, 0.1, 0], [0, 1, 0.05], [0, 0, 0.9]])
    matrix = GOLDEN.matrix_to(Camera.from_sensitivities(WAVELENGTHS, CURVES @ mixing.T))
    np.testing.assert_allclose(matrix / matrix[1, 1], mixing, atol=1e-3)


def test_a_camera_prints_its_name_its_lights_and_its_daylight():
    printed = "<Camera 'canon_5d': calibrated at 2856 to 6504 K, daylight R/G 0.417 and B/G 0.797>"
    assert repr(Camera.load("canon_5d")) == printed
