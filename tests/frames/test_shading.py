import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import zoom

from cc_sdk import (
    Camera,
    CCError,
    Frame,
    SensorMode,
    apply_von_kries,
    estimate_illuminant,
    export_model,
    make_thumbnail,
    read_shading,
    render,
    white_balance,
)
from cc_sdk.color import angle_deg
from cc_sdk.frames.patterns import bayer_cfa
from tests.frames.scenes import LIGHT, X_TRANS, codes, lens, mosaic_of, packed, scene

MAP = lens(13, 17)


def every_kind(rgb, shading, white=16383):
    pixels = codes(rgb, 256, white)
    yield Frame(pixels, None, 256, white, shading=shading)
    yield Frame(pixels.astype(np.float64), None, 256, white, shading=shading)
    yield Frame(pixels[..., ::-1], None, 256, white, channel_order="bgr", shading=shading)
    yield Frame(mosaic_of(pixels, X_TRANS), X_TRANS, 256, white, shading=shading)
    for pattern in ("GRBG", "BGGR_2X2"):
        mosaic = mosaic_of(pixels, bayer_cfa(pattern))
        yield Frame.from_bayer(mosaic, pattern, 256, white, shading=shading)
        yield Frame.from_mipi(packed(mosaic, 14), *mosaic.shape[::-1], 14, pattern, 256, white, shading=shading)


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (2, 2), (13, 17), (96, 128), (200, 300)])
def test_corner_samples_sit_on_corner_pixels(shape):
    gains = np.random.default_rng(0).uniform(1, 3, (*shape, 3))
    expected = 0.25 * zoom(gains, (96 / shape[0], 128 / shape[1], 1), order=1, mode="nearest")
    frame = Frame(np.full((96, 128, 3), 0.35), None, 0.1, 1.1, shading=gains)
    np.testing.assert_allclose(apply_von_kries(frame, [1, 1, 1]), expected, rtol=1e-5)
    np.testing.assert_allclose(make_thumbnail(frame, (96, 128)).pixels, expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("pattern", "cell"),
    [("RGGB", [[2, 3], [4, 5]]), ("BGGR", [[5, 3], [4, 2]]), ("GRBG", [[3, 2], [5, 4]]), ("GBRG", [[3, 5], [2, 4]])],
)
@pytest.mark.parametrize("side", [1, 2])
def test_androids_greens_go_by_row(pattern, cell, side):
    mosaic = np.tile(np.kron(30000 / np.array(cell), np.ones((side, side))), (6, 6)).astype(np.uint16)
    frame = Frame.from_bayer(mosaic, f"{pattern}_{side}X{side}", 0, 65535, shading=np.full((2, 2, 4), (2, 3, 4, 5)))
    np.testing.assert_array_equal(apply_von_kries(frame, [1, 1, 1]), 30000)
    np.testing.assert_allclose(make_thumbnail(frame, (2, 2)).pixels, 30000 / 65535, rtol=1e-6)


def test_a_shaded_frame_gives_the_even_frames_thumbnail():
    rgb = scene() + 0.002 * LIGHT
    for shaded, even in zip(every_kind(rgb / lens(), MAP), every_kind(rgb, None), strict=True):
        np.testing.assert_allclose(*(make_thumbnail(f, (8, 8)).pixels for f in (shaded, even)), rtol=0.02, atol=2e-4)


def test_a_wall_comes_out_even_and_neutral():
    for frame in every_kind(0.8 * LIGHT / lens(), MAP):
        wall = apply_von_kries(frame, LIGHT) / frame.dtype_white
        np.testing.assert_allclose(wall, 0.8, rtol=0.02)
        assert angle_deg(wall, [1, 1, 1]).max() < 0.7


def test_a_small_selection_gets_the_gains_of_its_own_place():
    mask = np.zeros((480, 640), bool)
    mask[-41:, 3:30] = True
    for frame in every_kind(0.8 * LIGHT / lens(480, 640), MAP):
        np.testing.assert_allclose(make_thumbnail(frame, (1, 1), mask).pixels[0, 0], 0.8 * LIGHT, rtol=0.01)


