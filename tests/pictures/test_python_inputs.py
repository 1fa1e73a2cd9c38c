import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cc_sdk import CCError, apply_von_kries, estimate_illuminant, read_frame, render, white_balance
from tests.pictures.files import ALPHA, WARM, balanced, camera_exif, distance, encoded, opened, png_with

SAMPLE = Path(__file__).parents[2] / "examples" / "sample.dng"


class Stream(io.RawIOBase):
    """As a response from a server is: it cannot seek."""

    def __init__(self, content):
        self.read = io.BytesIO(content).read


def npy():
    np.save(file := io.BytesIO(), WARM)
    return file.getvalue()


@pytest.mark.parametrize(
    "content", [encoded(WARM), encoded(WARM, "TIFF"), encoded(WARM, "AVIF"), SAMPLE.read_bytes(), npy()], ids=len
)
def test_bytes_and_open_files_are_read_as_a_path_is(content):
    Path("file").write_bytes(content)
    expected = white_balance("file")
    with Path("file").open("rb") as file:
        for source in (content, bytearray(content), io.BytesIO(content), Stream(content), file, file):
            np.testing.assert_array_equal(white_balance(source), expected)
        assert not file.closed


def test_headerless_bytes():
    frame = read_frame(bytes(range(16)), size=(4, 4), bits=8, pattern="RGGB", black_level=0)
    assert frame.pixels[3, 3] == 15


@pytest.mark.parametrize(
    ("source", "message"), [(b"", "empty"), (b"hello", "Not a camera raw"), (io.StringIO("a"), "'rb'")]
)
def test_other_bytes_are_refused(source, message):
    with pytest.raises(CCError, match=message):
        estimate_illuminant(source)


def test_a_pillow_image_comes_back_as_one_with_its_metadata():
    image = opened(encoded(np.dstack([WARM, ALPHA]), "PNG", exif=camera_exif(6), dpi=(300, 300)))
    out = white_balance(image, model="gray_world")
    np.testing.assert_array_equal(out, balanced(np.asarray(image)))
    assert (out.mode, out.info["dpi"], out.getexif()[274]) == ("RGBA", image.info["dpi"], 6)
    assert distance(opened(out.info["exif"][506:]), np.asarray(out)[::2, ::2]) < 8
    upright = render(image, estimate_illuminant(image, model="gray_world"))
    assert (upright.size, upright.getexif().get(274, 1)) == ((64, 96), 1)


def test_a_pillow_image_is_rgb_whatever_the_estimate_was_made_from():
    estimate = estimate_illuminant(WARM[..., ::-1], model="gray_world", channel_order="bgr")
    for correct in (apply_von_kries, render):
        np.testing.assert_array_equal(correct(Image.fromarray(WARM), estimate), balanced(WARM))


@pytest.mark.parametrize("source", [SAMPLE, WARM], ids=["raw", "photograph"])
def test_render_gives_16_bits(source):
    estimate = estimate_illuminant(source)
    deep = render(source, estimate, bit_depth=16)
    assert deep.dtype == np.uint16
    assert len(np.unique(deep)) > 500
    assert distance(deep, render(source, estimate)) < 0.8
    with pytest.raises(CCError, match="8 or 16"):
        render(source, estimate, bit_depth=12)


def test_a_pillow_image_has_the_curve_that_its_png_states():
    content = png_with(WARM, (b"gAMA", (66667).to_bytes(4)))
    np.testing.assert_array_equal(balanced(opened(content)), balanced(content))
    assert distance(balanced(content), balanced(WARM)) > 0.1
