"""`cc-sdk export --target libcamera`, read and run the way that libcamera's awb_nn.cpp does."""

import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from cc_sdk import Camera
from cc_sdk.cameras import tuning_blocks
from cc_sdk.modelfile import load_model
from cc_sdk.targets.libcamera import DEFAULT_MODEL, PiTuning, run_libcamera_model, stock_tunings
from tests.frames.scenes import LIGHT, scene
from tests.targets.tools import export

EXAMPLE = Path(__file__).parents[2] / "examples/cameras/tuning.json"


def write_tuning(folder, target="pisp", **awb):
    document = json.loads(EXAMPLE.read_text()) | {"target": target}
    tuning_blocks(document)["rpi.awb"].update(awb)
    (folder / "sensor.json").write_text(json.dumps(document))
    return folder / "sensor.json"


def exported(tuning, folder, *arguments):
    result = export("--target", "libcamera", "--camera", tuning, "-o", folder / "awb.tflite", *arguments)
    assert result.exit_code == 0, result.output
    return (folder / "awb.tflite").read_bytes(), json.loads((folder / "awb_tuning.json").read_text())


def curve(block, kelvin):
    points = np.reshape(block["ct_curve"], (-1, 3))
    return np.stack([np.interp(kelvin, points[:, 0], points[:, column]) for column in (1, 2)], axis=-1)


def canonical(block, rgb):
    return rgb * [block.get("sensitivity_r", 1), 1, block.get("sensitivity_b", 1)]


def rendered(block, rgb):
    red, blue = curve(block, 5000)
    return canonical(block, rgb) / [red, 1, blue] @ np.reshape(block["ccm"], (3, 3)).T


@pytest.mark.parametrize(
    ("target", "size", "precision"),
    [("pisp", (32, 32), "float32"), ("bcm2835", (12, 16), "float16"), ("pisp", (32, 32), "int8")],
)
def test_the_answer_is_the_point_of_the_curve_nearest_to_the_networks_light(tmp_path, target, size, precision):
    tuning = write_tuning(tmp_path, target, sensitivity_r=1.1, sensitivity_b=0.93)
    content, document = exported(tuning, tmp_path, "--precision", precision)
    interpreter = Interpreter(model_content=content)
    tensors = interpreter.get_input_details() + interpreter.get_output_details()
    assert [(*t["shape"], t["dtype"]) for t in tensors] == [(1, *size, 3, np.float32), (1, np.float32), (1, np.float32)]

    block, camera = tuning_blocks(document)["rpi.nn.awb"], Camera.load(tuning)
    model, candidates = load_model(DEFAULT_MODEL, camera, precision), np.arange(2800, 7501.0)
    frames = np.array([scene(*size, seed) / LIGHT * camera.white_at(3000 + 700 * seed) for seed in range(6)])
    found = run_libcamera_model(content, rendered(block, frames), np.full(6, 400))
    for frame, kelvin in zip(frames, found, strict=True):
        light = canonical(block, model.run(cv2.resize(frame, model.input_size[::-1]))[0])
        nearest = np.linalg.norm(curve(block, candidates) - light[::2] / light[1], axis=1).argmin()
        assert 1e6 / kelvin == pytest.approx(1e6 / candidates[nearest], abs=2 if precision == "int8" else 0.3)


def test_clipped_zones_are_left_out_and_no_frame_leaves_the_curve(tmp_path):
    content, document = exported(EXAMPLE, tmp_path)
    block = tuning_blocks(document)["rpi.nn.awb"]
    frames = np.array([scene(32, 32) / LIGHT * Camera.load(EXAMPLE).white_at(4200) / 2] * 5)
    frames[0, :10], frames[1, :10], frames[3], frames[4] = 0, 1, 0, 1
    zones = rendered(block, frames)
    zones[2, :10] = (1, 0.6, 0.9)
    masked, blown, clipped_by_tools, black, white = run_libcamera_model(content, zones, [400, 0, np.nan, 400, 1e6])
    assert 2800 < masked == blown == clipped_by_tools < 7500
    assert black == white == pytest.approx(6504, abs=200)


