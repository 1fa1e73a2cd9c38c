"""`cc-sdk export --bundle`, built and run as an integrator would."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from cc_sdk import Camera, Estimator, read_frame
from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg
from cc_sdk.frames.patterns import bayer_cfa
from tests.frames.scenes import codes, mosaic_of, packed, scene
from tests.targets.tools import STRICT_C99, export, require, run, tool

LAYOUT = "--size 640x480 --bits 10 --packed --stride 832 --pattern bggr --black-level 64"
WARM_VECTOR = {
    "size": (320, 240),
    "bits": 10,
    "packed": True,
    "stride_bytes": 416,
    "pattern": "BGGR",
    "black_level": 64,
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def build(bundle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    run(tool("cmake"), "-S", bundle, "-B", folder, f"-DCMAKE_C_FLAGS={' '.join(STRICT_C99)}")
    run("cmake", "--build", folder)
    return folder


@pytest.fixture
def onnx_runtime(build):
    require((build / "libcc_model.a").exists(), "ONNX Runtime's C package (name its folder in CMAKE_PREFIX_PATH)")


@pytest.fixture
def estimate_in_c(bundle, build, tmp_path):
    (tmp_path / "dump.raw").write_bytes(packed(mosaic_of(codes(2 * scene(480, 640)), "BGGR"), padding=32))

    def estimate(options=LAYOUT, model=None, dump=tmp_path / "dump.raw"):
        files = [model, dump] if model else [dump]
        return subprocess.run([build / "cc_estimate", *files, *options.split()], capture_output=True, text=True)

    return estimate


def test_the_program_prints_what_python_estimates(estimate_in_c, bundle, tmp_path):
    printed = {name: np.array(rest, float) for name, *rest in map(str.split, estimate_in_c().stdout.splitlines())}
    layout = {"size": (640, 480), "bits": 10, "packed": True, "stride_bytes": 832, "pattern": "BGGR"}
    expected = Estimator(bundle / "model.tflite")(read_frame(tmp_path / "dump.raw", black_level=64, **layout))
    assert angle_deg(printed["illuminant"], expected) < 0.01
    np.testing.assert_allclose(printed["gains"], expected.gains, rtol=1e-3)
    np.testing.assert_allclose(printed["gains_q4_8"], 256 * expected.gains, atol=0.6)
    assert printed["cct_kelvin"][0] == pytest.approx(expected.cct_kelvin, rel=0.003)
    assert printed["expected_error_deg"][0] == pytest.approx(expected.expected_error_deg, abs=0.02)


@pytest.mark.parametrize(
    ("pattern", "options"),
    [
        ("RGGB_2X2", "--bits 10 --byte-order big --shading map.npy"),
        ("GRBG", "--bits 10 --byte-order big --curve curve.npy --shading none"),
        ("RGGB", "--bits 10 --byte-order big --mode Tungsten --warmth 0.4 --duv-range -0.001,0.001"),
        ("BGGR", "--bits 10 --byte-order big --sensor-size 3280x2464 --sensor-crop 1000,752,1280,960 --flip h"),
    ],
)
def test_the_program_takes_the_command_lines_options(estimate_in_c, bundle, tmp_path, monkeypatch, pattern, options):
    monkeypatch.chdir(tmp_path)
    mosaic_of(codes(scene(480, 640)), bayer_cfa(pattern)).astype(">u2").tofile("big.raw")
    np.save("map.npy", np.random.default_rng(0).uniform(1, 3, (13, 17, 4)))
    np.save("curve.npy", [(0, 0), (300, 300), (1023, 4000)])
    options += f" --size 640x480 --pattern {pattern} --black-level 64"
    in_python = CliRunner().invoke(main, f"estimate big.raw --json --model '{bundle}/model.tflite' {options}").stdout
    in_c = estimate_in_c(options, dump="big.raw").stdout.split()[1:4]
    assert angle_deg(np.array(in_c, float), json.loads(in_python)["rgb"]) < 0.01


def test_the_program_refuses_a_file_with_more_rows_than_stated(estimate_in_c):
    assert "does not fit" in estimate_in_c(f"{LAYOUT} --size 640x240").stderr


def test_the_program_says_when_there_is_no_signal(estimate_in_c):
    lines = estimate_in_c(f"{LAYOUT} --black-level 1023 --white-level 1024").stdout.splitlines()
    assert lines[-1] == "fallback the frame is black or fully masked"
    assert angle_deg(np.array(lines[0].split()[1:], float), Camera.load("sony_imx135").daylight_white) < 0.01


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"options": LAYOUT.replace("--stride 832", "")}, "stride"),
        ({"options": LAYOUT.replace("--black-level 64", "")}, "black level"),
        ({"options": f"{LAYOUT} --black-level 64,5"}, "black level"),
        ({"options": f"{LAYOUT} --pattern MONO"}, "value: --pattern"),
        ({"options": f"{LAYOUT} --size"}, "value: --size"),
        ({"options": f"{LAYOUT} --pattern GRBG"}, "likely RGGB"),
        ({"options": f"{LAYOUT} --pattern BGGR_2X2"}, "likely BGGR,"),
        ({"options": f"{LAYOUT} --black-level 64,0,0,0"}, "one number for all"),
        ({"options": f"{LAYOUT} --shading {__file__}"}, "must be a .npy file"),
        ({"options": f"{LAYOUT} --sensor-crop 0,0,640,480"}, "inside its sensor"),
        ({"dump": "missing.raw"}, "missing.raw"),
        ({"options": f"{LAYOUT} --mode sunny"}, "value: --mode"),
        ({"options": f"{LAYOUT} --kelvin-range 7000,2500"}, "lowest first"),
        ({"options": f"{LAYOUT} --kelvin-range 0,0"}, "value: --kelvin-range"),
        ({"options": f"{LAYOUT} --warmth 30%"}, "value: --warmth"),
    ],
)
def test_the_program_refuses_bad_input_by_name(estimate_in_c, arguments, cause):
    result = estimate_in_c(**arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


@pytest.mark.usefixtures("onnx_runtime")
def test_the_program_also_runs_a_model_file(estimate_in_c, bundle):
    options = f"{LAYOUT} --warmth 0.3 --kelvin-range 2000,4000"
    lights = [estimate_in_c(options, model).stdout.split()[1:4] for model in (None, bundle / "model.onnx")]
    assert angle_deg(*np.array(lights, float)) < 0.01
    assert "ONNX Runtime" in estimate_in_c(model=__file__).stderr


@pytest.mark.usefixtures("onnx_runtime")
def test_the_vectors_pass_and_catch_another_cameras_model(bundle, build, tmp_path):
    assert run(build / "cc_check_vectors", cwd=bundle).count("ok     model") == 4
    export("--camera", "nikon_d810", "-o", tmp_path / "other.onnx")
    result = subprocess.run([build / "cc_check_vectors", tmp_path / "other.onnx"], cwd=bundle, capture_output=True)
    assert (result.returncode, result.stdout.count(b"FAILED model")) == (1, 4)


def test_the_vectors_catch_a_changed_frame(bundle, build, tmp_path):
    shutil.copytree(bundle, tmp_path, dirs_exist_ok=True)
    frame = tmp_path / "vectors/warm_raw10.raw"
    frame.write_bytes(frame.read_bytes()[416:] + bytes(416))
    result = subprocess.run([build / "cc_check_vectors"], cwd=tmp_path, capture_output=True)
    assert (result.returncode, result.stdout.count(b"FAILED thumbnail")) == (1, 1)


def test_the_vectors_catch_a_trunk_whose_outputs_are_exchanged(bundle, build, tmp_path):
    shutil.copytree(bundle, tmp_path, dirs_exist_ok=True)
    for number in (0, 1):
        shutil.copy(bundle / f"vectors/trunk_output_{number}.i8", tmp_path / f"vectors/trunk_output_{1 - number}.i8")
    result = subprocess.run([build / "cc_check_vectors"], cwd=tmp_path, capture_output=True)
    assert (result.returncode, result.stdout.count(b"FAILED around NPU")) == (1, 1)


def test_the_readmes_commands_need_only_a_compiler_and_pass_on_a_cortex_m(bundle, tmp_path):
    tool("arm-none-eabi-gcc"), tool("qemu-system-arm")
    shutil.copytree(bundle, tmp_path, dirs_exist_ok=True)
    readme = (bundle / "README.md").read_text("utf-8").replace("\\\n", "")
    for name, program in zip(("main", "lenses"), re.findall(r"^```c\n(.*?)^```", readme, re.M | re.S), strict=True):
        (tmp_path / f"{name}.c").write_text(program)
    commands = re.findall(r"^\$ ((?:cc|\./\w+|arm-none-eabi-gcc|qemu-system-arm)\b.*)", readme, re.MULTILINE)
    printed = run("bash", "-ec", "\n".join(commands), cwd=tmp_path, stdin=subprocess.DEVNULL, timeout=600)
    assert (printed.count("ok     estimate"), printed.count("ok     around NPU")) == (8, 2)
    kelvin = np.array(re.findall(r"^frame \d: (\d+) K", printed, re.MULTILINE), float)
    assert (len(kelvin), np.ptp(1e6 / kelvin) < 10) == (4, True)
    expected = json.loads((bundle / "vectors/expected.json").read_text())["vectors"][1]
    frame = read_frame(bundle / expected["frame_path"], **WARM_VECTOR)
    gains = np.array(re.findall(r"^gains (\S+) (\S+) (\S+)", printed, re.MULTILINE), float)
    np.testing.assert_allclose(gains, [Estimator(bundle / "model.tflite")(frame).gains] * 2, rtol=1e-3)


def test_a_network_with_another_operator_gets_the_rest_of_the_bundle(tmp_path):
    result = export("--camera", "sony_imx135", "--model", "bianco_cnn", "--bundle", tmp_path)
    assert result.exit_code == 0
    assert re.search("generator lacks .*TOPK_V2", result.output)
    assert not [name for name in ("src/model.c", "npu", "android") if (tmp_path / name).exists()]
    sources = [*tmp_path.glob("src/*.c"), *tmp_path.glob("programs/*_file.c"), *tmp_path.glob("programs/*_options.c")]
    for name in ("estimate", "check_vectors"):
        run(tool("gcc"), *STRICT_C99, "-Iinclude", "-Ivectors", f"programs/{name}.c", *sources, "-lm", cwd=tmp_path)
    assert "The model is not checked" in run(tmp_path / "a.out", cwd=tmp_path)


def test_a_bundle_states_its_licences_and_version(bundle):
    assert "Apache License" in (bundle / "LICENSE").read_text()
    assert all(words in (bundle / "LICENSE-WEIGHTS").read_text() for words in ("INTEL-TAU", "by-sa/4.0"))
    program = '#include "cc_camera.h"\nCC_SDK_VERSION CC_SDK_VERSION_MAJOR.CC_SDK_VERSION_MINOR.CC_SDK_VERSION_PATCH'
    text = run(tool("gcc"), "-Iinclude", "-E", "-P", "-xc", "-", input=program, cwd=bundle).splitlines()[-1]
    assert text.replace(" ", "") == '"{0}"{0}'.format(version("cc-sdk"))


def test_expected_json_describes_its_files(bundle):
    expected, estimator = json.loads((bundle / "vectors/expected.json").read_text()), Estimator(bundle / "model.onnx")
    assert expected["format_version"] == 1
    for vector in expected["vectors"]:
        options = {key: vector[key] for key in ("pattern", "bits", "stride_bytes", "black_level", "white_level")}
        size, is_packed = (vector["width"], vector["height"]), "RAW" in vector["format"]
        frame = read_frame(bundle / vector["frame_path"], size=size, packed=is_packed, **options)
        estimate = estimator(frame, shading=False)
        assert estimate.fallback == vector["fallback"]
        np.testing.assert_allclose(estimate.gains, vector["gains"], rtol=1e-3)


def test_a_camera_name_stays_text_and_a_bundle_needs_no_camera(tmp_path):
    name = 'a "b" */ ??/\n#error \\ é%s1'
    replace(Camera.load("nikon_d810"), name=name).save(tmp_path / "camera.json")
    program = '#include <stdio.h>\n#include "cc_camera.h"\nint main(void) { fputs(CC_CAMERA_NAME, stdout); }\n'
    for arguments, printed in ((["--camera", tmp_path / "camera.json", "--precision", "int8"], name), ([], "")):
        folder = tmp_path / str(len(printed))
        assert export(*arguments, "--bundle", folder).exit_code == 0
        run(tool("gcc"), *STRICT_C99, "-Iinclude", "-xc", "-", "-o", "name", input=program, cwd=folder)
        assert run(folder / "name", encoding="utf-8") == printed


def test_a_bundle_replaces_nothing(bundle, tmp_path):
    shutil.copytree(bundle, tmp_path, dirs_exist_ok=True)
    camera = bundle.with_name("camera.json")
    assert export("--camera", camera, "--bundle", tmp_path).exit_code == 0
    (tmp_path / "src/tracker.c").write_text("/* mine */")
    (tmp_path / "model.onnx").unlink()
    before = contents(tmp_path)
    assert "tracker.c is different" in export("--camera", camera, "--bundle", tmp_path).output
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("--model chromanet_srgb", "photographs"), ("--camera nothing", "camera=nothing"), ("-o a.tflite", "either")],
)
def test_a_refused_bundle_leaves_nothing(tmp_path, arguments, cause):
    result = export(*arguments.split(), "--bundle", tmp_path / "bundle")
    assert result.exit_code != 0
    assert cause in result.output
    assert not any(tmp_path.iterdir())


def test_the_guides_examples_compile(bundle):
    guide = (Path(__file__).parents[2] / "docs/integration.md").read_text("utf-8")
    examples = re.findall(r"^```c\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)
    assert examples
    for example in examples:
        assert not run(tool("gcc"), *STRICT_C99, "-Iinclude", "-fsyntax-only", "-xc", "-", input=example, cwd=bundle)
