import numpy as np
import pytest

from cc_sdk.color import angle_deg
from cc_sdk.training.augmentation import Augmentation, Augmenter
from cc_sdk.training.simulation.degradations import DEGRADATIONS, sampling_twins
from tests.training.scenes import grey_scenes


def draw(space, seed=0, **options):
    return Augmenter(grey_scenes(12), Augmentation(**options), space, 48).draw(np.random.default_rng(seed), 64)


@pytest.mark.parametrize(("space", "limit_deg"), [("reference", 0.05), ("any", 0.05), ("srgb", 3)])
def test_a_grey_scene_keeps_the_colour_of_its_label(space, limit_deg):
    images, labels = draw(space, paste=1, paint=0, skylight=0, single_color=0, degradation=0, close_up_photographs=0)
    assert np.percentile(angle_deg(images.sum(axis=(1, 2)), labels), 90) < limit_deg
    assert angle_deg(labels[1:], labels[0]).max() > 10


def test_a_masked_corner_stays_masked_and_moves_with_the_view():
    images, _ = draw("reference", paste=0, single_color=0, degradation=0)
    masked = (images == 0).all(axis=-1)
    assert np.array_equal(masked, (images == 0).any(axis=-1))
    assert masked[:, [0, 0, -1, -1], [0, -1, 0, -1]].any(axis=0).all()


@pytest.mark.parametrize("space", ["reference", "any", "srgb"])
def test_batches_are_finite_and_repeat_with_their_seed(space):
    options = {"paint": 1, "single_color": 0.3, "degradation": 0.5}
    images, labels = draw(space, **options)
    assert np.isfinite(images).all()
    assert images.min() >= 0
    assert labels.min() > 0
    assert np.array_equal(images, draw(space, **options)[0])
    assert not np.array_equal(images, draw(space, seed=1, **options)[0])


@pytest.mark.parametrize("degrade", DEGRADATIONS)
def test_a_degradation_changes_a_copy(degrade):
    image = np.random.default_rng(0).uniform(0, 2, (48, 48, 3)).astype(np.float32)
    before = image.copy()
    degraded = degrade(np.random.default_rng(1), image)
    assert degraded.shape == image.shape
    assert not np.array_equal(degraded, before)
    assert np.array_equal(image, before)


def test_sampling_twins_share_their_colour_and_their_mask():
    image = np.random.default_rng(0).uniform(0.5, 2, (48, 48, 3)).astype(np.float32)
    image[:9] = 0
    smooth, sampled = sampling_twins(np.random.default_rng(1), image)
    assert not sampled[:9].any()
    assert 0.01 < np.log(sampled[9:] / smooth[9:]).std() < 0.2
    assert angle_deg(smooth.mean(axis=(0, 1)), sampled.mean(axis=(0, 1))) < 0.2
