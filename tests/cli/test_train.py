import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from skimage import data

import cc_sdk
from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg
from cc_sdk.datasets import Scenes, load_scenes, split_validation
from cc_sdk.datasets.training_split import split_as_before_0_4, split_for_training
from cc_sdk.evaluation import evaluate
from cc_sdk.networks.chromanet.ensemble import members_of
from cc_sdk.networks.saving import load_network
from cc_sdk.training.checkpoint import Checkpoint
from cc_sdk.training.run import _provenance
from tests.datasets.builders import numbered_scenes

DATASET = Path(__file__).parents[2] / "examples" / "dataset"
VERSION_1 = Path(__file__).parents[1] / "training" / "version_1"
QUICK = ["--steps", "2", "--set", "stages.0.batch_size=4"]

pytestmark = pytest.mark.usefixtures("eager_steps")


def train(*arguments):
    return CliRunner().invoke(main, ["train", "chromanet", *QUICK, *map(str, arguments)])


def labels_without_cameras(folder):
    header, *rows = (line.split(",") for line in (DATASET / "labels.csv").read_text().splitlines())
    lines = [header] + [[str(DATASET / row[0]), *row[1:]] for row in rows if row[4] == "nikon_d810"]
    (folder / "labels.csv").write_text("\n".join(",".join(line[:4] + line[5:]) for line in lines))
    return folder / "labels.csv"


def test_fine_tuning_never_ends_worse_on_validation_than_it_began(tmp_path):
    ruinous = ["--set", "stages.0.learning_rate=0.3", "--set", "stages.1.learning_rate=0.3"]
    result = train("--data", DATASET, "--from", "chromanet", "-o", tmp_path / "mine", *ruinous)
    assert result.exit_code == 0, result.output
    network, record = load_network(tmp_path / "mine" / "network.keras")
    assert (record.model, record.space, record.licence) == ("mine", "reference", "CC BY-SA 4.0")
    thumbnail = cc_sdk.make_thumbnail(DATASET.parent / "sample.dng", network.input_shape[1:3]).pixels[None]
    tuned, start = network(thumbnail), load_network("chromanet")[0](thumbnail)
    assert angle_deg(tuned["illuminant"], start["illuminant"]) < 0.01
    # Six validation images are too few to rescale it by.
    np.testing.assert_allclose(tuned["expected_error_deg"], start["expected_error_deg"], rtol=1e-4)


def test_one_camera_without_a_profile_trains_in_its_own_colours(tmp_path):
    result = train("--data", labels_without_cameras(tmp_path), "-o", tmp_path / "run")
    assert "Mean error (validation): " in result.stdout, result.output
    record = load_network(tmp_path / "run" / "network.keras")[1]
    assert (record.space, record.licence) == ("native", "not stated")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--validation", DATASET], "astronaut"),
        (["--without-camera", "nikon"], "nikon_d810"),
        (["--set", "augmentation.pste=1"], "pste"),
        (["--from", "max_pooling"], "own architecture"),
        (["--from", "chromanet_large"], "cc-sdk train chromanet_large --from chromanet_large"),
        (["--from", "chromanet", "--set", "space=srgb"], "--from chromanet_srgb"),
    ],
)
def test_a_mistake_is_named_before_training(tmp_path, arguments, cause):
    result = train("--data", DATASET, "-o", tmp_path / "run", *arguments)
    assert result.exit_code == 1
    assert cause in result.output
    assert not (tmp_path / "run").exists()


def test_a_label_that_its_profile_cannot_convert_is_named(tmp_path):
    rows = [f"{DATASET}/sony_imx135/coffee_{number}.png,1,0.25,0.012,sony_imx135,256" for number in (1, 2)]
    rows += [f"{DATASET}/sony_imx135/rocket_{number}.png,0.5,1,0.6,sony_imx135,256" for number in (1, 2, 3)]
    (tmp_path / "labels.csv").write_text("\n".join(["image,r,g,b,camera,black_level", *rows]))
    assert ".png converts to a negative colour" in train("--data", tmp_path, "-o", tmp_path / "run").output


