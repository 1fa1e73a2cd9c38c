"""A researcher's own method, as a function or as a table of predictions."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from cc_sdk import CCError
from cc_sdk.cli.main import main
from cc_sdk.datasets import load_scenes
from cc_sdk.evaluation import evaluate, format_table

EXAMPLE = Path(__file__).parents[2] / "examples" / "dataset"


@pytest.fixture(scope="module")
def scenes():
    return load_scenes(EXAMPLE)


def mean_colour(image):
    return image.mean(axis=(0, 1))


def table(path, names, lights, header="image,r,g,b\n"):
    path.write_text(
        header + "".join(f"{name},{r:f},{g:f},{b:f}\n" for name, (r, g, b) in zip(names, lights, strict=True))
    )
    return path


def test_a_function_gets_each_image_and_its_results_join_the_table(scenes):
    own = evaluate(scenes, mean_colour)
    means = np.asarray(scenes.images, float).mean(axis=(1, 2))
    cosines = np.sum(means * scenes.illuminants, axis=1) / np.linalg.norm(means, axis=1)
    np.testing.assert_allclose(own.errors, np.degrees(np.arccos(cosines)), atol=0.01)
    text = format_table([own, evaluate(scenes, "gray_edge", name="edges")])
    assert [line.split()[0] for line in text.splitlines()[2:]] == ["mean_colour"] * 3 + ["edges"] * 3


@pytest.mark.parametrize("answer", [None, "warm", (1, 2), (1, np.nan, 1), (0, 0, 0), (-1, 1, 1)])
def test_an_answer_that_is_no_light_is_refused_with_its_image(scenes, answer):
    with pytest.raises(CCError, match=r"three finite numbers.*astronaut_1"):
        evaluate(scenes, lambda _image: answer)


def test_predictions_go_into_the_table_and_the_report_of_any_split(scenes, tmp_path):
    path = table(tmp_path / "mine.csv", scenes.names[::-1], 3 * scenes.illuminants[::-1])
    words = [
        EXAMPLE,
        "-m",
        path,
        "-m",
        "gray_world",
        "--split",
        "validation",
        "--json",
        "--report",
        tmp_path / "a.html",
    ]
    result = CliRunner().invoke(main, ["evaluate", *map(str, words)], catch_exceptions=False)
    mine, gray_world = (each["overall"] for each in json.loads(result.stdout)["results"])
    assert mine["images"] == gray_world["images"] == 6
    assert mine["recovery"]["max"] < 0.001 < 1 < gray_world["recovery"]["mean"]
    assert "mine.csv" in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    "spelling", [str.upper, lambda name: name[:-4], lambda name: "C:\\data\\" + name.replace("/", "\\")]
)
def test_names_fit_as_other_programs_write_them(scenes, tmp_path, spelling):
    path = table(tmp_path / "mine.csv", map(spelling, scenes.names), scenes.illuminants)
    assert evaluate(scenes, path).errors.max() < 0.001


def test_names_that_repeat_need_their_camera(scenes, tmp_path):
    numbered = replace(scenes, names=np.array([f"{index % 12:06}" for index in range(24)]))
    numbers = [index % 12 for index in range(24)]
    with pytest.raises(CCError, match="fits lines 2 and 14"):
        evaluate(numbered, table(tmp_path / "a.csv", numbers, scenes.illuminants))
    with pytest.raises(CCError, match="fits 2 images"):
        evaluate(numbered, table(tmp_path / "a.csv", numbers[:12], scenes.illuminants[:12]))
    rows = map("{},{}".format, scenes.cameras, numbers)
    assert (
        evaluate(numbered, table(tmp_path / "a.csv", rows, scenes.illuminants, "camera,name,r,g,b\n")).errors.max()
        < 0.001
    )


def test_a_missing_prediction_is_never_skipped(scenes, tmp_path):
    with pytest.raises(CCError, match=r"astronaut_1\.png has no row"):
        evaluate(scenes, table(tmp_path / "a.csv", scenes.names[1:], scenes.illuminants[1:]))
    with pytest.raises(CCError, match=r"absent\.csv"):
        evaluate(scenes, tmp_path / "absent.csv")


@pytest.mark.parametrize("camera", ["Nikon D810", "cameras/nikon_d810.json"])
def test_a_row_for_one_camera_is_never_taken_for_another(scenes, tmp_path, camera):
    numbered = replace(scenes, names=np.array([f"{index % 12}" for index in range(24)]))
    rows = [f"{camera},{index}" for index in range(12)]
    path = table(tmp_path / "a.csv", rows, scenes.illuminants[:12], "camera,name,r,g,b\n")
    is_nikon = scenes.cameras == "nikon_d810"
    assert evaluate(numbered.select(is_nikon), path).errors.max() < 0.001
    unnamed = replace(numbered, cameras=np.full(24, "unknown")).select(is_nikon)
    assert evaluate(unnamed, path).errors.max() < 0.001
    with pytest.raises(CCError, match="no row for camera sony_imx135"):
        evaluate(numbered.select(~is_nikon), path)
