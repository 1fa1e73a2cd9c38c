import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data

from cc_sdk import CCError, Estimator, Tracker, estimate_illuminant, white_balance
from cc_sdk.color import srgb_to_linear
from cc_sdk.frames.recognition import guess_encoding
from tests.frames.scenes import LIGHT, scene

PHOTOGRAPHS = [data.astronaut(), data.chelsea(), data.coffee(), data.rocket()]


def verdict(pixels, **options):
    try:
        return guess_encoding(pixels, **options)
    except CCError as error:
        return "refused" if "encoding=" in str(error) else str(error)


@pytest.mark.parametrize("index", range(4))
def test_a_photograph_as_floats_or_words_is_balanced_as_its_bytes_are(index):
    photograph = PHOTOGRAPHS[index]
    expected = white_balance(photograph)
    for white, dtype in ((1, np.float64), (1, np.float32), (1, np.float16), (65535, np.uint16)):
        pixels = (photograph * (white / 255)).astype(dtype)
        assert np.abs(white_balance(pixels) * (255 / white) - expected).mean() < 0.6


@pytest.mark.parametrize("index", range(4))
def test_a_photograph_at_another_size_or_scale_is_never_linear(index):
    photograph = PHOTOGRAPHS[index].astype(np.float32)
    for size in (32, 224, 700):
        resized = cv2.resize(photograph / 255, (size, size), interpolation=cv2.INTER_CUBIC)
        assert verdict(resized) != "linear"
        assert verdict(resized[..., ::-1], channel_order="bgr") == verdict(resized)
    for rescaled in (photograph, photograph.astype(np.uint16), photograph.astype(np.int64), photograph / 64 - 2):
        assert verdict(rescaled) == "refused"
    assert verdict(photograph, white_level=255) == "srgb"


def test_raw_data_cards_and_noise_are_linear():
    noise = np.random.default_rng(0).random((64, 64, 3))
    for pixels in (
        scene(),
        1e4 * scene(),
        np.uint16(4095 * scene()),
        np.full((64, 64, 3), 0.5),
        noise,
        noise[:2, :2],
        0 * noise,
        np.linspace((0.2, 0.1, 0.6), (0.8, 0.9, 0.3), 64) * np.linspace(0.7, 1, 48)[:, None, None],
    ):
        assert verdict(pixels) == "linear"


@pytest.mark.parametrize("light", [(0.5, 1, 0.6), (1, 1, 1), (1, 0.8, 0.5)])
@pytest.mark.parametrize("blending", [cv2.INTER_NEAREST, cv2.INTER_CUBIC])
def test_a_simulated_scene_is_no_photograph(light, blending):
    patches = np.random.default_rng(0).uniform(0.05, 0.9, (10, 8, 12, 3))
    verdicts = [verdict(cv2.resize(each, (120, 80), interpolation=blending) * light) for each in patches]
    assert "srgb" not in verdicts
    assert verdicts.count("linear") >= 8


@pytest.mark.parametrize("index", range(4))
def test_a_photograph_in_linear_light_is_not_decoded_again(index):
    assert verdict(srgb_to_linear(PHOTOGRAPHS[index] / 255)) != "srgb"


def test_ten_bit_integers_are_a_sensor_s_unless_they_are_a_bright_photograph():
    assert verdict(np.uint16(1023 * scene() / LIGHT / 2)) == "linear"
    assert verdict(np.uint16(PHOTOGRAPHS[0] * 4.01)) == "refused"


def test_a_camera_or_an_encoding_settles_it():
    pixels = PHOTOGRAPHS[0] / 255
    assert estimate_illuminant(pixels, "canon_600d", black_level=0).reading.encoding == "linear"
    assert estimate_illuminant(pixels, encoding="linear", black_level=0).reading.encoding == "linear"


def test_a_stream_keeps_the_encoding_of_its_first_frame_with_a_signal():
    tracker, photograph = Tracker(Estimator()), PHOTOGRAPHS[0] / 255
    tracker.update(0 * photograph)
    assert [tracker.update(frame).reading.encoding for frame in (photograph, scene())] == ["srgb", "srgb"]
    tracker.reset()
    assert [tracker.update(frame).reading.encoding for frame in (scene(), photograph)] == ["linear", "linear"]


def test_error_rates_on_real_data_that_it_was_not_fitted_on(real_data):
    raw = [verdict(image) for file in real_data.glob("thumbnails/[ng]*/*.npz") for image in np.load(file)["images"]]
    assert "srgb" not in raw
    for file in map(np.load, real_data.glob("thumbnails/[ng]*/*.npz")):
        assert "srgb" not in map(verdict, file["images"] * (0.3 / file["illuminants"])[:, None, None])
    assert raw.count("refused") <= len(raw) / 200
    photographs = [
        np.asarray(Image.open(file).convert("RGB")) / 255 for file in sorted(real_data.glob("photographs/*.jpg"))[1::2]
    ]
    assert "linear" not in map(verdict, photographs)
    assert [verdict(cv2.resize(each, (224, 224))) for each in photographs].count("linear") <= len(photographs) / 200