def test_a_profile_that_lost_its_channel_gains_is_not_trained_with(tmp_path):
    curves = np.loadtxt(DATASET.parent / "cameras/sensitivities.csv", delimiter=",", skiprows=1)
    cc_sdk.Camera.from_sensitivities(curves[:, 0], curves[:, 1:] / curves[:, 1:].max(axis=0)).save(tmp_path / "c.json")
    result = train("--data", labels_without_cameras(tmp_path), "--camera", tmp_path / "c.json", "-o", tmp_path / "run")
    assert "equal peaks" in result.output


def test_a_network_that_the_run_did_not_write_is_kept(tmp_path):
    (tmp_path / "network.keras").write_bytes(b"weeks of training")
    assert "another folder" in train("--data", DATASET, "-o", tmp_path).output
    assert (tmp_path / "network.keras").read_bytes() == b"weeks of training"


@pytest.mark.parametrize("hold_out", [None, 0.25])
def test_marked_rows_and_left_out_cameras_stay_out_of_their_roles(hold_out):
    def marked(*cameras):
        return Scenes.join([numbered_scenes(8, c, part) for c in cameras for part in ("train", "validation", "test")])

    for given, chosen in [(None, {"a validation"}), (marked("b", "c"), {"c train", "c validation"})]:
        training, chooser, held_out = split_for_training(marked("a", "b"), given, hold_out, ["B"])
        assert set(zip(training.cameras, training.subsets, strict=True)) == {("a", "train")}
        assert set(map("{} {}".format, chooser.cameras, chooser.subsets)) == chosen
        assert (len(training), held_out and held_out.subsets.tolist()) == (
            (6, ["train"] * 2) if hold_out else (8, None)
        )


@pytest.mark.parametrize("hold_out", [0.05, 0.1, 0.2, 0.5])
@pytest.mark.parametrize("left_out", [[], ["b"]])
def test_what_evaluate_calls_validation_is_held_out_and_never_trained_on(hold_out, left_out):
    scenes = Scenes.join([numbered_scenes(300, camera) for camera in "ab"])
    scenes = replace(scenes, names=np.char.add(scenes.cameras, scenes.names))
    training, chooser, held_out = (set(part.names) for part in split_for_training(scenes, None, hold_out, left_out))
    kept = set(scenes.names[~np.isin(scenes.cameras, left_out)])
    assert held_out == kept & set(split_validation(scenes, hold_out)[1].names)
    assert training.isdisjoint(split_validation(scenes)[1].names)
    assert len(training) + len(chooser) + len(held_out) == len(kept) == len(training | chooser | held_out)
    assert 0.04 < len(chooser) / len(kept) < 0.15


def test_the_held_out_errors_before_and_after_are_those_that_evaluate_gives(tmp_path):
    fast = [
        word
        for stage in "01"
        for word in ("--set", f"stages.{stage}.keep=last", "--set", f"stages.{stage}.learning_rate=0.1")
    ]
    result = train("--data", DATASET, "--from", "chromanet", "--hold-out", 0.1, "-o", tmp_path, *fast)
    assert result.exit_code == 0, result.output
    errors = re.search(r"\(held out, nikon_d810\): (\S+) deg \(before fine-tuning: (\S+)\)", result.stdout)
    held_out = split_validation(load_scenes(DATASET))[1]
    shipped = evaluate(held_out.select(held_out.cameras == "nikon_d810"), "chromanet")
    assert float(errors[2]) == pytest.approx(shipped.errors.mean(), abs=0.05)
    assert errors[1] != errors[2]


def test_a_run_with_the_split_of_an_earlier_release_resumes(tmp_path, monkeypatch):
    scenes = load_scenes(DATASET)
    np.savez(
        tmp_path / "nikon_d810.npz",
        images=scenes.images[:12],
        names=scenes.names[:12],
        illuminants=scenes.illuminants[:12],
    )
    arguments = "--data", tmp_path / "nikon_d810.npz", "--hold-out", 0.34, "-o", tmp_path / "run"
    with monkeypatch.context() as patch:
        patch.setattr("cc_sdk.cli.commands.train.split_for_training", split_as_before_0_4)
        first = train(*arguments)
    again = train(*arguments)
    assert (again.exit_code, again.stdout) == (0, first.stdout)
    assert "earlier release" in again.stderr


