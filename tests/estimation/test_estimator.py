import io
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from cc_sdk import Camera, CCError, Estimator, Frame, LightMap, estimate_illuminant, export_model, read_frame, render
from cc_sdk.color import angle_deg
from cc_sdk.correction.von_kries import apply_von_kries
from tests.cameras.sensors import sensitivities
from tests.frames.scenes import LIGHT, codes, mosaic_of, packed, scene

SAMPLE = Path(__file__).parents[2] / "examples" / "sample.dng"
PHOTO = (255 * (scene() / LIGHT) ** 0.45).astype(np.uint8)


def test_the_estimate_of_a_grey_card():
    estimate = estimate_illuminant(np.full((4, 4, 3), (114, 164, 124)), model="Gray_World", black_level=64)
    np.testing.assert_allclose(np.asarray(estimate), np.array([5, 10, 6]) / np.sqrt(161), rtol=1e-6)
    np.testing.assert_allclose(estimate.gains, [2, 1, 1 / 0.6], rtol=1e-6)
    assert estimate.model == "gray_world"
    assert estimate.cct_kelvin is estimate.duv is estimate.expected_error_deg is estimate.fallback is None
    assert estimate.to_as_shot_neutral() == pytest.approx((0.5, 1, 0.6))
    assert estimate.to_rawpy_user_wb() == pytest.approx([2, 1, 1 / 0.6, 1])
    assert estimate.to_libcamera()["ColourGains"] == pytest.approx((2, 1 / 0.6))


@pytest.mark.parametrize(
    ("img", "options", "model"),
    [
        (scene(), {"camera": "nikon_d810"}, "chromanet"),
        (SAMPLE, {}, "chromanet"),
        (PHOTO, {"camera": "nikon_d810"}, "chromanet"),
        (scene(), {}, "chromanet_uncalibrated"),
        (PHOTO, {"encoding": "linear"}, "chromanet_uncalibrated"),
        (PHOTO, {}, "chromanet_srgb"),
        (PHOTO / 255, {"encoding": "srgb"}, "chromanet_srgb"),
    ],
)
def test_which_model_runs(img, options, model):
    estimate = estimate_illuminant(img, **options)
    assert estimate.model == model
    assert (estimate.cct_kelvin is not None) == (model == "chromanet")


def test_a_given_camera_wins():
    assert estimate_illuminant(SAMPLE, "sony_imx135").camera == Camera.load("sony_imx135")


def test_models_and_cameras_that_do_not_fit(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "a.jpg")
    for img, options, message in [
        (scene(), {"model": "chromanet"}, "needs a camera"),
        (tmp_path / "a.jpg", {"camera": "nikon_d810"}, "finished photograph"),
        (SAMPLE, {"model": "chromanet_srgb"}, "finished photograph"),
        (scene(), {"model": "best"}, "model=best"),
        (scene(), {"model": ["chromanet"]}, "A model is"),
        (scene(), {"camera": np.eye(3)}, "A camera is"),
    ]:
        with pytest.raises(CCError, match=message):
            estimate_illuminant(img, **options)


def test_an_exported_file_keeps_to_its_camera(tmp_path):
    path = tmp_path / "awb.tflite"
    for name in ("canon_5dsr", "sony_imx135"):
        export_model("chromanet", path, name)
        assert estimate_illuminant(scene(), model=path).to_dict() == estimate_illuminant(scene(), name).to_dict()
    with pytest.raises(CCError, match="baked into it"):
        Estimator(path, "nikon_d810")
    with pytest.raises(CCError, match="exported for sony_imx135"):
        estimate_illuminant(SAMPLE, model=path)


@pytest.mark.parametrize("scale", [1e-60, 1e-9, 65535, 1e60])
def test_scale_does_not_matter(scale):
    assert angle_deg(estimate_illuminant(scene() * scale, "canon_5d"), estimate_illuminant(scene(), "canon_5d")) < 1e-3


def test_rgb_bayer_and_raw10_agree():
    rgb, estimator = codes(scene(768, 1024)), Estimator(camera="canon_5dsr")
    frames = [Frame.from_bayer(mosaic_of(rgb, name), name, 64, 1023) for name in ("RGGB", "GRBG", "GBRG", "BGGR")]
    frames.append(Frame.from_mipi(packed(mosaic_of(rgb, "RGGB")), 1024, 768, 10, "RGGB", 64))
    assert angle_deg([estimator(frame) for frame in frames], estimator(rgb, 64, 1023)).max() < 0.3


@pytest.mark.parametrize("model", ["chromanet", "gray_edge"])
def test_a_fallback_is_the_cameras_daylight(model):
    estimate = estimate_illuminant(np.zeros((8, 8, 3)), "sony_imx135", model)
    assert estimate.fallback
    assert angle_deg(estimate, Camera.load("sony_imx135").daylight_white) < 1e-6


def test_threads_share_an_estimator():
    estimator, scenes = Estimator(camera="canon_5dsr"), [scene(seed=seed) for seed in range(32)]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(estimator, scenes)), [estimator(image) for image in scenes])


