import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cc_sdk import Camera, CCError, Estimate, Estimator, Frame, apply_von_kries, export_model
from cc_sdk.cameras.sources.tuning import tuning_blocks
from cc_sdk.color import angle_deg
from cc_sdk.estimation.controls import Controls
from tests.frames.scenes import scene

ROOT = Path(__file__).parents[2]
TUNING = ROOT / "examples/cameras/tuning.json"
CAMERA = Camera.load("nikon_d810")
# As in Raspberry Pi's tuning files.
LIBCAMERA_MODES = {
    "auto": (2500, 8000),
    "incandescent": (2500, 3000),
    "tungsten": (3000, 3500),
    "fluorescent": (4000, 4700),
    "indoor": (3000, 5000),
    "daylight": (5500, 6500),
    "cloudy": (7000, 8600),
}


def lit_by(light):
    """A scene in which gray_world finds this light."""
    return scene().mean(axis=2, keepdims=True) * np.asarray(light)


def controlled(kelvin, duv=0.0, camera=CAMERA, **controls):
    return Estimator("gray_world", camera, **controls)(lit_by(Estimate.from_temperature(kelvin, camera, duv)))


def tuning_with(folder, modes):
    document = json.loads(TUNING.read_text())
    tuning_blocks(document)["rpi.awb"]["modes"] = modes
    (folder / "tuning.json").write_text(json.dumps(document))
    return Camera.load(folder / "tuning.json")


@pytest.mark.parametrize(("kelvin", "duv"), [(2000, 0), (2856, 0), (4100, 0.01), (6504, 0.0032), (12000, -0.02)])
def test_a_manual_light_has_the_chromaticity_that_colour_science_gives(kelvin, duv):
    import colour

    estimate = Estimate.from_temperature(kelvin, camera="nikon_d810", duv=duv)
    uv = colour.xy_to_UCS_uv(colour.XYZ_to_xy(np.linalg.solve(CAMERA.color_matrices.at(kelvin), estimate.rgb)))
    np.testing.assert_allclose(uv, colour.temperature.CCT_to_uv_Ohno2013([kelvin, duv]), atol=5e-5)
    assert (estimate.cct_kelvin, estimate.duv) == (pytest.approx(kelvin, rel=2e-4), pytest.approx(duv, abs=1e-5))
    assert (estimate.model, estimate.camera, estimate.expected_error_deg) == ("manual", CAMERA, None)


def test_a_manual_light_balances_a_grey_that_it_lit():
    lamp = Estimate.from_temperature(3200, CAMERA)
    assert angle_deg(apply_von_kries(lit_by(CAMERA.white_at(3200)), lamp).mean(axis=(0, 1)), [1, 1, 1]) < 0.01


def test_a_manual_light_is_not_applied_to_a_photograph(tmp_path):
    Image.fromarray((255 * scene()).astype(np.uint8)).save(tmp_path / "photo.jpg")
    with pytest.raises(CCError, match="finished photograph"):
        apply_von_kries(tmp_path / "photo.jpg", Estimate.from_temperature(3200, CAMERA))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((3200,), "calibrated camera"),
        ((0, CAMERA), "kelvin must be from"),
        ((np.nan, CAMERA), "finite"),
        ((3200, CAMERA, 0.2), "duv must be from"),
        ((1500, CAMERA, 0.04), "next to nothing"),
    ],
)
def test_an_impossible_manual_light_is_refused(arguments, cause):
    with pytest.raises(CCError, match=cause):
        Estimate.from_temperature(*arguments)


@pytest.mark.parametrize(("mode", "kelvin_range"), LIBCAMERA_MODES.items())
def test_a_mode_moves_a_light_to_its_nearest_end_and_keeps_the_tint(mode, kelvin_range):
    for kelvin, end in zip((2200, 12000), kelvin_range, strict=True):
        estimate = controlled(kelvin, -0.004, mode=mode.title())
        assert (estimate.cct_kelvin, estimate.duv) == (pytest.approx(end, rel=1e-3), pytest.approx(-0.004, abs=1e-5))


def test_a_light_that_the_controls_allow_is_not_touched():
    allowing = {"mode": "auto", "kelvin_range": (3000, 9000), "duv_range": (-0.01, 0.01), "warmth": 0.5}
    np.testing.assert_array_equal(controlled(7000, 0.004, **allowing).rgb, controlled(7000, 0.004).rgb)


@pytest.mark.parametrize("source", ["nikon_d810", "sony_imx135", "canon_5dsr", TUNING])
def test_any_colour_ends_inside_any_limits(source):
    camera, rng = Camera.load(source), np.random.default_rng(0)
    for _ in range(100):
        kelvin, duv = np.sort(1e6 / rng.uniform(60, 400, 2)), np.sort(rng.uniform(-0.02, 0.01, 2))
        controls = Controls(None, kelvin, duv, rng.choice([0, 0.4]))
        result = Estimate(controls.apply(10 ** rng.uniform(-2, 0, 3), camera), "limited", camera)
        assert kelvin[0] <= result.cct_kelvin <= kelvin[1]
        assert duv[0] <= result.duv <= duv[1]


