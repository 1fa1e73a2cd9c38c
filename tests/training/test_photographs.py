"""The simulated photographs, and training on them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg, srgb_to_linear
from cc_sdk.networks.saving import load_network
from cc_sdk.tone import mid_grey_like
from cc_sdk.training.augmentation import Augmentation, Augmenter
from cc_sdk.training.batches import draw_mixed_batch
from cc_sdk.training.photographs import cameras
from cc_sdk.training.photographs.pictures import Photographer, Photographs, draw_photographs
from tests.training.scenes import grey_scenes

DATASET = Path(__file__).parents[2] / "examples" / "dataset"


@pytest.mark.parametrize("seed", range(30))
def test_the_label_is_the_colour_that_a_grey_wall_gets(seed):
    rng = np.random.default_rng(seed)
    picture, greys = cameras.photograph(
        rng, np.full((2, 48, 3), 0.1, np.float32), 300, cameras.ToneCurve.random(rng), True
    )
    assert angle_deg(picture[0, 0], greys[np.abs(greys[:, 1] - picture[0, 0, 1]).argmin()]) < 1


@pytest.mark.parametrize("kind", ["by channel", "keeping hue"])
def test_a_tone_curve_can_be_undone(kind):
    scene, curve = np.random.default_rng(0).uniform(0.01, 1, (8, 8, 3)), cameras.ToneCurve(1.4, 5, kind)
    np.testing.assert_allclose(curve.undo(curve.apply(scene)), scene, atol=1e-4)


@pytest.mark.parametrize("is_finished", [False, True])
def test_grey_scenes_show_their_labels(is_finished):
    scenes = grey_scenes(20)
    scenes = replace(scenes, scenes=replace(scenes.scenes, finished=is_finished))
    photographer, rng, errors = Photographer(scenes, Photographs(subjects=0), 48), np.random.default_rng(0), []
    for picture in (photographer.draw(rng) for _ in range(60)):
        light = srgb_to_linear(picture.codes / 255).reshape(-1, 3)
        errors.append(angle_deg(mid_grey_like(light[np.abs(light[:, 1] - 0.18).argmin()]), picture.mid_grey))
    assert np.median(errors) < 1.5


def test_a_batch_repeats_and_stays_in_range():
    photographer = Photographer(grey_scenes(8), Photographs(subjects=1, overlays=0.5, masks=0.5), 48)
    (images, labels), again = (draw_photographs(photographer, 40, np.random.default_rng(1)) for _ in range(2))
    np.testing.assert_array_equal(images, again[0])
    assert (len(images), len(labels)) == (52, 40)
    assert 0 <= images.min() < images.max() <= 1.0001
    assert labels.min() > 0


def test_undescribed_photographs_come_before_the_twins():
    scenes = grey_scenes(8)
    augmenter = Augmenter(scenes, Augmentation(undescribed_photographs=0.25, colored_light=0), "any", 48)
    photographer = Photographer(scenes, Photographs(), 48)
    images, labels, weights = draw_mixed_batch(augmenter, photographer, 16, True, np.random.default_rng(0))
    assert (len(images), len(labels), len(weights)) == (19, 16, 16)
    assert angle_deg(images[:3].mean(axis=(1, 2)), images[16:].mean(axis=(1, 2))).max() < 1


@pytest.mark.usefixtures("eager_steps")
def test_either_kind_of_network_for_photographs_can_be_fine_tuned(tmp_path):
    def train(recipe, name, *arguments):
        quick = ["--data", DATASET, "--set", "stages=[{steps=1, batch_size=4}]", "-o", tmp_path / name]
        result = CliRunner().invoke(main, list(map(str, ["train", recipe, *quick, *arguments])))
        assert result.exit_code == 0, result.output
        network, record = load_network(tmp_path / name / "network.keras")
        return network.name, record.sees_clipped, record.format_version

    assert train("chromanet_srgb", "new", "--from", "chromanet_srgb") == ("chromanet_photo", True, 2)
    assert train("chromanet", "earlier", "--set", "space=srgb") == ("chromanet", False, 1)
    assert train("chromanet_srgb", "tuned", "--from", tmp_path / "earlier/network.keras") == ("chromanet", False, 1)