def test_a_first_estimate_imports_nothing_heavy():
    code = "import sys, cc_sdk; cc_sdk.estimate_illuminant([[[1, 2, 1]]], 'canon_5dsr'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"keras", "tensorflow", "scipy", "onnx", "onnxruntime", "rawpy", "tifffile", "PIL"} & set(modules)


def test_the_sample_renders_like_the_photograph_it_was_made_from():
    import skimage.data

    frame = read_frame(SAMPLE)
    estimate = estimate_illuminant(frame)
    truth = frame.camera.white_at(2856)
    assert angle_deg(estimate, truth) < 4
    picture = render(replace(frame, orientation=6), replace(estimate, rgb=truth))
    original = np.rot90(skimage.data.astronaut()[:384], -1)
    assert np.abs(picture - original.astype(int)).mean() < 12


def test_real_files(real_data):
    estimates = {}
    for name, facts in json.loads((real_data / "raw" / "probe.json").read_text()).items():
        options = {} if name.startswith("dng") else {"black_level": facts["black"], "white_level": facts["white"]}
        if name.startswith("bayer"):
            options |= {"size": (facts["width"], facts["height"]), "bits": facts["bits"], "pattern": facts["pattern"]}
        if name.startswith("wrong"):
            with pytest.raises(CCError, match="not sensor data"):
                read_frame(real_data / "raw" / name)
            continue
        frame = read_frame(real_data / "raw" / name, **options)
        assert (frame.pattern, frame.black_level, frame.white_level) == (
            facts["pattern"],
            facts["black"],
            facts["white"],
        )
        estimates[name] = estimate = estimate_illuminant(frame)
        assert (estimate.fallback is not None) == ("dark" in name)
        # The Canon's chart is under another light than the rest of its scene.
        if (truth := facts.get("chart_neutral") or facts.get("ground_truth_rgb")) and "canon" not in name:
            assert angle_deg(estimate, truth) < 5
    roses = [estimate for name, estimate in estimates.items() if "rose" in name]
    assert angle_deg(roses, roses[0]).max() < 0.01
    with pytest.raises(CCError, match="black_level"):
        estimate_illuminant(real_data / "raw" / "png" / "simplecube_00_0007.png", encoding="linear")


def test_a_profile_without_channel_gains_never_steers_an_estimate(tmp_path):
    wavelengths, curves = sensitivities()
    camera = Camera.from_sensitivities(wavelengths, curves / curves.max(axis=0))
    for estimate in (estimate_illuminant(scene(), camera), estimate_illuminant(Frame(scene(), camera=camera))):
        assert estimate.to_dict() == estimate_illuminant(scene()).to_dict()
    with pytest.raises(CCError, match=r"equal peaks.*--grey"):
        Estimator("chromanet", camera)
    with pytest.raises(CCError, match="equal peaks"):
        export_model(None, tmp_path / "a.tflite", camera)


def test_raw_files_and_photographs_do_not_share_an_estimate(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "a.jpg")
    for source, target in ((SAMPLE, tmp_path / "a.jpg"), (tmp_path / "a.jpg", SAMPLE)):
        with pytest.raises(CCError, match="own colour space"):
            apply_von_kries(target, estimate_illuminant(source))


def test_render_takes_a_plain_triple():
    estimate = estimate_illuminant(SAMPLE)
    np.testing.assert_array_equal(render(SAMPLE, estimate.rgb.tolist()), render(SAMPLE, estimate))


def test_an_estimator_can_be_sent_to_another_process():
    estimator = Estimator(camera="nikon_d810")
    assert pickle.loads(pickle.dumps(estimator))(scene()).to_dict() == estimator(scene()).to_dict()


def test_kelvin_is_a_control():
    estimate = pickle.loads(pickle.dumps(Estimator(kelvin=3200, duv=0.002)))(SAMPLE)
    assert (estimate.cct_kelvin, estimate.duv) == pytest.approx((3200, 0.002), rel=0.01)
    assert estimate.model == "manual"


def test_results_print_what_a_person_wants_to_see():
    estimate = estimate_illuminant(np.full((4, 4, 3), (50.0, 100, 25)), model="gray_world")
    assert "gains=(2.0, 1.0, 4.0), model='gray_world'" in repr(estimate)
    assert "cct_kelvin=3200," in repr(Estimator(kelvin=3200)(SAMPLE))
    assert repr(read_frame(SAMPLE)).startswith("Frame(shape=(384, 512), dtype='uint16', pattern='RGGB', black_level=")
    lights = LightMap([[(1, 1, 0.25), (0.25, 1, 0.25)]], estimate, (100, 200))
    assert repr(lights).startswith("LightMap(shape=(1, 2, 3), spread_deg=")
    picture = np.asarray(Image.open(io.BytesIO(lights._repr_png_())))
    assert picture.shape == (128, 256, 3)
    assert picture[0, 0].argmax() == picture[0, -1].argmin() == 0
