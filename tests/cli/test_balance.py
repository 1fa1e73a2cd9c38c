import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from cc_sdk import read_frame, white_balance
from cc_sdk.cli.main import main
from tests.frames.dngs import LEVELS, write
from tests.frames.scenes import codes, mosaic_of, scene

SAMPLE = Path(__file__).parents[2] / "examples" / "sample.dng"
WARM_GREY = np.full((8, 8, 3), (188, 137, 99), np.uint8)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLE, "shot.dng")
    Image.fromarray(WARM_GREY).save("shot.jpg")
    return tmp_path


def balance(line):
    return CliRunner().invoke(main, ["balance", "--model", "gray_world", *line.split()], catch_exceptions=False)


def test_side_by_side():
    assert balance("shot.jpg --side-by-side -o both.PNG").exit_code == 0
    before, after = np.hsplit(read_frame("both.PNG").pixels, 2)
    np.testing.assert_array_equal(before, read_frame("shot.jpg").pixels)
    assert np.ptp(after) <= 1


@pytest.mark.parametrize("name", ["out.tif", "out.png", "out.npy"])
def test_linear_output_is_the_corrected_array(name):
    assert balance(f"shot.dng --linear -o {name}").exit_code == 0
    np.testing.assert_array_equal(read_frame(name).pixels, white_balance("shot.dng", model="gray_world"))


def test_alpha_is_kept():
    Image.fromarray(np.dstack([WARM_GREY, np.full((8, 8), 99, np.uint8)])).save("logo.png")
    assert balance("logo.png -o out").exit_code == 0
    assert (read_frame("out/logo.png").pixels[..., 3] == 99).all()


def test_a_folder_goes_on_past_a_bad_file_and_names_do_not_collide(folder):
    Path("bad.dng").write_text("not a picture")
    Path("notes.txt").write_text("not a picture")
    for _ in range(2):
        result = balance(". -o out")
        assert result.exit_code == 1
        assert result.stderr.startswith("Error: bad.dng: ")
        assert len(result.stderr.splitlines()) == 1
    shapes = {path.name: read_frame(path).shape for path in (folder / "out").iterdir()}
    assert shapes == {"shot.jpg": (384, 512), "shot-2.jpg": (8, 8)}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("shot.jpg -o ./shot.jpg", "must not overwrite an input"),
        ("shot.dng shot.jpg -o . --overwrite", "must not overwrite an input"),
        ("shot.dng -o .", "already exists"),
        ("shot.dng shot.jpg -o shot.jpg", "written to a folder"),
        ("shot.dng --linear -o shot.jpg", "Linear data are written as"),
        ("shot.dng -o shot.heic", "A picture is written as"),
    ],
)
def test_nothing_is_lost(line, message):
    before = Path("shot.jpg").read_bytes()
    result = balance(line)
    assert result.exit_code == 1
    assert message in result.stderr
    assert Path("shot.jpg").read_bytes() == before


def test_linear_output_is_turned_upright():
    write(Path("turned.dng"), mosaic_of(codes(scene()), "RGGB"), **LEVELS, Orientation=6)
    assert balance("turned.dng --linear -o out.npy").exit_code == 0
    np.testing.assert_array_equal(np.load("out.npy"), np.rot90(white_balance("turned.dng", model="gray_world"), -1))
