import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from cc_sdk import Camera, Estimator, Frame, Tracker
from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg
from tests.frames.scenes import mosaic_of, packed

CAMERA = Camera.load("nikon_d810")
SAMPLE = Path(__file__).parents[2] / "examples/sample.dng"
LAYOUT = "--size 16x8 --bits 10 --pattern bggr --packed --stride 24 --black-level 64 --model gray_world"
OPTIONS = f"{LAYOUT} --camera nikon_d810"
RECORDING = [2900] * 20 + [None] * 2 + [6000] * 33


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def mosaic(kelvin):
    light = CAMERA.white_at(kelvin) if kelvin else 0
    return mosaic_of(np.full((8, 16, 3), 64 + np.round(900 * light), np.uint16), "BGGR")


def record(name, kelvins):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(b"".join(packed(mosaic(kelvin), padding=4).tobytes() for kelvin in kelvins))


def run(line, *more):
    return CliRunner().invoke(main, [*line.split(), *map(str, more)], catch_exceptions=False)


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize(
    ("control", "kelvin", "duv"),
    [
        ("--mode Cloudy", 7000, 0),
        ("--warmth 1", 6504, 0.0032),
        ("--kelvin-range 4000,5000", 4000, 0),
        ("--kelvin-range 4000K-5000K", 4000, 0),
        ("--duv-range -0.01,-0.005", 2900, -0.005),
        ("--kelvin 3200K --duv -0.002", 3200, -0.002),
    ],
)
def test_each_control_is_an_option(control, kelvin, duv):
    record("a.raw", [2900])
    result = json.loads(run(f"estimate a.raw {OPTIONS} --json {control}").stdout)
    assert (result["cct_kelvin"], result["duv"]) == (pytest.approx(kelvin, rel=0.004), pytest.approx(duv, abs=2e-4))


@pytest.mark.parametrize(("control", "is_warm"), [("--kelvin 2900", False), ("--warmth 0.5", True)])
def test_balance_takes_them_too(control, is_warm):
    record("a.raw", [2900])
    run(f"balance a.raw {OPTIONS} -o out.npy --linear {control}")
    red, green, blue = np.load("out.npy").mean(axis=(0, 1))
    assert red > 1.1 * green > 1.21 * blue if is_warm else angle_deg([red, green, blue], [1, 1, 1]) < 0.2


def test_manual_white_balance_uses_a_raw_files_own_camera():
    result = json.loads(run("estimate --kelvin 4500 --json", SAMPLE).stdout)
    assert (result["cct_kelvin"], result["model"]) == (pytest.approx(4500, abs=1), "manual")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--mode tungsten", "calibrated camera"),
        ("--kelvin 3200", "calibrated camera"),
        ("--kelvin 3200 --warmth 0.2", "does not go with warmth (--warmth)"),
        ("--duv 0.01", "(--duv) goes with kelvin"),
        ("--kelvin-range 2,500,7,000", "LOWEST,HIGHEST"),
        ("--speed 2", "goes with --track"),
        ("--track --kelvin 3200", "nothing to --track"),
        ("--track --fps 0", "--fps is"),
        ("--track --speed 0", "speed is"),
        ("--track -o a.raw", "is a .csv"),
        ("--track --plot a.gif", "must end in"),
        ("--track --stride 0", "stride"),
        ("--track --stride 22 -o t.csv", "whole frames of 176 bytes"),
    ],
)
def test_what_cannot_be_done_is_refused(options, cause):
    record("a.raw", [2900])
    result = run(f"estimate a.raw {LAYOUT} {options}")
    assert result.exit_code
    assert cause in result.stderr
    assert [path.name for path in Path().iterdir()] == ["a.raw"]


def test_a_dump_is_tracked_as_python_tracks_its_frames():
    record("clip.raw", RECORDING)
    assert (
        run(f"estimate --track clip.raw {OPTIONS} --fps 20 --speed 1.5 --every 2 --mode auto -o t.csv").exit_code == 0
    )
    tracker = Tracker(Estimator("gray_world", CAMERA, mode="auto"), every=2, speed=1.5)
    rows = table(Path("t.csv").read_text())
    for index, (kelvin, row) in enumerate(zip(RECORDING, rows, strict=True)):
        light = tracker.update(Frame.from_bayer(mosaic(kelvin), "BGGR", black_level=64, white_level=1023), index / 20)
        found = [float(row[name]) for name in ("time_s", "red_gain", "blue_gain", "converged")]
        assert found == pytest.approx([index / 20, *light.gains[::2], int(tracker.converged)], abs=1e-4)
        assert bool(row["unfiltered_red_gain"]) == (tracker.unfiltered is not None and kelvin is not None)
    assert rows[20]["fallback"]
    assert float(rows[-1]["cct_kelvin"]) == pytest.approx(6000, rel=0.02)
    assert Image.open("t-plot.png").format == "PNG"


@pytest.mark.parametrize("named", ["clip", "clip/f1.raw clip/f10.raw clip/f2.raw"])
def test_numbered_files_go_by_number_and_an_earlier_plot_is_no_frame(named):
    for number in (1, 2, 10):
        record(f"clip/f{number}.raw", [4000])
    Image.new("RGB", (8, 8)).save("clip/t-plot.png")
    lines = run(f"estimate --track {named} {LAYOUT} --json").stdout.splitlines()
    assert [Path(json.loads(line)["file"]).stem for line in lines] == ["f1", "f2", "f10"]


def test_other_files_go_in_the_order_given_and_their_names_stay_text():
    record("z.raw", [4000, 4000])
    record("=a.raw", [4000])
    rows = table(run(f"estimate --track z.raw =a.raw z.raw {LAYOUT}").stdout)
    assert [row["file"] for row in rows] == ["z.raw", "z.raw", "./=a.raw", "z.raw", "z.raw"]


def test_a_plot_never_replaces_a_frame():
    Image.new("RGB", (8, 8)).save("a.png")
    assert "must not overwrite" in run("estimate --track a.png --plot a.png").stderr