@pytest.mark.parametrize("stage_light", [(1, 0.02, 0.02), (0.02, 1, 0.02), (0.02, 0.02, 1), (1, 0.05, 1), (1, 1, 0.02)])
def test_a_light_with_no_temperature_gets_one_from_a_mode(stage_light):
    rgb = Controls("incandescent").apply(np.array(stage_light), CAMERA)
    assert 2500 <= Estimate(rgb, "limited", CAMERA).cct_kelvin <= 3000


def test_warmth_leaves_its_share_of_the_cast_in():
    lamp, daylight = CAMERA.white_at(2856), CAMERA.daylight_white
    assert 1e6 / controlled(2856, warmth=0.3).cct_kelvin == pytest.approx(1e6 * (0.7 / 2856 + 0.3 / 6504), abs=0.1)
    red, green, blue = np.log(lamp / controlled(2856, warmth=0.3).rgb)
    assert red > green > blue
    assert red - blue == pytest.approx(0.3 * np.ptp(np.log(lamp / daylight)), rel=0.15)
    assert angle_deg(controlled(2856, warmth=1), daylight) < 0.05


def test_warmth_comes_after_the_mode_and_before_the_range():
    assert controlled(2000, mode="tungsten", warmth=0.5).cct_kelvin == pytest.approx(2 / (1 / 3000 + 1 / 6504), abs=2)
    assert controlled(2000, mode="tungsten", warmth=0.5, kelvin_range=(3000, 3800)).cct_kelvin == pytest.approx(
        3800, abs=2
    )


def test_a_fallback_obeys_the_controls():
    estimate = Estimator("gray_world", CAMERA, mode="tungsten")(np.zeros((32, 32, 3)))
    assert estimate.fallback
    assert estimate.cct_kelvin == pytest.approx(3500, abs=2)


def test_a_tuning_files_modes_win_wherever_the_profile_goes(tmp_path):
    camera = tuning_with(tmp_path, {"tungsten": {"lo": 2700, "hi": 2900}, "custom": {"lo": 9000, "hi": 9500}})
    camera.save(tmp_path / "profile.json")
    assert Camera.load(tmp_path / "profile.json") == camera
    for kept in (camera, tmp_path / "profile.json", camera.trimmed([camera.white_at(2856)], ["A"])):
        assert controlled(5000, camera=kept, mode="tungsten").cct_kelvin == pytest.approx(2900, abs=2)
        assert controlled(5000, camera=kept, mode="cloudy").cct_kelvin == pytest.approx(7000, abs=5)
    export_model("chromanet", tmp_path / "model.tflite", camera)
    assert 9000 <= Estimator(tmp_path / "model.tflite", mode="custom")(scene()).cct_kelvin <= 9500


def test_a_profile_saved_without_modes_has_the_usual_ones():
    old = ROOT / "tests/cameras/profile_v1_libcamera.json"
    assert controlled(5000, camera=old, mode="tungsten").cct_kelvin == pytest.approx(3500, abs=2)


@pytest.mark.parametrize("modes", [{"auto": {"lo": 2500}}, {"auto": {"lo": "low", "hi": 1}}, {"auto": 3}, ["auto"]])
def test_damaged_modes_are_refused(tmp_path, modes):
    with pytest.raises(CCError, match="mode"):
        tuning_with(tmp_path, modes)


def test_a_frame_may_bring_the_camera():
    estimator = pickle.loads(pickle.dumps(Estimator("gray_world", mode="cloudy")))
    assert estimator(Frame(lit_by(CAMERA.white_at(3000)), camera=CAMERA)).cct_kelvin == pytest.approx(7000, abs=5)


@pytest.mark.parametrize(
    "control", [{"mode": "auto"}, {"kelvin_range": (3000, 5000)}, {"duv_range": (0, 0)}, {"warmth": 0.1}]
)
@pytest.mark.parametrize("img", [scene(), (255 * scene()).astype(np.uint8)])
def test_each_control_says_that_it_needs_a_camera(control, img):
    with pytest.raises(CCError, match=f"{next(iter(control))} needs raw data and a calibrated camera"):
        Estimator("gray_world", **control)(img)


@pytest.mark.parametrize(
    "controls",
    [
        *({"mode": mode} for mode in ("sunny", "custom", "", 2)),
        *({"kelvin_range": kelvin} for kelvin in ((7000, 2500), (0, 5000), (2500, np.inf), 5000, (1, 2, 3))),
        *({"duv_range": duv} for duv in ((0.01, -0.01), (-10, 10), (np.nan, 0))),
        *({"warmth": warmth} for warmth in (-0.1, 30, np.nan, "some")),
        {"mode": "cloudy", "kelvin_range": (2500, 4000)},
    ],
)
def test_impossible_controls_are_refused_at_once(controls):
    with pytest.raises(CCError, match=f"Received: {list(controls)[-1]}="):
        Estimator("gray_world", CAMERA, **controls)


def test_a_limit_beyond_all_lights_limits_nothing():
    assert controlled(2200, kelvin_range=(1000, 50000)).cct_kelvin == pytest.approx(2200, abs=1)
    assert controlled(9000, kelvin_range=(1000, 5000)).cct_kelvin == pytest.approx(5000, abs=2)
    for outside in ((100, 400), (30000, 50000)):
        with pytest.raises(CCError, match="1500 to 25000"):
            controlled(3000, kelvin_range=outside)
