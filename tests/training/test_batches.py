from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data

import cc_sdk
from cc_sdk.color import angle_deg
from cc_sdk.training.augmentation import Augmentation, Augmenter
from cc_sdk.training.batches import draw_batch
from cc_sdk.training.losses import Objective
from cc_sdk.training.recipe import load_recipe
from cc_sdk.training.registry import method_for
from cc_sdk.training.simulation import real_photographs
from cc_sdk.training.simulation.lights import random_lamps
from tests.training.scenes import grey_scenes

PLAIN = dict.fromkeys(["paste", "paint", "single_color", "degradation", "close_up_photographs", "colored_light"], 0)
GREY_PHOTOGRAPH = np.dstack([data.camera()[::2, ::2] // 2 + 30] * 3)


def batch(space, with_twins=False, **options):
    scenes = replace(grey_scenes(12), photographs=[GREY_PHOTOGRAPH])
    augmenter = Augmenter(scenes, Augmentation(**PLAIN | options), space, 48)
    return draw_batch(augmenter, 64, with_twins, np.random.default_rng(0))


def colors(images):
    return images.sum(axis=(1, 2))


@pytest.mark.parametrize("option", ["lamps", "real_photographs", "colored_light"])
def test_a_grey_scene_has_the_colour_of_its_label_under_every_light(option):
    images, labels, _ = batch("reference", **{option: 1})
    assert np.percentile(angle_deg(colors(images), labels), 75) < 0.05
    assert not np.array_equal(images, batch("reference", **{option: 0})[0])


def test_lamps_lie_where_a_cameras_white_lights_do():
    camera = cc_sdk.Camera.load("canon_5dsr")
    whites = np.array([camera.white_at(kelvin) for kelvin in range(1900, 8000, 50)])
    lamps = random_lamps(np.random.default_rng(0), np.log(whites / whites[:, 1:2])).sum(axis=2)
    assert angle_deg(lamps[:, None], whites).min(axis=1).max() < 7
    assert angle_deg(lamps[0], lamps).max() > 10


def test_coloured_light_teaches_only_the_forecast():
    _, labels, weights = batch("reference", colored_light=0.5)
    assert 16 < np.count_nonzero(weights) < 48
    assert np.median(angle_deg(labels[weights == 0], (0.55, 1, 0.55))) > 20

    def loss(estimate, forecast):
        outputs = {"illuminant": np.float32([estimate]), "expected_error_deg": np.float32([[forecast]])}
        return float(Objective(None, 0).compute_loss(y=np.float32([[1, 0, 0]]), y_pred=outputs, sample_weight=0.0))

    assert loss((0.8, 0.6, 0), 36) < min(loss((0.8, 0.6, 0), 18), loss((0.8, 0.6, 0), 72))
    assert loss((0.8, 0.6, 0), 36) - loss((1, 0, 0), 36) < 0.01


def test_a_photographs_twin_is_its_jpeg_and_both_have_its_cast():
    images, labels, weights = batch("srgb", True, real_photographs=0.9, jpeg=0.5)
    assert (len(images), len(labels), len(weights)) == (80, 64, 64)
    assert np.median(angle_deg(colors(images[:64]), labels)) < 1
    assert 0 < np.median(angle_deg(colors(images[64:]), colors(images[:16]))) < 1


def test_a_training_thumbnail_of_a_photograph_is_the_runtimes():
    picture = data.astronaut()[100:244, 100:244]
    expected = cc_sdk.make_thumbnail(picture, (48, 48)).pixels
    np.testing.assert_allclose(real_photographs.as_thumbnail(picture, 48), expected, atol=1e-4)


def test_a_photograph_stays_on_its_side_when_others_are_added(tmp_path):
    with pytest.raises(cc_sdk.CCError, match="folder of several"):
        real_photographs.split_photographs(tmp_path)
    splits = []
    for count in (20, 60):
        for number in range(count):
            cv2.imwrite(tmp_path / f"{number}.JPG", GREY_PHOTOGRAPH[:8, :8])
        splits.append([set(side) for side in real_photographs.split_photographs(tmp_path)])
    (training, aside), (more_training, more_aside) = splits
    assert training < more_training
    assert aside < more_aside
    assert not more_training & more_aside


def test_a_version_2_recipe_draws_the_batches_that_it_drew():
    recipe = load_recipe(Path(__file__).with_name("version_2") / "recipe.toml")
    method = method_for(recipe.architecture)
    task = method.task(method.build(recipe, "float32"), recipe, recipe.stages[0], grey_scenes(32))
    images, labels, _ = task.draw_batch(np.random.default_rng(0))
    np.testing.assert_allclose(images.mean(axis=(0, 1, 2)), [0.65989, 1.12132, 0.58813], rtol=1e-3)
    np.testing.assert_allclose(labels.mean(axis=0), [0.48379, 0.78194, 0.38594], rtol=1e-3)
