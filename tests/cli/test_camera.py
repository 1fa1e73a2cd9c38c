import json
import shutil

import pytest
from click.testing import CliRunner

from cc_sdk import Camera
from cc_sdk.cli.main import main
from tests.cameras.sensors import EXAMPLES


def run(*arguments):
    return CliRunner().invoke(main, ["camera", *map(str, arguments)])


def test_create_then_show(tmp_path):
    profile, plot = tmp_path / "unit.json", tmp_path / "locus.svg"
    created = run(
        "create", EXAMPLES / "chart.csv", "--grey", EXAMPLES / "greys.csv", "--name", "$unit_$", "-o", profile
    )
    assert "trimmed by 3 grey readings" in created.output
    shown = json.loads(run("show", profile, "--json", "--plot", plot, "--whites", EXAMPLES / "greys.csv").stdout)
    assert shown["camera_to_reference"] == Camera.load(profile).camera_to_reference.tolist()
    assert shown["residual_deg"]["whites"] < 0.3
    assert "Whites of $unit_$" in plot.read_text()


def test_list():
    assert "sony_imx135" in run("list").output.split()


@pytest.mark.parametrize(("source", "output"), [("tuning.json", "tuning.json"), ("dumpsys.txt", "new.json")])
def test_a_refusal_is_one_line_and_writes_nothing(tmp_path, source, output):
    shutil.copy(EXAMPLES / source, tmp_path)
    result = run("create", tmp_path / source, "-o", tmp_path / output)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [(EXAMPLES / source).read_bytes()]
