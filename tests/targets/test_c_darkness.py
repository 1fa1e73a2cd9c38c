"""The C library against Python, on night scenes."""

import numpy as np
import pytest

from cc_sdk import Frame, make_thumbnail
from tests.frames.scenes import LIGHT, NIGHT_LAYOUTS, exposed, image_circle, lens, scene, with_tiny_highlight
from tests.targets.library import options_of

layouts = pytest.mark.parametrize("layout", NIGHT_LAYOUTS)


@layouts
@pytest.mark.parametrize(("shape", "size"), [((400, 1000), (48, 48)), ((120, 160), (48, 48)), ((48, 900), (3, 1))])
def test_a_dim_fisheye_with_hot_pixels(c, layout, shape, size):
    linear = scene(*shape) * image_circle(*shape) / 8
    frame = exposed(linear, layout, 3, 1 / 500, is_cut_at_black=shape[0] == 120)
    assert c.assert_same_thumbnail(frame, size).fallback is None


def test_a_fisheye_with_lens_shading(c):
    gains = lens(5, 7)[..., [0, 1, 1, 2]]
    frame = exposed(scene(360, 480) * image_circle(360, 480) / 8, "GRBG", 3, 1 / 500)
    options = f"{options_of(frame)} --bits 16 {c.saved('shading', gains)}"
    status, tensor = c.convert("thumbnail", frame.pixels, (48, 48), options)
    expected = make_thumbnail(Frame.from_bayer(frame.pixels, "GRBG", 256, 4095, shading=gains), (48, 48))
    assert status == 0
    np.testing.assert_allclose(tensor, expected.pixels.ravel(), atol=1e-5)


@layouts
@pytest.mark.parametrize("exposure", [0, 1 / 100])
def test_hot_pixels_do_not_decide_whether_a_frame_is_noise(c, layout, exposure):
    thumbnail = c.assert_same_thumbnail(exposed(exposure * scene(480, 640), layout, 2, 1 / 1000))
    assert (thumbnail.fallback is None) == (exposure > 0)


@pytest.mark.parametrize(("layout", "side"), [("RGB", 1), ("GRBG", 3)])
@pytest.mark.parametrize("row", [301, 302])
def test_a_tiny_highlight_shows_the_clip_level(c, layout, side, row):
    frame = with_tiny_highlight(row, side, layout)
    status, out = c.convert("von_kries", frame.pixels, (600, frame.pixels[0].size), f"{options_of(frame)} --bits 12")
    assert status == 0
    assert out.max() == pytest.approx(65535 * (3800 - 256) / 3839, abs=1)
    assert out.min() == pytest.approx(65535 * 0.2 * LIGHT[1], rel=0.01)
