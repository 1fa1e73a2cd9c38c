"""Which of a tuning file's tables an estimate takes, before the light is known."""

import cv2
import numpy as np
import pytest

from cc_sdk import Camera, Frame, make_thumbnail
from tests.frames.scenes import codes, mosaic_of
from tests.targets.library import shaded_camera

SIZE = (640, 480)


def wall_with_a_box(camera, color, table_kelvin):
    """A coloured wall, as the lens shades it at one temperature."""
    even = np.tile(0.5 * camera.white_at(table_kelvin) * color, (*SIZE[::-1], 1))
    even[100:300, 60:260] *= (0.4, 0.9, 0.6)
    gains = cv2.resize(camera.shading.gains(table_kelvin)[1::2, 1::2], SIZE)
    return even, Frame.from_bayer(mosaic_of(codes(even / gains, 0, 65535), "RGGB"), "RGGB", 0, 65535, camera)


@pytest.mark.parametrize("color", [(1, 1, 1), (1.3, 1, 0.6), (0.7, 1, 1.3)])
@pytest.mark.parametrize("kelvin", [3000, 5000, 7000])
def test_a_scenes_colour_does_not_choose_the_wrong_table(color, kelvin):
    # As on the OV5647, red falls off far more at 5000 K than under warmer or cooler light.
    y, x = np.meshgrid(np.linspace(-1, 1, 12), np.linspace(-1, 1, 16), indexing="ij")
    falls = {3000: 0.04, 5000: 0.15, 6500: 0.02}
    red = [{"kelvin": k, "gains": (1 + fall * (x**2 + y**2) / 2).tolist()} for k, fall in falls.items()]
    shading = {"luminance": np.ones_like(x).tolist(), "red": red, "blue": []}
    camera = Camera.from_dict(shaded_camera().to_dict() | {"shading": shading})
    even, frame = wall_with_a_box(camera, color, kelvin)
    corner = make_thumbnail(frame, (12, 16)).pixels[-1, -1]
    assert corner[0] / corner[1] == pytest.approx(even[-1, -1, 0] / even[-1, -1, 1], rel=0.01)


@pytest.mark.parametrize("kelvin", [2900, 4000, 5000, 6200])
def test_c_takes_the_same_table(c, kelvin):
    _, frame = wall_with_a_box(shaded_camera(), (1.3, 1, 0.6), kelvin)
    frame.pixels[320:, 400:] = 0
    c.assert_same_thumbnail(frame, layout="--bits 16 --sensor-size 640x480")