@pytest.mark.parametrize("scale", [1, 0.4])
def test_blown_corners_are_neutral_and_left_out(scale):
    rgb = scene() / lens()
    rgb[-36:, :36] = rgb[36:60, 48:84] = 1
    for frame in every_kind(rgb, MAP * scale):
        balanced, picture = apply_von_kries(frame, LIGHT), render(frame, LIGHT)
        for spot in (np.s_[-24:, :24], np.s_[44:52, 56:76]):
            np.testing.assert_allclose(balanced[spot], balanced.max(), rtol=1e-6)
            assert picture[spot].min() >= 254
        assert not make_thumbnail(frame, (8, 8)).pixels[-2:, :2].any()


def test_clipping_is_judged_before_the_gains():
    frame = Frame(np.full((32, 32, 3), 0.9 * LIGHT), None, 0, 1, shading=MAP)
    assert make_thumbnail(frame, (32, 32)).pixels.all()


def test_the_argument_reaches_every_entry_point_and_follows_its_estimate():
    pixels = scene() / lens()
    frame = Frame(pixels, shading=MAP)
    estimate = estimate_illuminant(pixels, shading=MAP)
    np.testing.assert_array_equal(estimate, estimate_illuminant(frame))
    for corrected in (white_balance(pixels, shading=MAP), apply_von_kries(pixels, estimate)):
        np.testing.assert_allclose(corrected, white_balance(frame))
    np.testing.assert_array_equal(render(pixels, estimate), render(pixels, estimate.rgb, shading=MAP))
    # A bare colour is scaled to unit length once more, which can change its last bit.
    np.testing.assert_allclose(
        apply_von_kries(frame, estimate, shading=False), apply_von_kries(pixels, estimate.rgb), rtol=1e-14
    )


@pytest.mark.parametrize(
    ("shading", "message"),
    [
        (True, "False or None"),
        ("none", "read_shading"),
        (MAP.ravel(), "rowCount"),
        (MAP.transpose(2, 0, 1), "shape"),
        (MAP * 1024, "fixed-point"),
        (MAP - 2, "above 0"),
        (MAP * np.nan, "above 0"),
        ({"android.sensor.sensitivity": 100}, "lensShadingMapMode"),
        ({"android.statistics.lensShadingMap": [1] * 16}, "shadingMapSize"),
    ],
)
def test_bad_maps_are_named(shading, message):
    with pytest.raises(CCError, match=message):
        Frame(scene(), shading=shading)


def test_a_photograph_takes_no_map():
    with pytest.raises(CCError, match="finished photograph"):
        estimate_illuminant(scene(), encoding="srgb", shading=MAP)


FOUR = np.random.default_rng(0).uniform(1, 3, (2, 3, 4)).astype(np.float32)
ITS_MAP = {"android.statistics.lensShadingCorrectionMap": {"width": 3, "height": 2, "map": FOUR.ravel().tolist()}}


@pytest.mark.parametrize(
    "document",
    [
        ITS_MAP,
        [{"format": "raw", "metadata": ITS_MAP}],
        {"rowCount": 2, "columnCount": 3, "gains": FOUR.ravel().tolist()},
        {"android.statistics.lensShadingMap": FOUR.ravel().tolist(), "android.lens.info.shadingMapSize": [3, 2]},
        {"android.statistics.lensShadingCorrectionMap": FOUR.tolist()},
    ],
)
def test_android_capture_results(tmp_path, document):
    (tmp_path / "result.json").write_text(json.dumps(document), "utf-8-sig")
    np.testing.assert_array_equal(read_shading(tmp_path / "result.json"), FOUR)