@pytest.mark.parametrize(("model", "reads_lux"), [([], True), (["--model", "chromanet"], False)])
def test_a_warm_bulb_is_answered_below_the_curve_and_only_the_default_reads_lux(tmp_path, model, reads_lux):
    (tmp_path / "imx708.json").write_text(json.dumps(stock_tunings()["pisp/imx708"]))
    content, document = exported(tmp_path / "imx708.json", tmp_path, *model)
    # The curve starts at 2964 K. Its first segment, extended, has this white at 2600 K.
    greys = np.random.default_rng(0).uniform(0.05, 0.6, (32, 32, 1))
    zones = rendered(tuning_blocks(document)["rpi.nn.awb"], greys * (0.82, 1, 0.252))
    dim, unknown, bright = run_libcamera_model(content, np.array([zones] * 3), [30, 400, 20000])
    assert max(dim, unknown) < 2850
    assert (dim != bright) == reads_lux


@pytest.mark.parametrize("kelvin", [2300, 2600, 9000])
def test_the_answer_covers_the_modes_on_the_curves_extensions(tmp_path, kelvin):
    modes = {"auto": {"lo": 2500, "hi": 8000}, "candle": {"lo": 2200, "hi": 2500}, "shade": {"lo": 7000, "hi": 9500}}
    curve = [3000, 0.70, 0.32, 4000, 0.56, 0.45, 6000, 0.42, 0.60, 7000, 0.39, 0.64]
    tuning = write_tuning(tmp_path, ct_curve=curve, modes=modes)
    # By hand, along the first and the last segment.
    red, blue = {2300: (0.798, 0.229), 2600: (0.756, 0.268), 9000: (0.33, 0.72)}[kelvin]
    candidates, scores = PiTuning.read(tuning).curve_scores()
    assert candidates[(scores @ [red, 1, blue]).argmax()] == pytest.approx(kelvin, rel=0.003)
    assert candidates[[0, -1]] == pytest.approx([2200, 9500])


def test_no_answer_has_a_negative_gain_however_wide_a_mode_is(tmp_path):
    curve = [3000, 0.70, 0.32, 3100, 0.66, 0.36, 7000, 0.39, 0.64]
    tuning = PiTuning.read(write_tuning(tmp_path, ct_curve=curve, modes={"auto": {"lo": 1200, "hi": 50000}}))
    # Blue reaches 0 at 2200 K, and red at 12633 K.
    assert tuning.curve_scores()[0][[0, -1]] == pytest.approx([2200, 12633], rel=0.01)


def test_an_earlier_pis_stock_curve_gets_the_later_profile_and_an_edited_one_its_own(tmp_path):
    def daylight(document):
        (tmp_path / "imx219.json").write_text(json.dumps(document))
        return PiTuning.read(tmp_path / "imx219.json").camera.daylight_white

    older, later = (stock_tunings()[f"{isp}/imx219"] for isp in ("vc4", "pisp"))
    assert daylight(older) == pytest.approx(daylight(later))
    older["rpi.awb"]["ct_curve"][1] += 0.01
    assert daylight(older) == pytest.approx(Camera.load(tmp_path / "imx219.json").daylight_white)
    assert daylight(older) != pytest.approx(daylight(later), abs=0.02)


def test_the_copy_enables_the_network_in_place_of_the_search_and_keeps_the_rest(tmp_path):
    modes = {"indoor": {"lo": 3000, "hi": 5000}, "auto": {"lo": 2500, "hi": 8000}}
    tuning = write_tuning(tmp_path, speed=0.2, modes=modes, priors=[])
    before = tuning.read_text()
    document = exported(tuning, tmp_path, "--path-on-pi", "/home/pi/awb.tflite")[1]
    blocks, original = tuning_blocks(document), tuning_blocks(json.loads(before))
    assert list(blocks) == ["rpi.black_level", "rpi.awb", "rpi.nn.awb", "rpi.ccm"]
    block = blocks.pop("rpi.nn.awb")
    assert blocks == original | {"rpi.awb": original["rpi.awb"] | {"enabled": False}}
    assert (block["enabled"], block["enable_nn"], block["model"]) == (True, 1, "/home/pi/awb.tflite")
    assert (block["speed"], list(block["modes"]), "priors" in block) == (0.2, ["indoor", "auto"], False)
    assert tuning.read_text() == before
    assert exported(tmp_path / "awb_tuning.json", tmp_path / "again", "--path-on-pi", block["model"])[1] == document


