from pathlib import Path

import pytest
from click.testing import CliRunner

import cc_sdk
from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg
from cc_sdk.networks.saving import load_network

DATASET = Path(__file__).parents[2] / "examples" / "dataset"
QUICK = ["--steps", "2", "--set", "stages.0.batch_size=4"]


def train(*arguments):
    return CliRunner().invoke(main, ["train", "chromanet", *QUICK, *map(str, arguments)])


def labels_without_cameras(folder):
    header, *rows = (line.split(",") for line in (DATASET / "labels.csv").read_text().splitlines())
    lines = [header] + [[str(DATASET / row[0]), *row[1:]] for row in rows if row[4] == "nikon_d810"]
    (folder / "labels.csv").write_text("\n".join(",".join(line[:4] + line[5:]) for line in lines))
    return folder / "labels.csv"


def test_fine_tuning_never_ends_worse_on_validation_than_it_began(tmp_path):
    ruinous = ["--set", "stages.0.learning_rate=0.3"]
    result = train("--data", DATASET, "--from", "chromanet", "-o", tmp_path / "mine", *ruinous)
    assert result.exit_code == 0, result.output
    network, record = load_network(tmp_path / "mine" / "network.keras")
    assert (record.model, record.space, record.licence) == ("mine", "reference", "CC BY-SA 4.0")
    thumbnail = cc_sdk.make_thumbnail(DATASET.parent / "sample.dng", network.input_shape[1:3]).pixels[None]
    assert angle_deg(network(thumbnail)["illuminant"], load_network("chromanet")[0](thumbnail)["illuminant"]) < 0.01


def test_one_camera_without_a_profile_trains_in_its_own_colours(tmp_path):
    result = train("--data", labels_without_cameras(tmp_path), "-o", tmp_path / "run")
    assert result.exit_code == 0, result.output
    record = load_network(tmp_path / "run" / "network.keras")[1]
    assert (record.space, record.licence) == ("native", "not stated")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--validation", DATASET], "astronaut"),
        (["--without-camera", "nikon"], "nikon_d810"),
        (["--set", "augmentation.pste=1"], "pste"),
        (["--from", "max_pooling"], "own architecture"),
    ],
)
def test_a_mistake_is_named_before_training(tmp_path, arguments, cause):
    result = train("--data", DATASET, "-o", tmp_path / "run", *arguments)
    assert result.exit_code == 1
    assert cause in result.output
    assert not (tmp_path / "run").exists()
