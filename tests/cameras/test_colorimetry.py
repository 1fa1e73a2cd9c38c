import numpy as np
import pytest

from cc_sdk import Camera
from tests.cameras.sensors import NIKON_A, NIKON_D65, XYZ_A, XYZ_D65

pytestmark = pytest.mark.filterwarnings("ignore:::colour")


def test_temperature_agrees_with_colour_science():
    import colour

    camera = Camera.from_color_matrices({6504: NIKON_D65})
    expected = np.array([(k, duv) for k in (2000, 2856, 4000, 6500, 10000, 20000) for duv in (-0.02, 0, 0.003, 0.01)])
    xyz = colour.xy_to_XYZ(colour.UCS_uv_to_xy(colour.temperature.CCT_to_uv_Ohno2013(expected)))
    found = np.array([camera.temperature(NIKON_D65 @ white) for white in xyz])
    np.testing.assert_allclose(1e6 / found[:, 0], 1e6 / expected[:, 0], atol=0.05)
    np.testing.assert_allclose(found[:, 1], expected[:, 1], atol=1e-5)


def test_cie_lights_get_their_published_temperatures():
    camera = Camera.from_color_matrices({2856: NIKON_A, 6504: NIKON_D65})
    for light, kelvin, duv in [(NIKON_A @ XYZ_A, 2856, 0), (NIKON_D65 @ XYZ_D65, 6504, 0.0032)]:
        assert camera.temperature(1e-9 * light) == (pytest.approx(kelvin, abs=3), pytest.approx(duv, abs=1e-4))


@pytest.mark.parametrize("name", ["canon_1ds", "sony_imx135"])
def test_temperature_undoes_white_at(name):
    camera = Camera.load(name)
    for kelvin in np.geomspace(2000, 15000, 12):
        assert camera.temperature(camera.white_at(kelvin))[0] == pytest.approx(kelvin, rel=0.002)


@pytest.mark.parametrize("light", [(0.05, 1, 0.05), (1, 0.3, 1), (0.01, 0.2, 1), (0, 0, 0), (1, 1, -1)])
def test_no_temperature_is_invented_far_from_the_locus(light):
    assert Camera.load("canon_5dsr").temperature(light) == (None, None)
