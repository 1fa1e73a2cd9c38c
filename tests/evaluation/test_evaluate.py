"""`cc-sdk evaluate`, from a folder to the table, the JSON and the report."""

import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from cc_sdk import CCError, Frame, SensorMode, estimate_illuminant
from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg
from cc_sdk.datasets import load_scenes
from cc_sdk.evaluation import evaluate, figures, format_table, write_report
from cc_sdk.modelfile import export_model
from tests.cameras.test_shading_tables import camera_with
from tests.datasets.builders import numbered_scenes, write_grey_scene
from tests.frames.scenes import codes, mosaic_of, scene

EXAMPLE = Path(__file__).parents[2] / "examples" / "dataset"


def run(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)], catch_exceptions=False)


def results(*arguments):
    outcome = run(*arguments, "--per-image")
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout)["results"]


@pytest.fixture
def known_errors(tmp_path):
    """Greys under (0.6, 1, 0.6): labelled rightly for one camera, and 6.155 degrees off for the other."""
    for seed, name in enumerate("abc"):
        write_grey_scene(tmp_path / f"{name}.png", (0.6, 1, 0.6), seed=seed)
    (tmp_path / "labels.csv").write_text(
        "image,r,g,b,camera,fold,split\n"
        "a.png,0.6,1,0.6,right,1,train\nb.png,0.6,1,0.6,right,2,val\nc.png,0.5,1,0.7,wrong,2,test\n"
    )
    return tmp_path


def test_the_table_and_the_json(known_errors):
    (result,) = results(known_errors, "-m", "Gray_World")
    assert result["cameras"]["wrong"]["recovery"]["mean"] == pytest.approx(6.155, abs=0.01)
    assert result["cameras"]["wrong"]["reproduction"]["mean"] == pytest.approx(7.749, abs=0.01)
    assert result["overall"]["recovery"]["mean"] == pytest.approx(6.155 / 3, abs=0.01)
    table = run(known_errors, "-m", "gray_world", "-m", "gray_edge", "--metric", "reproduction").stdout
    assert re.search(r"gray_world +overall +3 +2\.58 +0\.00 .* 7\.75\ngray_edge +right +2 ", table)


@pytest.mark.parametrize(
    ("options", "names"),
    [
        (["--fold", "2"], "bc"),
        (["--only-camera", "RIGHT"], "ab"),
        (["--subset", "train"], "a"),
        (["--split", "training"], "a"),
        (["--split", "validation"], "b"),
        (["--split", "test"], "c"),
    ],
)
def test_choosing_scenes(known_errors, options, names):
    (result,) = results(known_errors, "-m", "gray_world", *options)
    assert "".join(image["name"][0] for image in result["images"]) == names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--fold", "3"], "folds are: 1, 2"),
        (["--only-camera", "left"], "are: right, wrong"),
        (["--camera", "sony_a57", "--no-camera"], "not both"),
        (["--report", "labels.csv"], "ends in .html"),
        (["-m", "grey"], "grey"),
        (["-m", "chromanet"], "camera 'right'"),
    ],
)
def test_mistakes_get_one_line(known_errors, options, message):
    outcome = run(known_errors, "-m", "gray_world", *options)
    assert (outcome.exit_code, outcome.output.count("\n")) == (1, 1)
    assert message in outcome.output


@pytest.mark.parametrize(("options", "weights"), [([], "chromanet"), (["--no-camera"], "chromanet_uncalibrated")])
def test_it_measures_what_a_user_gets(options, weights):
    (result,) = results(EXAMPLE, *options)
    assert result["model"] == weights
    for image in result["images"][::5]:
        camera = None if options else image["camera"]
        estimate = estimate_illuminant(EXAMPLE / image["name"], camera, black_level=256, white_level=4095)
        assert angle_deg(estimate.rgb, image["rgb"]) < 0.05


