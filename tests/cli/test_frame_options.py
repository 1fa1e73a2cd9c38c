import json

import click
import numpy as np
import pytest
from click.testing import CliRunner

from cc_sdk import Frame, SensorMode, estimate_illuminant
from cc_sdk.cli.frame_options import reading_options
from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg
from tests.frames.dngs import LEVELS, phone_maps, write
from tests.frames.scenes import codes, lens, mosaic_of, packed, scene

EVEN, SHADED = (mosaic_of(codes(rgb), "RGGB") for rgb in (scene(), scene() / lens()))
DUMP = "--size 128x96 --bits 10 --pattern RGGB --black-level 64"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return CliRunner().invoke(main, ["estimate", "--json", "--model", "gray_world", *line.split()])


def degrees_from(mosaic, line):
    result = run(line)
    assert result.exit_code == 0, result.output
    expected = estimate_illuminant(Frame.from_bayer(mosaic, "RGGB", 64, 1023), model="gray_world")
    return angle_deg(json.loads(result.stdout)["rgb"], expected)


def test_shading_from_each_kind_of_file(tmp_path):
    gains = lens(13, 17)
    SHADED.tofile("a.raw")
    np.save("map.npy", gains)
    write("a.dng", SHADED, **LEVELS, OpcodeList2=phone_maps(gains, SHADED.shape))
    android = {"width": 17, "height": 13, "map": gains[..., [0, 1, 1, 2]].ravel().tolist()}
    (tmp_path / "result.json").write_text(json.dumps({"android.statistics.lensShadingCorrectionMap": android}))
    assert degrees_from(EVEN, f"a.raw {DUMP}") > 1
    for name in ("map.npy", "a.dng", "result.json"):
        assert degrees_from(EVEN, f"a.raw {DUMP} --shading {name}") < 0.05
    assert degrees_from(EVEN, "a.dng") < 0.05
    assert degrees_from(SHADED, "a.dng --shading None") < 1e-4


def test_sensor_formats(tmp_path):
    EVEN.astype(">u2").tofile("big.raw")
    packed(EVEN * 16, 14).tofile("14.raw")
    np.kron(EVEN, np.ones((2, 2), np.uint16)).tofile("quad.raw")
    np.where(EVEN < 200, EVEN, 200 + (EVEN - 200) // 2).tofile("companded.raw")
    (tmp_path / "knees.csv").write_text("code;linear\n0;0\n200;200\n600;1000\n")
    for line in (
        f"big.raw {DUMP} --byte-order big",
        f"14.raw {DUMP} --packed --bits 14 --black-level 1024",
        f"quad.raw {DUMP} --pattern rggb_2x2 --size 256x192",
        f"companded.raw {DUMP} --curve knees.csv",
    ):
        assert degrees_from(EVEN, line) < 0.1


def test_the_sensor_mode_and_the_switches_become_keywords():
    seen = {}
    command = click.command("a")(reading_options(lambda **options: seen.update(options)))
    line = "--sensor-size 3280x2464 --sensor-crop (680,692,1920,1080) --flip V --unbalanced --no-pixel-checks"
    assert CliRunner().invoke(command, line.split()).exit_code == 0
    assert seen["sensor_mode"] == SensorMode((680, 692, 1920, 1080), (3280, 2464), vflip=True)
    assert seen["balanced"] is seen["check_pixels"] is False


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--shading missing.npy", "missing.npy: No such file"),
        ("--shading a.raw", "a .npy file, a DNG or an Android capture result"),
        ("--sensor-crop 0,0,10,10", "--sensor-size"),
        ("--sensor-crop 10x10", "X,Y,WIDTH,HEIGHT"),
        ("--curve a.raw", "a.raw"),
    ],
)
def test_bad_options_are_one_line(options, message):
    EVEN.tofile("a.raw")
    result = run(f"a.raw {DUMP} {options}")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert message in result.stderr
