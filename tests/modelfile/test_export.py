import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
from ai_edge_litert.interpreter import Interpreter

from cc_sdk.cameras import Camera, builtin_names
from cc_sdk.color import angle_deg
from cc_sdk.errors import CCError
from cc_sdk.files import bundled_folder
from cc_sdk.modelfile import count_multiply_adds, export_model, load_model, tflite_graph, zoo, zoo_names
from cc_sdk.modelfile.contract import NO_SIGNAL_ERROR_DEG, CameraConstants
from tests.modelfile.thumbnails import CHROMANETS, FAR_CAMERA, camera_for, estimates, simulated_thumbnails

FORMATS = ("tflite", "onnx")
# Frozen files of an 8 x 8 network: 4 unpadded 3 x 3 filters, a mean, and dense layers of 3 and 1.
VERSION_1 = Path(__file__).parent / "version_1"


@pytest.fixture(params=FORMATS)
def path(request, tmp_path):
    return tmp_path / f"awb.{request.param}"


def test_the_zoo_is_complete():
    published = {"multires_cnn", "bianco_cnn", "mixed_pooling", "mixed_pooling_conv", "max_pooling"}
    assert set(zoo_names()) == {*CHROMANETS, "chromanet_large", "chromanet_map", *published}


@pytest.mark.parametrize(("name", "limit"), [("chromanet", 300_000), ("chromanet_large", 3_000_000)])
def test_sizes_with_a_camera(name, limit, path):
    assert len(export_model(name, path, FAR_CAMERA).content) < limit


@pytest.mark.parametrize("name", [*CHROMANETS, "chromanet_large"])
def test_the_onnx_graph_is_channels_first_with_no_operator_that_small_runtimes_lack(name):
    kinds = [node.op_type for node in onnx.load(zoo.zoo_folder(name) / "model.onnx").graph.node]
    assert kinds.count("Transpose") == 1
    assert not [kind for kind in kinds if kind.startswith(("Reduce", "Reshape", "Cast", "Less", "Greater"))]


def test_the_runtime_runs_the_bytes_that_export_writes(tmp_path):
    export_model("chromanet", tmp_path / "awb.tflite", FAR_CAMERA)
    assert (tmp_path / "awb.tflite").read_bytes() == load_model("ChromaNet", FAR_CAMERA).content


def test_a_stock_interpreter_finds_the_contract():
    camera = Camera.load(FAR_CAMERA)
    interpreter = Interpreter(model_content=load_model("chromanet", camera).content)
    interpreter.allocate_tensors()
    ends = interpreter.get_input_details() + interpreter.get_output_details()
    assert [(end["name"], end["shape"][[0, -1]].tolist(), end["dtype"]) for end in ends] == [
        ("image", [1, 3], np.float32),
        ("illuminant", [1, 3], np.float32),
        ("expected_error_deg", [1, 1], np.float32),
    ]
    by_name = interpreter.get_signature_runner()(image=np.zeros(ends[0]["shape"], np.float32))
    assert by_name["illuminant"][0] == pytest.approx(camera.daylight_white, abs=1e-6)
    assert by_name["expected_error_deg"] >= NO_SIGNAL_ERROR_DEG
    tensors = {tensor["name"]: tensor["index"] for tensor in interpreter.get_tensor_details()}
    assert interpreter.get_tensor(tensors["ccm/kernel"]).squeeze() == pytest.approx(camera.camera_to_reference)
    assert "ccm" in tensors


def test_the_onnx_file_is_valid_and_runs_in_opencv(tmp_path):
    model = export_model("chromanet", tmp_path / "awb.onnx", FAR_CAMERA)
    onnx.checker.check_model(tmp_path / "awb.onnx", full_check=True)
    graph = onnx.load(tmp_path / "awb.onnx").graph
    assert [output.name for output in graph.output] == ["illuminant", "expected_error_deg"]
    assert next(node.name for node in graph.node if node.op_type == "Conv") == "ccm"
    network = cv2.dnn.readNetFromONNX(str(tmp_path / "awb.onnx"))
    thumbnail = simulated_thumbnails(model)[0]
    network.setInput(thumbnail[None])
    assert angle_deg(network.forward("illuminant")[0], model.run(thumbnail)[0]) < 0.01


