import json
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from click.testing import CliRunner

from cc_sdk.cli.main import main
from tests.frames.scenes import mosaic_of, packed

LAYOUT = "--size 8X4 --bits 10 --pattern bggr --packed --stride 16 --model GRAY_WORLD"


@pytest.fixture
def estimate(tmp_path):
    packed(mosaic_of(np.full((4, 8, 3), (114, 164, 124)), "BGGR"), padding=6).tofile(tmp_path / "a.RAW")
    return lambda line: CliRunner().invoke(main, ["estimate", str(tmp_path), *line.split()], catch_exceptions=False)


@pytest.mark.parametrize(("black", "red_gain"), [("64", 2), ("63.5", 100.5 / 50.5), ("64,64,64,14", 1)])
def test_json(estimate, black, red_gain):
    result = json.loads(estimate(f"{LAYOUT} --black-level {black} --json").stdout)
    assert result["gains"][:2] == pytest.approx([red_gain, 1])
    assert np.linalg.norm(result["rgb"]) == pytest.approx(1)


def test_a_fallback_is_shown(estimate):
    result = estimate(f"{LAYOUT} --black-level 200")
    assert result.exit_code == 0
    assert "FALLBACK" in result.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (LAYOUT, "--black-level"),
        (f"{LAYOUT} --black-level 63,5", "black_level takes"),
        (f"{LAYOUT} --black-level dark", "takes numbers"),
        ("--size big", "WIDTHxHEIGHT"),
        ("", "headerless"),
    ],
)
def test_errors_are_one_line(estimate, line, message):
    result = estimate(line)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert message in result.stderr


def test_decoders_add_no_lines_of_their_own(tmp_path):
    path = tmp_path / "cut.tif"
    tifffile.imwrite(path, np.zeros((8, 8, 3), np.uint16))
    path.write_bytes(path.read_bytes()[:8])
    command = [sys.executable, "-c", "from cc_sdk.cli.main import main; main()", "estimate", path]
    lines = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    assert len(lines) == 1
    assert "damaged" in lines[0]


def test_options_may_be_upper_case(estimate):
    result = estimate(f"{LAYOUT} --black-level 64 --json".upper())
    assert json.loads(result.stdout)["gains"] == pytest.approx([2, 1, 1 / 0.6], rel=1e-5)
