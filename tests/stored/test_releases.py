"""What each release stored opens today, and gives what it gave. scripts/make_stored_files.py wrote the folders."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from cc_sdk import Camera, estimate_illuminant
from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg
from cc_sdk.modelfile import load_model
from cc_sdk.networks.conversion import export_network
from cc_sdk.networks.saving import load_network
from cc_sdk.training.checkpoint import Checkpoint
from cc_sdk.training.recipe import load_recipe
from tests.targets.tools import run, tool

ROOT = Path(__file__).parents[2]
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json"))
TEMPERATURE_PROGRAM = """
#include <stdio.h>
#include "cc_camera.h"

int main(void)
{
    float light[3], kelvin, duv;
    while (scanf("%f %f %f", light, light + 1, light + 2) == 3 && cc_temperature(&CC_CAMERA, light, &kelvin, &duv))
        printf("%f\\n", kelvin);
    return 0;
}
"""


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def answer(release, name):
    return json.loads((release / "answers.json").read_text())[name]


def thumbnail(release, path="vectors/warm_raw10.f32"):
    return np.fromfile(release / "bundle" / path, "<f4").reshape(16, 16, 3)


def lit_vectors(release):
    vectors = json.loads((release / "bundle/vectors/expected.json").read_text())["vectors"]
    return [vector for vector in vectors if not vector["fallback"]]


def test_this_release_has_its_files():
    assert version("cc-sdk") in [folder.name for folder in RELEASES]


@pytest.mark.parametrize("name", ["chart.json", "tuning.json"])
def test_a_profile_opens_whole(release, name):
    camera = Camera.load(release / name)
    assert camera.to_dict() == json.loads((release / name).read_text())
    np.testing.assert_allclose(camera.white_at(4000), answer(release, name), rtol=1e-6)
    assert estimate_illuminant(thumbnail(release), camera, black_level=0).model == "chromanet"


# Processors round an int8 trunk differently.
@pytest.mark.parametrize(("name", "tolerance"), [("float16.onnx", 1e-3), ("int8.tflite", 3e-2)])
def test_an_exported_model_gives_what_it_gave(release, name, tolerance):
    model = load_model(release / name)
    light, error_deg = model.run(np.resize(thumbnail(release), (*model.input_size, 3)))
    np.testing.assert_allclose([*light, error_deg], answer(release, name), rtol=tolerance)
    np.testing.assert_allclose(model.camera.white_at(4000), answer(release, "tuning.json"), rtol=1e-6)


@pytest.mark.parametrize("file_format", ["tflite", "onnx"])
def test_a_bundles_model_passes_its_vectors(release, file_format):
    model = load_model(release / f"bundle/model.{file_format}")
    lights = [model.run(thumbnail(release, vector["tensor_path"]))[0] for vector in lit_vectors(release)]
    assert angle_deg(lights, [vector["illuminant"] for vector in lit_vectors(release)]).max() < 0.01


def test_a_bundles_camera_header_works_with_todays_library(release, tmp_path):
    (tmp_path / "main.c").write_text(TEMPERATURE_PROGRAM)
    includes = [
        f"-I{folder}" for folder in (release / "bundle/include", ROOT / "export/include", ROOT / "export/model")
    ]
    run(tool("gcc"), *includes, tmp_path / "main.c", *ROOT.glob("export/src/*.c"), "-lm", "-o", tmp_path / "main")
    vectors = [vector for vector in lit_vectors(release) if vector["cct_kelvin"]]
    found = run(tmp_path / "main", input=" ".join(str(part) for vector in vectors for part in vector["illuminant"]))
    assert vectors
    assert list(map(float, found.split())) == pytest.approx([vector["cct_kelvin"] for vector in vectors], rel=2e-3)


def test_a_saved_network_gives_what_it_gave_and_exports_as_it_did(release, tmp_path):
    image = thumbnail(release)
    outputs = load_network(release / "network.keras")[0](image[None])
    found = [*np.ravel(outputs["illuminant"]), *np.ravel(outputs["expected_error_deg"])]
    np.testing.assert_allclose(found, answer(release, "network.keras"), rtol=1e-3)
    exported = export_network(release / "network.keras", tmp_path / "awb.tflite", release / "tuning.json")
    assert angle_deg(exported.run(image)[0], load_model(release / "bundle/model.tflite").run(image)[0]) < 0.01


def test_an_interrupted_run_goes_on_with_its_recipe(release, tmp_path):
    stored = Checkpoint.load(Path(shutil.copy(release / "checkpoint.npz", tmp_path)))
    assert stored.recipe == load_recipe(release / "recipe.toml")
    arguments = ["train", release / "recipe.toml", "--data", ROOT / "examples/dataset", "-o", tmp_path]
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    history = Checkpoint.load(tmp_path / "checkpoint.npz").history
    assert 0 < len(stored.history) < len(history)
    assert history[: len(stored.history)] == stored.history