@pytest.mark.parametrize("camera", builtin_names())
def test_every_builtin_camera_exports_and_loads_again(camera, path):
    export_model(None, path, camera)
    loaded = load_model(path, camera)
    assert (loaded.record.model, loaded.camera.name) == ("chromanet", camera)


@pytest.mark.parametrize("name", zoo_names())
def test_degenerate_frames_give_a_colour_that_can_be_divided_by(name, path):
    model = export_model(name, path, camera_for(name))
    frames = np.zeros((6, *model.input_size, 3), np.float32)
    frames[1], frames[2, ..., 0], frames[3, ..., 2], frames[4, 0, 0], frames[5] = 1, 1, 1, 0.5, 1e-12
    results = estimates(model, frames)
    assert results.min() > 0
    assert np.linalg.norm(results, axis=1) == pytest.approx(1, abs=1e-5)
    assert angle_deg(results[0], model.camera.daylight_white if model.camera else (1, 1, 1)) < 1e-3


# A photograph's levels say where its tone curve bends and clips, so its network reads them.
@pytest.mark.parametrize("name", sorted(set(zoo_names()) - {"chromanet_srgb"}))
def test_exposure_does_not_matter(name):
    model = load_model(name, camera_for(name))
    thumbnails = simulated_thumbnails(model, 2)
    assert angle_deg(estimates(model, thumbnails), estimates(model, thumbnails * 1e-6)).max() < 0.01


def test_uncalibrated_weights_take_only_the_daylight_white_from_a_camera():
    without, with_camera = (load_model("chromanet_uncalibrated", camera) for camera in (None, FAR_CAMERA))
    thumbnails = simulated_thumbnails(without, 2)
    assert angle_deg(estimates(without, thumbnails), estimates(with_camera, thumbnails)).max() < 1e-4


def test_one_model_serves_many_threads():
    model = load_model("chromanet", FAR_CAMERA)
    thumbnails = simulated_thumbnails(model, 100)
    with ThreadPoolExecutor(8) as pool:
        in_parallel = [illuminant for illuminant, _ in pool.map(model.run, thumbnails)]
    assert np.array_equal(in_parallel, estimates(model, thumbnails))


