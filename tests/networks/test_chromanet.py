import keras
import numpy as np
import pytest

from cc_sdk.color import angle_deg
from cc_sdk.networks.chromanet.color_features import ColorFeatures
from cc_sdk.networks.chromanet.ensemble import build_chromanet_views
from cc_sdk.networks.chromanet.network import build_chromanet
from cc_sdk.networks.export.equalization import equalize_trunk

TYPICAL_LIGHT = (0.5, 1.0, 0.53)


@pytest.fixture(scope="module", params=[True, False], ids=["texture", "no texture"])
def estimate(request):
    network = build_chromanet(16, (8, 8, 8), TYPICAL_LIGHT, request.param, "float32")
    rng = np.random.default_rng(0)
    network.set_weights([rng.normal(0, 0.3, weight.shape) for weight in network.weights])
    return lambda images: np.array(network(np.array(images, np.float32))["illuminant"])


def scenes(count=4):
    return np.random.default_rng(1).lognormal(-2, 0.7, (count, 16, 16, 3))


@pytest.mark.parametrize("exposure", [1e-6, 1e4])
def test_exposure_does_not_matter(estimate, exposure):
    assert angle_deg(estimate(scenes() * exposure), estimate(scenes())).max() < 0.01


def test_swapping_the_axes_does_not_matter(estimate):
    assert angle_deg(estimate(scenes().swapaxes(1, 2)), estimate(scenes())).max() < 0.01
    assert angle_deg(estimate(scenes()[::-1]), estimate(scenes())).max() > 0.1


def test_the_rim_of_a_mask_is_no_edge():
    wall = np.full((1, 16, 16, 3), (0.3, 0.4, 0.1), np.float32)
    masked = wall.copy()
    masked[:, :, 11:] = 0
    whole, part = (keras.ops.convert_to_numpy(ColorFeatures(TYPICAL_LIGHT, True)(each)[0]) for each in (wall, masked))
    # The points' own colour and that of their edges, right up to the point that is half masked.
    np.testing.assert_allclose(part[:, :, :6, :21], whole[:, :, :6, :21], atol=0.02)


def test_masked_views_have_no_say():
    member = build_chromanet(16, (8, 8, 8), TYPICAL_LIGHT, True, "float32")
    network = build_chromanet_views([member])
    card = np.zeros((1, 32, 32, 3), np.float32)
    card[:, :16, :16] = (0.9, 0.6, 0.1)
    alone = member(card[:, :16, :16])["illuminant"]
    assert angle_deg(alone, TYPICAL_LIGHT) > 10
    assert angle_deg(network(card)["illuminant"], alone) < 0.5


def test_equalizing_the_trunk_evens_its_channels_and_keeps_its_answers():
    network, rng = build_chromanet(16, (8, 8, 8), TYPICAL_LIGHT, True, "float32"), np.random.default_rng(0)
    network.set_weights([rng.normal(0.03, 0.2, weight.shape) for weight in network.weights])
    images, cells = np.float32(scenes()), keras.Model(network.input, network.get_layer("trunk_voters").output)

    def unevenness():
        peaks = np.abs(cells(images)).max(axis=(0, 1, 2))
        return peaks.max() / np.median(peaks)

    before, was = network(images)["illuminant"], unevenness()
    equalize_trunk(network, images)
    assert unevenness() == pytest.approx(was**0.25, rel=0.02)
    assert was > 1.2
    assert angle_deg(network(images)["illuminant"], before).max() < 0.001