class TestTuningTables:
    """Red's table for the warm end rises from left to right, and the one for the cool end is flat."""

    @pytest.fixture
    def camera(self, tmp_path):
        tuning = json.loads((Path(__file__).parents[2] / "examples/cameras/tuning.json").read_text())
        ramp, flat = np.tile(1 + (np.arange(32) + 0.5) / 32, 32).tolist(), [1] * 1024
        tables = [{"ct": 3500, "table": ramp}, {"ct": 5500, "table": flat}]
        tuning |= {"target": "pisp", "algorithms": [*tuning["algorithms"], {"rpi.alsc": {"calibrations_Cr": tables}}]}
        path = tmp_path / "tuning.json"
        path.write_text(json.dumps(tuning))
        return Camera.load(path)

    @staticmethod
    def wall(light, red_gains=(1, 1), **options):
        """It is even after gains on red that run from the first at the left to the second at the right."""
        rgb = np.full((64, 64, 3), 0.2 * light)
        rgb[..., 0] /= np.linspace(*red_gains, 64)
        return Frame.from_bayer(mosaic_of(rgb, "RGGB"), "RGGB", 0, 1, **options)

    @staticmethod
    def slope(image):
        """Red at three quarters of the width over red at one quarter."""
        width = image.shape[1] // 2
        return image[:, width:, 0].mean() / image[:, :width, 0].mean()

    @pytest.mark.parametrize(("kelvin", "red_gains"), [(2900, (1, 2)), (4500, (1, 1.5)), (6500, (1, 1))])
    def test_they_follow_the_light(self, camera, kelvin, red_gains):
        frame = self.wall(camera.white_at(kelvin), red_gains, camera=camera)
        assert self.slope(apply_von_kries(frame, camera.white_at(kelvin))) == pytest.approx(1, abs=0.015)
        assert self.slope(make_thumbnail(frame, (4, 4)).pixels) == pytest.approx(1, abs=0.03)

    @pytest.mark.parametrize(
        ("mode", "red_gains"),
        [(SensorMode(hflip=True), (2, 1)), (SensorMode((500, 0, 500, 800), (1000, 800)), (1.5, 2))],
    )
    def test_they_follow_the_crop_and_flips(self, camera, mode, red_gains):
        frame = self.wall(camera.white_at(2900), red_gains, camera=camera, sensor_mode=mode)
        assert self.slope(make_thumbnail(frame, (4, 4)).pixels) == pytest.approx(1, abs=0.01)

    def test_they_come_with_a_given_or_baked_camera(self, camera, tmp_path):
        frame, model = self.wall(camera.white_at(2900)), tmp_path / "a.tflite"
        export_model(None, model, camera)
        for options in ({"camera": camera}, {"model": model}):
            estimate = estimate_illuminant(frame, **options)
            np.testing.assert_allclose(estimate, estimate_illuminant(replace(frame, camera=camera)), atol=1e-6)
            assert self.slope(apply_von_kries(frame, replace(estimate, rgb=camera.white_at(2900)))) > 1.3

    def test_rgb_and_corrected_mosaics_are_left_alone(self, camera):
        light = camera.white_at(2900)
        for frame in (
            Frame(np.full((64, 64, 3), light), camera=camera),
            self.wall(light, camera=camera, shading=False),
        ):
            assert self.slope(white_balance(frame)) == pytest.approx(1)
        estimate = estimate_illuminant(self.wall(light), camera, shading=False)
        assert self.slope(apply_von_kries(self.wall(light), estimate)) == pytest.approx(1)


@pytest.mark.parametrize("side", [2, 3, 4])
def test_a_block_takes_the_gain_at_its_centre(side):
    length = 8 * side
    y, x = np.indices((length, length)) / (length - 1)
    gains = np.array([[1, 2], [3, 4]])[..., None] * np.ones(3)
    frame = Frame.from_bayer(np.full(x.shape, 0.1), f"RGGB_{side}X{side}", 0, 1, shading=gains)
    by_block = (0.1 * (1 + x + 2 * y)).reshape(8, side, 8, side).mean(axis=(1, 3))
    pixels = make_thumbnail(frame, (4, 4), check_pixels=False).pixels
    np.testing.assert_allclose(pixels[..., 0], by_block[::2, ::2], rtol=1e-5)
    np.testing.assert_allclose(pixels[..., 2], by_block[1::2, 1::2], rtol=1e-5)


def test_a_map_that_is_filled_again_is_read_again():
    gains, pixels = np.ones((2, 2, 3), np.float32), np.full((8, 8, 3), 0.1)
    for red in (1, 2, 1):
        gains[..., 0] = red
        thumbnail = make_thumbnail(Frame(pixels, None, 0, 1, shading=gains), (1, 1))
        np.testing.assert_allclose(thumbnail.pixels[0, 0], [0.1 * red, 0.1, 0.1], rtol=1e-5)