def test_loading_a_zoo_model_imports_nothing_heavy_and_leaves_standard_error_alone():
    code = (
        "import os, sys; from cc_sdk.modelfile import load_model; del os.dup2; load_model('chromanet', 'nikon_d810');"
        "print(*{'onnx', 'onnxruntime', 'tensorflow', 'ai_edge_litert.schema_py_generated'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert result.stdout.strip() == ""
    assert [line for line in result.stderr.splitlines() if "XNNPACK" not in line] == []


@pytest.mark.parametrize("name", zoo_names())
def test_zoo_files_hold_no_paths(name):
    for file in zoo.zoo_folder(name).glob("model*"):
        assert not re.search(rb"site-packages|\.py\b[\x20-\x7e]{3}|/(home|root|tmp|work|Users)/", file.read_bytes())


def test_calibration_data_stays_out_of_an_exported_file(path):
    wavelengths = np.arange(380, 780, 0.5)
    curves = np.exp(-(((wavelengths[:, None] - (600, 535, 460)) / (40, 50, 40)) ** 2)) * (0.6, 1, 0.8)
    model = export_model("chromanet", path, Camera.from_sensitivities(wavelengths, curves))
    assert len(model.record.to_json()) < 4000
    assert load_model(path).camera.temperature(model.daylight_white)[0] == pytest.approx(6504, abs=50)


@pytest.mark.parametrize("tensor", ["ccm/kernel", "ccm_inverse/kernel", "daylight_white"])
def test_a_wrongly_baked_file_is_not_written(tensor, path, monkeypatch):
    right = CameraConstants.by_tensor_name

    def with_a_slip(constants):
        values = np.frombuffer(right(constants)[tensor], "<f4")
        slipped = values.reshape(3, -1).T if values.size == 9 else values[::-1]
        return right(constants) | {tensor: slipped.tobytes()}

    monkeypatch.setattr(CameraConstants, "by_tensor_name", with_a_slip)
    path.write_bytes(b"an earlier export")
    with pytest.raises(CCError, match="fails its check"):
        export_model("chromanet", path, FAR_CAMERA)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"an earlier export"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: b"not a model\n" * 20,
        lambda content: content[: len(content) // 2],
        lambda content: content[:-20],
        lambda content: content[: len(content) // 4] + bytes(len(content) // 4) + content[len(content) // 4 * 2 :],
        lambda content: content.replace(b'"probe_outputs":[[0', b'"probe_outputs":[0 '),
        lambda content: content.replace(b"probe_outputs", b"prove_outputs"),
    ],
)
def test_a_damaged_file_is_refused(damage, path):
    path.write_bytes(damage(export_model("chromanet", path, FAR_CAMERA).content))
    with pytest.raises(CCError, match=re.escape(str(path))):
        load_model(path)


@pytest.mark.parametrize(
    ("model", "camera", "message"),
    [
        ("chromanet", None, "needs a camera"),
        ("chromanet_srgb", FAR_CAMERA, "finished photographs"),
        ("chromanett", FAR_CAMERA, "model=chromanett"),
        ("missing.tflite", None, "No such file"),
        (5, None, "model=5"),
        (VERSION_1 / "model.tflite", "nikon_d810", "baked into it, here sony_imx135"),
        (VERSION_1 / "weights.keras", FAR_CAMERA, "cc-sdk export"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(model, camera, message):
    with pytest.raises(CCError, match=message):
        load_model(model, camera)


def test_reference_spaces_must_match():
    with pytest.raises(CCError, match="one reference space"):
        load_model("chromanet", replace(Camera.load(FAR_CAMERA), reference_space="xyz"))


def test_the_zoo_is_never_overwritten(tmp_path, monkeypatch):
    shutil.copytree(bundled_folder("models") / "chromanet", tmp_path / "chromanet")
    monkeypatch.setattr(zoo, "bundled_folder", lambda name: tmp_path)
    with pytest.raises(CCError, match="overwrite"):
        export_model("chromanet", tmp_path / "chromanet" / "model.tflite", FAR_CAMERA)


@pytest.mark.parametrize("file_format", FORMATS)
def test_version_1_files_still_run(file_format):
    model = load_model(VERSION_1 / f"model.{file_format}")
    illuminant, expected_error = model.run(np.full((8, 8, 3), (0.3, 0.5, 0.2)))
    expected = json.loads((VERSION_1 / "expected.json").read_text())
    assert [*illuminant, expected_error] == pytest.approx(expected, abs=1e-5)


def test_a_newer_format_is_refused(path):
    content = (VERSION_1 / f"model{path.suffix}").read_bytes()
    path.write_bytes(content.replace(b'"format_version":1}', b'"format_version":3}'))
    with pytest.raises(CCError, match=r"format_version=3\. Upgrade"):
        load_model(path)


def test_multiply_adds():
    ccm, convolution, dense, inverse = 8 * 8 * 9, 6 * 6 * 4 * 27, 4 * 3 + 4, 9
    assert count_multiply_adds((VERSION_1 / "model.tflite").read_bytes()) == ccm + convolution + dense + inverse


@pytest.mark.parametrize("precision", ["float32", "float16", "int8"])
def test_weights_start_on_16_byte_boundaries(precision):
    content = load_model("chromanet", FAR_CAMERA, precision).content
    start = np.frombuffer(content, np.uint8).ctypes.data
    buffers = [buffer.data for buffer in tflite_graph.unpack(content).buffers if buffer.data is not None]
    assert {(data.ctypes.data - start) % 16 for data in buffers} == {0}