def test_an_exported_file_runs_on_its_own_camera_only(tmp_path):
    export_model("chromanet", path := tmp_path / "awb.onnx", "sony_imx135")
    exported, zoo = results(EXAMPLE, "-m", path, "-m", "chromanet", "--only-camera", "sony_imx135")
    assert exported["overall"]["recovery"] == pytest.approx(zoo["overall"]["recovery"], abs=0.01)
    assert "camera 'nikon_d810'" in run(EXAMPLE, "-m", path).output


def test_a_file_exported_with_no_camera_runs_on_all(tmp_path):
    export_model("chromanet_uncalibrated", path := tmp_path / "awb.tflite")
    exported, zoo = results(EXAMPLE, "-m", path, "-m", "chromanet_uncalibrated")
    assert exported["overall"]["recovery"] == pytest.approx(zoo["overall"]["recovery"], abs=0.01)


def test_photographs_are_estimated_as_photographs(tmp_path):
    cv2.imwrite(str(tmp_path / "a.jpg"), np.full((32, 32, 3), (137, 188, 225), np.uint8))
    (tmp_path / "labels.csv").write_text("image,r,g,b\na.jpg,0.75,0.5,0.25")
    assert evaluate(load_scenes(tmp_path), "gray_world").errors[0] < 0.6


def test_fallbacks_are_counted_and_shown():
    scenes = numbered_scenes(3)
    scenes.images[1] = 0
    assert "1 of the images gave no usable signal" in format_table([evaluate(scenes, "gray_world")])


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_is_one_file_with_every_part(known_errors):
    run(known_errors, "-m", "gray_world", "-m", "gray_edge", "--report", known_errors / "report.html")
    page = Page(known_errors / "report.html")
    assert len(page.sources) == 2 + 2 + 2 * 3 * 3  # Curves, chromaticities, and three views of each scene.
    assert all(source.startswith("data:image/png;base64,") for source in page.sources)
    assert "2.050.00 to 6.1" in page.text  # The mean and its interval.


def test_user_text_stays_text(tmp_path):
    text = '</title><script>x</script> "$\\frac{$" & 写真'
    evaluation = replace(evaluate(numbered_scenes(1, camera=text), "gray_world"), model=text)
    write_report([evaluation], tmp_path / "report.html", title=text)
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags
    assert f"{text}_0" in page.text


def test_a_report_compares_like_with_like(tmp_path):
    with pytest.raises(CCError, match="same scenes"):
        write_report([evaluate(numbered_scenes(count), "gray_world") for count in (2, 3)], tmp_path / "report.html")


def test_the_true_correction_is_neutral_and_the_input_keeps_its_cast():
    light = np.array([1, 0.5, 0.25])
    pictures = figures.previews(np.full((4, 4, 3), light), np.ones(3), light, None)
    shown, _, true = (cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)[0, 0, ::-1] for png in pictures)
    assert (shown.tolist(), true.tolist()) == ([255, 188, 137], [255, 255, 255])


@pytest.mark.parametrize("is_baked", [False, True])
def test_a_tuning_files_tables_shade_mosaics_as_in_an_estimate(tmp_path, is_baked):
    camera, mosaic, folder = camera_with(tmp_path), mosaic_of(codes(scene()), "RGGB"), tmp_path / "set"
    frame = Frame.from_bayer(mosaic, "RGGB", 64, 1023, sensor_mode=SensorMode(hflip=True))
    light = estimate_illuminant(frame, camera)
    unshaded_error = angle_deg(light, estimate_illuminant(frame, camera, shading=False))
    folder.mkdir()
    np.save(folder / "a.npy", mosaic)
    (folder / "labels.csv").write_text("image,r,g,b\na.npy,{},{},{}\n".format(*light.rgb))
    export_model("chromanet", tmp_path / "pi.tflite", camera)
    given = ("-m", tmp_path / "pi.tflite") if is_baked else ("--camera", tmp_path / "tuning.json")
    (result,) = results(folder, *given, "--pattern", "RGGB", "--black-level", 64, "--white-level", 1023, "--flip", "h")
    assert result["cameras"][camera.name]["recovery"]["mean"] < unshaded_error / 4