def test_intel_tau_is_credited_when_and_only_when_it_was_trained_on():
    own = numbered_scenes(2, "nikon_d810", "field")
    public = replace(own, names=np.array(["N_D810_field3cam_001", "S_IMX135_BLCCSC_lab_printouts_273"]))
    assert _provenance(own, 0, None) == ("2 images given by the user", "not stated")
    sources, licence = _provenance(Scenes.join([public, own]), 0, None)
    assert (sources[:9], sources[-30:], licence) == ("INTEL-TAU", "and 2 images given by the user", "CC BY-SA 4.0")


def test_the_public_thumbnails_get_the_zoos_record(real_data):
    record = load_network("chromanet")[1]
    assert _provenance(load_scenes(real_data / "thumbnails/intel_tau"), 371, None) == (
        record.training_data,
        record.licence,
    )


def test_a_run_knows_its_pixels_and_starting_weights_but_no_paths(tmp_path):
    start = shutil.copy(DATASET.parents[1] / "models/chromanet/weights.keras", tmp_path)
    arguments = ["--data", DATASET, "-o", tmp_path / "run", "--from"]
    assert train(*arguments, start).exit_code == 0
    assert tmp_path.name not in str(Checkpoint.load(tmp_path / "run/checkpoint.npz").run)
    moved = Path(start).rename(tmp_path / "moved.keras")
    assert train(*arguments, moved).exit_code == 0
    assert "pixels or labels differ" in train(*arguments, moved, "--black-level", "200").output


@pytest.mark.parametrize("start", [[], ["--from", DATASET.parents[1] / "models/chromanet/weights.keras"]])
def test_a_run_resumes_with_the_recipe_that_it_keeps(tmp_path, start):
    def resume(*arguments):
        return CliRunner().invoke(
            main, list(map(str, ["train", tmp_path, "--data", DATASET, "-o", tmp_path, *arguments]))
        )

    assert train("--data", DATASET, "-o", tmp_path, "--seed", 5, *start).exit_code == 0
    (tmp_path / "network.keras").unlink()
    if start:
        assert "Name it with --from" in resume().output
    assert resume(*start).exit_code == 0
    assert (tmp_path / "network.keras").exists()


def test_fine_tuning_follows_the_trunk_of_its_starting_weights(tmp_path):
    sizes = ["--set", "network.side=16", "--set", "network.widths=[4, 16, 4]"]
    result = train("--data", DATASET, "--from", VERSION_1 / "network.keras", "-o", tmp_path / "old", *sizes)
    assert result.exit_code == 0, result.output
    assert Checkpoint.load(tmp_path / "old/checkpoint.npz").recipe.architecture == "chromanet_conv"

    result = train(
        "--data", DATASET, "--from", "chromanet", "-o", tmp_path / "new", "--set=architecture=chromanet_conv"
    )
    assert result.exit_code == 0, result.output
    assert Checkpoint.load(tmp_path / "new/checkpoint.npz").recipe.architecture == "chromanet"


def test_an_ensemble_is_fine_tuned_with_photographs(tmp_path):
    Image.fromarray(data.coffee()).save(tmp_path / "coffee.jpg")
    options = ["--photographs", tmp_path, "--set=augmentation.real_photographs=0.5", "-o", tmp_path / "mine"]
    stages = ["--set", 'stages=[{steps=2, batch_size=4, keep="last"}]', "--from", "chromanet_large"]
    result = CliRunner().invoke(
        main, list(map(str, ["train", "chromanet_large", "--data", DATASET, *stages, *options]))
    )
    assert result.exit_code == 0, result.output
    (network, record), shipped = load_network(tmp_path / "mine" / "network.keras"), load_network("chromanet_large")[0]
    assert record.training_data.endswith("and 1 unlabelled photographs")
    for tuned, member in zip(members_of(network), members_of(shipped), strict=True):
        assert 0 < np.abs(tuned.get_weights()[0] - member.get_weights()[0]).max() < 0.01


def test_a_zoo_recipe_given_another_architecture_starts_from_nothing(tmp_path):
    options = ["--data", str(DATASET), "-o", str(tmp_path), "--set=architecture=chromanet_conv"]
    result = CliRunner().invoke(main, ["train", "chromanet_uncalibrated", *QUICK, *options])
    assert result.exit_code == 0, result.output
    recipe = Checkpoint.load(tmp_path / "checkpoint.npz").recipe
    assert (recipe.architecture, recipe.start_from) == ("chromanet_conv", None)