def test_a_version_1_file_with_no_modes_and_a_zero_in_its_matrix_is_made_acceptable(tmp_path):
    blocks = tuning_blocks(json.loads(EXAMPLE.read_text()))
    blocks["rpi.ccm"]["ccms"] = [{"ct": 5000, "ccm": [1.75, -0.75, 0, -0.2, 1.55, -0.35, 0, -0.6, 1.6]}]
    (tmp_path / "old.json").write_text(json.dumps(blocks))
    content, document = exported(tmp_path / "old.json", tmp_path)
    block = document["rpi.nn.awb"]
    assert all(block["ccm"])
    assert (block["modes"], block["model"]) == ({"auto": {"lo": 2800, "hi": 7500}}, str(tmp_path / "awb.tflite"))
    assert Interpreter(model_content=content).get_input_details()[0]["shape"].tolist() == [1, 12, 16, 3]


@pytest.mark.parametrize(
    ("tuning", "arguments", "cause"),
    [
        ({"bayes": 0}, "", "NoIR"),
        ({"target": "rkisp1"}, "", "target='rkisp1'"),
        ({"ct_curve": [2800, 0.72, 0.31, 4600, 0.47, 0.5]}, "", "5000 K"),
        ({}, "-o awb.onnx", ".tflite"),
        ({}, "-o awb.TFLITE", "lower case"),
        ({}, "--path-on-pi awb.tflite", "absolute"),
        ({}, "--camera nikon_d810", "tuning file"),
        ({}, "--model chromanet_srgb", "photographs"),
    ],
)
def test_what_libcamera_would_not_run_is_refused(tmp_path, monkeypatch, tuning, arguments, cause):
    monkeypatch.chdir(tmp_path)
    path = write_tuning(tmp_path, **tuning)
    result = export("--target", "libcamera", "--camera", path, "-o", "awb.tflite", *arguments.split())
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [path])
    assert cause in result.output


def test_the_copy_never_overwrites_the_tuning_file(tmp_path):
    path = write_tuning(tmp_path).rename(tmp_path / "awb_tuning.json")
    assert "overwrite" in export("--target", "libcamera", "--camera", path, "-o", tmp_path / "awb.tflite").output


def test_an_earlier_copy_is_replaced_only_if_nobody_edited_it(tmp_path):
    exported(EXAMPLE, tmp_path)
    document = exported(EXAMPLE, tmp_path, "--path-on-pi", "/home/pi/awb.tflite")[1]
    tuning_blocks(document)["rpi.nn.awb"]["speed"] = 0.123
    for text in (json.dumps(document), EXAMPLE.read_text(), "notes"):
        (tmp_path / "awb_tuning.json").write_text(text)
        assert "Remove it" in export("--target", "libcamera", "--camera", EXAMPLE, "-o", tmp_path / "awb.tflite").output
        assert (tmp_path / "awb_tuning.json").read_text() == text


def test_neither_export_needs_tensorflow(tmp_path):
    code = "import sys; sys.modules.update(tensorflow=None, keras=None); from cc_sdk.cli.main import main; main()"
    for arguments in (["--target", "LibCamera", "-o", "awb.tflite"], ["--bundle", "bundle"]):
        subprocess.run(
            [sys.executable, "-c", code, "export", "--camera", EXAMPLE, *arguments], cwd=tmp_path, check=True
        )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["awb.tflite", "awb_tuning.json", "bundle"]


def test_raspberry_pis_own_files(real_data, tmp_path):
    for name in ("pisp/imx477", "vc4/imx219", "vc4/imx378"):
        document = exported(real_data / f"calibration/libcamera/{name}.json", tmp_path / name)[1]
        names = [name for entry in document["algorithms"] for name, block in entry.items() if block.get("enabled", 1)]
        assert [name for name in names if name.endswith("awb")] == ["rpi.nn.awb"]
