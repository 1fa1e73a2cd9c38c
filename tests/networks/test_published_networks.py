import colorsys

import cv2
import numpy as np
import pytest
from keras import ops

from cc_sdk.color import angle_deg, unit_length
from cc_sdk.networks.published.bianco_cnn import build_bianco_cnn
from cc_sdk.networks.published.layers import ValueStretch
from cc_sdk.networks.published.mixed_pooling import CellPatches, MinkowskiPooling, build_pooling_network
from cc_sdk.networks.published.multires_cnn import build_multires_cnn, pyramid_levels
from cc_sdk.networks.published.patches import Patches, PatchVote

SIZE = (64, 64)


def random_images(*shape):
    return np.random.default_rng(0).uniform(0.05, 0.6, (*shape, 3)).astype(np.float32)


def run(layer, *inputs):
    return ops.convert_to_numpy(layer(*inputs))


def pooling(minkowski, filters):
    return build_pooling_network(SIZE, (120, 180), minkowski=minkowski, filters=filters, hidden=(8, 4))


def test_weight_counts_follow_the_published_layers():
    assert build_bianco_cnn(SIZE, (96, 96)).count_params() == 154_723
    layers = [(5 * 5 * 3, 32), (5 * 5 * 32, 32), (4 * 4 * 32, 32), (5 * 5 * 32, 256), (256, 3)]
    assert build_multires_cnn(SIZE, (202, 202)).count_params() == sum((ins + 1) * outs for ins, outs in layers)


@pytest.mark.parametrize(
    ("minkowski", "filters", "maps"), [(False, False, (6, 9, 3)), (True, False, (6, 9, 6)), (True, True, (5, 8, 24))]
)
def test_pooled_maps_have_the_published_sizes(minkowski, filters, maps):
    assert pooling(minkowski, filters).get_layer("cells").output.shape[1:] == maps


def test_the_pyramid_of_a_thumbnail_has_sixteen_patches_and_ends_in_the_whole_frame():
    levels = pyramid_levels((202, 202))
    assert [height for height, _ in levels] == [202, 152, 114, 85, 64]
    images = random_images(2, *SIZE)
    patches = run(Patches(levels, 64), images).reshape(2, 16, 64, 64, 3)
    assert np.array_equal(patches[:, -1], images)
    # The second row's last patch in the middle 192 pixels of the first level.
    assert patches[1, 5] == pytest.approx(cv2.resize(images[1], (202, 202))[69:133, 133:197], abs=1e-4)


def test_each_level_of_a_large_image_is_made_from_the_last():
    image = random_images(1, 16, 32)
    last = cv2.resize(cv2.resize(image[0], (24, 12)), (18, 9))
    assert run(Patches([(16, 32), (12, 24), (9, 18)], 8), image)[-1] == pytest.approx(last[:8, 9:17], abs=1e-5)


def test_the_stretch_changes_only_v_of_hsv():
    image = random_images(1, 8, 8)
    image[0, 0, 0] = 0
    stretched = run(ValueStretch(saturated=0), image)
    before, after = (np.array([colorsys.rgb_to_hsv(*rgb) for rgb in x.reshape(-1, 3)[1:]]) for x in (image, stretched))
    assert after[:, 2] == pytest.approx((before[:, 2] - before[:, 2].min()) / np.ptp(before[:, 2]), abs=1e-5)
    assert after[after[:, 2] > 0, :2] == pytest.approx(before[after[:, 2] > 0, :2], abs=1e-5)
    assert not stretched[0, 0, 0].any()


def test_the_stretch_keeps_a_flat_card_and_ignores_a_glint():
    card = np.full((1, 20, 20, 3), (0.01, 0.02, 0.016), np.float32)
    card[0, 3, 3] = 1
    assert run(ValueStretch(), card)[0, 0, 0] == pytest.approx([0.5, 1, 0.8])


@pytest.mark.parametrize("kept", [1, 2, 5, 6])
@pytest.mark.parametrize(("name", "statistic"), [("mean", np.mean), ("median", np.median)])
def test_masked_patches_do_not_vote(name, statistic, kept):
    estimates, patches = random_images(2, 6), np.ones((2, 6, 4, 4, 3), np.float32)
    patches[0, kept:, 1:] = 0
    voted = run(PatchVote(6, name), estimates.reshape(-1, 3), patches.reshape(-1, 4, 4, 3))
    assert voted == pytest.approx(unit_length([statistic(estimates[0, :kept], 0), statistic(estimates[1], 0)]), 1e-5)


def test_minkowski_pooling_is_the_fifth_power_mean_of_magnitudes():
    maps = random_images(1, 20, 40) - 0.3
    expected = np.linalg.norm(maps[0, :, 20:].reshape(-1, 3), 5, axis=0) / 400**0.2
    assert run(MinkowskiPooling(), maps)[0, 0, 1] == pytest.approx(expected, 1e-4)


def test_patch_fusion_sees_every_block_of_cells():
    cells = random_images(1, 6, 9)
    patches, last = run(CellPatches((4, 6)), cells), cells[0, 2:, 3:].ravel()
    assert patches.shape == (1, 12, 72)
    assert patches[0, -1] == pytest.approx(last / last.mean() - 1, abs=1e-5)


@pytest.mark.parametrize(
    "build",
    [lambda: build_multires_cnn(SIZE, (202, 202)), lambda: build_bianco_cnn(SIZE, SIZE), lambda: pooling(True, True)],
)
def test_any_exposure_gives_the_same_light_and_black_a_finite_one(build):
    image = random_images(*SIZE)
    image[:40, :40] = 0
    estimates = run(build(), np.array([image, image * 1e-9, image * 65535, image * 0]))
    assert angle_deg(estimates[1:3], estimates[0]).max() < 0.001
    assert np.linalg.norm(estimates, axis=1) == pytest.approx(1)
    assert (estimates > 0).all()
