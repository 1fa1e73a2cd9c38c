"""Training chromanet_pi, on frames that are made here as Raspberry Pi's tools make theirs."""

from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from cc_sdk import CCError
from cc_sdk.cli.main import main
from cc_sdk.color import angle_deg
from cc_sdk.modelfile import load_model
from cc_sdk.networks.chromanet.zones import with_lux_input
from cc_sdk.networks.saving import load_network
from cc_sdk.targets.libcamera import libcamera_model, run_libcamera_model, stock_tunings
from cc_sdk.targets.libcamera_graph import lux_features
from cc_sdk.training.raspberry_pi.batches import ZoneBatches, Zones, temperature_labels
from cc_sdk.training.raspberry_pi.frames import load_frames, stock_tuning
from tests.frames.scenes import LIGHT, scene
from tests.training.scenes import grey_scenes

DATASET = Path(__file__).parents[2] / "examples" / "dataset"
# The IMX708's curve for earlier Pis starts at the first, and that for the Pi 5 at 2964 K.
KELVIN = np.array([2498, 3300, 4200, 5500], np.float32)


def grey_at(isp, kelvin):
    """The raw colour that Raspberry Pi's tools label with this temperature."""
    block = stock_tunings()[f"{isp}/imx708"]["rpi.awb"]
    knots, red, blue = np.reshape(block["ct_curve"], (-1, 3)).T
    red, blue = np.interp(kelvin, knots, red) * block["sensitivity_r"], np.interp(kelvin, knots, blue)
    return np.array([red, 1, blue * block["sensitivity_b"]])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Grey textures under each of `KELVIN`."""
    folder = tmp_path_factory.mktemp("frames")
    for isp, name, size in (("pisp", "zones", (32, 32)), ("vc4", "zones_vc4", (12, 16))):
        tuning = stock_tuning(f"{isp}/imx708")
        kelvin = KELVIN.clip(tuning.colors.ct_curve[0, 0])
        colors = [tuning.camera_to_srgb @ (grey_at(isp, each) / grey_at(isp, 5000)) for each in kelvin]
        zones = np.random.default_rng(0).uniform(0.1, 0.3, (4, *size, 1)) * np.array(colors)[:, None, None]
        columns = {"sensor": np.full(4, "imx708"), "true_kelvin": kelvin, "camera_kelvin": kelvin, "lux": kelvin / 9}
        np.savez(folder / name, zones=np.rint(zones.clip(0) * 65535).astype(np.uint16), **columns)
    return folder


def mired_off(lights, offset, green):
    return np.sum(lights * offset, axis=1) / np.sum(lights * green, axis=1)


def test_a_label_measures_mired_and_is_open_at_the_curves_end(folder):
    for frames in load_frames(folder):
        offset, green, limits = temperature_labels(frames)
        for shift in (0, -10):
            greys = np.array([grey_at(frames.isp, 1e6 / (1e6 / each + shift)) for each in frames.kelvin])
            lights = greys @ frames.tuning.camera.camera_to_reference.T
            assert mired_off(lights, offset, green) == pytest.approx(shift, abs=2 if shift else 0.01)
        assert (limits == 0).tolist() == [[False, True]] + [[False, False]] * 3


def test_labels_follow_the_frames_through_augmentation(folder):
    batches = ZoneBatches(grey_scenes(20), load_frames(folder), Zones(frame_jitter=0.2), 32)
    (images, lux), labels = batches.draw(60, np.random.default_rng(0))
    greys = images[len(labels["lights"]) :].mean(axis=(1, 2))
    # The warmest frames have lost blue to the tools' clipping.
    is_inside = labels["limits"].all(axis=1)
    assert np.abs(mired_off(greys, labels["offset"], labels["green"])[is_inside]).max() < 1
    assert 0 < (~lux.any(axis=(1, 2, 3))).sum() < 30


def test_both_isps_frames_come_back_to_the_same_raw_colours(real_data):
    parts = {(frames.isp, frames.sensor): frames for frames in load_frames(real_data / "raspberry_pi")}
    for sensor in ("imx219", "imx477", "imx500", "imx708", "ov5647"):
        new, old = parts["pisp", sensor], parts["vc4", sensor]
        ratios = old.raw[:, 4:8, 6:10].mean(axis=(1, 2)) / new.raw[:, 12:20, 12:20].mean(axis=(1, 2))
        unclipped = (old.stored.min(axis=(1, 2, 3)) > 0) & (new.stored.max(axis=(1, 2, 3)) < 1)
        assert np.median((ratios / ratios[:, 1:2])[unclipped], axis=0) == pytest.approx(1, abs=0.02)


def test_a_folder_without_frames_names_the_remedy(tmp_path):
    with pytest.raises(CCError, match="cc-sdk data fetch raspberry_pi"):
        load_frames(tmp_path)


def test_a_run_starts_from_chromanet_and_credits_the_frames(folder, tmp_path):
    options = ["augmentation.frames=" + str(folder), "stages.0.batch_size=4", "stages.0.learning_rate=1e-7"]
    arguments = ["train", "chromanet_pi", "--data", str(DATASET), "-o", str(tmp_path), "--steps", "2"]
    result = CliRunner().invoke(main, arguments + [f"--set={each}" for each in [*options, "network.side=48"]])
    assert result.exit_code == 0, result.output
    (trained, record), images = load_network(tmp_path / "network.keras"), scene(48, 48)[None].astype(np.float32)
    assert angle_deg(trained(images)["illuminant"], load_network("chromanet")[0](images)["illuminant"]).max() < 0.05
    assert "Raspberry Pi" in record.training_data


@pytest.mark.parametrize(("precision", "allowed_mired"), [("float32", 0.5), ("float16", 1), ("int8", 4)])
def test_the_exported_file_reads_lux_as_training_does(precision, allowed_mired):
    tuning, lux = stock_tuning("pisp/imx708"), np.array([0.1, 3, 399, 400, 5000, 1e7, 0, np.nan])
    raw = np.array([scene(32, 32) / LIGHT * tuning.camera.white_at(4000) / 2] * len(lux))
    content = libcamera_model(load_model("chromanet_pi", tuning.camera, precision), tuning)
    found = 1e6 / run_libcamera_model(content, raw @ tuning.camera_to_zone.T, lux)
    inputs = [(raw @ tuning.camera.camera_to_reference.T).clip(0).astype(np.float32), lux_features(lux)]
    lights = with_lux_input(load_network("chromanet_pi")[0]).predict_on_batch(inputs)["illuminant"]
    kelvin, scores = tuning.curve_scores()
    expected = 1e6 / kelvin[(lights @ tuning.camera.reference_to_camera.T @ scores.T).argmax(axis=1)]
    assert found == pytest.approx(expected, abs=allowed_mired)
    assert found[1] > found[4] + 2, "a dim scene is more likely lamplit"
