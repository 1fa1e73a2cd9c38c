import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from cc_sdk.cameras import Camera
from cc_sdk.cli.main import main
from cc_sdk.modelfile import load_model, zoo_names
from cc_sdk.runtime.classical import METHODS


@pytest.fixture(autouse=True)
def _in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(arguments):
    return CliRunner().invoke(main, arguments.split())


def test_export_needs_no_tensorflow():
    code = "import sys; sys.modules.update(tensorflow=None, keras=None); from cc_sdk.cli.main import main; main()"
    arguments = ["export", "--camera", "Nikon_D810", "--precision", "INT8", "-o", "new/AWB.ONNX"]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True)
    model = load_model("new/AWB.ONNX")
    assert (model.record.model, model.record.precision, model.camera.name) == ("chromanet", "int8", "nikon_d810")


def test_export_without_a_camera_takes_the_uncalibrated_weights():
    assert "chromanet_uncalibrated" in run("export -o awb.tflite").output
    assert load_model("awb.tflite").record.model == "chromanet_uncalibrated"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--camera nikon_d810 -o awb.bin", "ends in .tflite or .onnx"),
        ("--camera no_such_camera -o awb.tflite", "no_such_camera"),
        ("--model gray_world -o awb.tflite", "model=gray_world"),
        ("--model chromanet -o awb.tflite", "needs a camera"),
    ],
)
def test_export_refuses_in_one_line(arguments, message, tmp_path):
    result = run(f"export {arguments}")
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert message in result.output
    assert not list(tmp_path.iterdir())


def test_export_keeps_the_camera_file():
    Camera.load("nikon_d810").save("camera.onnx")
    assert "overwrite" in run("export --camera camera.onnx -o camera.onnx").output


def test_models_lists_every_name():
    names = [*zoo_names(), *METHODS]
    rows = [json.loads(line) for line in run("models --json").output.splitlines()]
    assert [row["name"] for row in rows] == names
    assert rows[names.index("chromanet")]["precisions"] == ["float32", "float16", "int8"]
    assert set(names) <= set(run("models").output.replace(",", " ").split())
