"""`estimate_light_map`, with the shipped weights."""

import numpy as np
import pytest
from skimage import data

import cc_sdk
from cc_sdk import Frame, estimate_light_map
from cc_sdk.color import angle_deg
from tests.estimation.two_lights import CAMERA, LAMP, WINDOW, at_pixels, photograph, raw_scene
from tests.frames.scenes import codes, lens, mosaic_of

SCENE, TRUTH = raw_scene()
LINEAR = {"encoding": "linear", "check_pixels": False}


def error_deg(lights, truth):
    return angle_deg(at_pixels(lights, truth.shape), truth).mean()


@pytest.mark.parametrize(
    ("image", "truth", "options"),
    [(SCENE, TRUTH, LINEAR | {"camera": CAMERA}), (SCENE, TRUTH, LINEAR), (*photograph(), {})],
    ids=["camera", "no camera", "photograph"],
)
def test_a_lamp_and_a_window_are_told_apart(image, truth, options):
    lights = estimate_light_map(image, **options)
    assert np.linalg.norm(lights.rgb, axis=-1) == pytest.approx(1)
    assert np.array_equal(lights.estimate, cc_sdk.estimate_illuminant(image, **options))
    assert error_deg(lights, truth) < 0.6 * angle_deg(lights.estimate, truth).mean()
    assert lights.spread_deg > 8


@pytest.mark.parametrize("light", [LAMP, WINDOW])
@pytest.mark.parametrize("name", ["astronaut", "chelsea"])
def test_a_face_and_fur_keep_their_colour_under_one_light(name, light):
    for lights in (
        estimate_light_map(raw_scene(light, light, name)[0], CAMERA),
        estimate_light_map(getattr(data, name)()),
    ):
        assert angle_deg(lights, lights.estimate).mean() < 1


@pytest.mark.parametrize("value", [0, 1023])
def test_no_signal_gives_a_flat_map_and_the_reason(value):
    lights = estimate_light_map(np.full((40, 60, 3), value, np.uint16), CAMERA, white_level=1023)
    assert lights.fallback == lights.estimate.fallback is not None
    assert angle_deg(lights, CAMERA.daylight_white).max() < 1e-6


def test_masked_cells_take_their_neighbours_light():
    mask, painted = np.ones(SCENE.shape[:2], bool), SCENE.copy()
    mask[48:96, 16:48] = mask[48:96, -48:-16] = False
    painted[~mask] = (0.1, 0.7, 0.1)
    lights = estimate_light_map(painted, CAMERA, mask=mask)
    assert np.array_equal(lights, estimate_light_map(SCENE, CAMERA, mask=mask))
    for columns in (slice(4, 12), slice(-12, -4)):
        around = lights.rgb[np.r_[12:16, 32:36], columns].mean(axis=(0, 1))
        assert angle_deg(lights.rgb[16:32, columns], around).mean() < 2


def test_a_small_selection_keeps_its_place_in_the_frame():
    frame, mask = np.zeros((720, 960, 3), np.float32), np.zeros((720, 960), bool)
    frame[:144, :192], mask[:144, :192] = SCENE, True
    lights = estimate_light_map(frame, CAMERA, mask=mask)
    assert angle_deg(lights.rgb[:, :2], LAMP).mean() < 5
    assert angle_deg(lights.rgb[:, 8:], WINDOW).mean() < 5


def test_every_form_of_a_frame_gives_the_same_map():
    expected = estimate_light_map(SCENE, CAMERA)
    shaded = SCENE / lens(*SCENE.shape[:2])
    mosaic = mosaic_of(codes(SCENE.repeat(2, 0).repeat(2, 1), 256, 16383), "RGGB")
    for lights in (
        estimate_light_map(SCENE[..., ::-1] * 1e-3, CAMERA, channel_order="bgr"),
        estimate_light_map(shaded, CAMERA, shading=lens(25, 33)),
        estimate_light_map(Frame.from_bayer(mosaic, "RGGB", 256, 16383), CAMERA, "chromanet_map"),
    ):
        assert angle_deg(lights, expected).mean() < 0.3


def test_a_correction_takes_the_options_that_the_map_was_made_with():
    shaded = SCENE[..., ::-1] / lens(*SCENE.shape[:2])[..., ::-1]
    options = {"channel_order": "bgr", "shading": lens(25, 33)}
    lights = estimate_light_map(shaded, CAMERA, **options)
    balanced = cc_sdk.apply_von_kries(shaded, lights)[..., ::-1]
    assert balanced == pytest.approx(SCENE * at_pixels(lights.gains, SCENE.shape), rel=0.01, abs=1e-5)


@pytest.mark.parametrize("suffix", ["tflite", "onnx"])
def test_an_exported_file_gives_the_same_map(suffix, tmp_path):
    model = cc_sdk.export_model("chromanet_map", tmp_path / f"map.{suffix}", CAMERA)
    expected = estimate_light_map(SCENE, CAMERA)
    assert len(model.content) <= 600_000
    assert (
        angle_deg(model.run_map(cc_sdk.make_thumbnail(Frame(SCENE, **LINEAR), (48, 48)).pixels)[1], expected).max()
        < 0.01
    )
    assert angle_deg(estimate_light_map(SCENE, model=tmp_path / f"map.{suffix}"), expected).max() < 0.01
    assert angle_deg(model.run_map(np.zeros((48, 48, 3)))[1], CAMERA.daylight_white).max() < 0.001


def test_the_exported_map_holds_the_zoos_chromanet():
    own, zoo = (cc_sdk.Estimator(name, CAMERA)(SCENE) for name in ("chromanet_map", "chromanet"))
    assert angle_deg(own, zoo) < 0.01, "scripts/update_zoo.py gives the map each new chromanet"


def test_a_file_whose_map_is_wrong_is_refused(tmp_path):
    model = cc_sdk.export_model("chromanet_map", tmp_path / "map.tflite", CAMERA)
    first = f'"probe_maps":[{model.record.probe_maps[0]}'
    (tmp_path / "map.tflite").write_bytes(model.content.replace(first.encode(), first.replace("[0", "[1").encode()))
    with pytest.raises(cc_sdk.CCError, match="its light map is up to"):
        estimate_light_map(SCENE, model=tmp_path / "map.tflite")
