"""The Java binding on a desktop JVM, against the bundle's vectors and Python."""

import json

import numpy as np
import pytest

from cc_sdk import Camera, Estimate, Estimator, Frame, Tracker
from cc_sdk.color import angle_deg
from cc_sdk.frames.patterns import BAYER_PATTERNS, bayer_cfa
from tests.frames.scenes import codes, mosaic_of, scene
from tests.targets.library import CAMERA
from tests.targets.tools import build_java

# android.graphics.ImageFormat
FORMATS = {"CC_BAYER16": 32, "CC_RAW10": 37, "CC_RAW12": 38}


@pytest.fixture(scope="module")
def java(bundle, tmp_path_factory):
    return build_java(bundle, tmp_path_factory.mktemp("android"), "Driver")


def update(path, time_ns=0, buffer="direct", layout=(32, 128, 96, 256, 0, 1), blacks=(64,) * 4, white=1023, shading=()):
    return ["update", time_ns, path, buffer, layout, blacks, white, *shading]


def saved(path, linear, pattern="RGGB"):
    mosaic = mosaic_of(codes(linear), bayer_cfa(pattern)).astype("<u2")
    mosaic.tofile(path)
    return Frame.from_bayer(mosaic, pattern, 64, 1023)


def test_the_vectors(java, bundle):
    vectors, commands = json.loads((bundle / "vectors/expected.json").read_text())["vectors"], []
    for each in vectors:
        sizes = [each[key] for key in ("width", "height", "stride_bytes")]
        layout = FORMATS[each["format"]], *sizes, BAYER_PATTERNS.index(each["pattern"]), 1
        levels = [each["black_level"]] * 4, each["white_level"]
        commands += [["reset"], update(bundle / each["frame_path"], 0, "direct", layout, *levels)]
    for vector, found in zip(vectors, java(commands)[1::2], strict=True):
        request = Estimate(vector["illuminant"], "vector", Camera.load(CAMERA)).to_android()
        transform = [number for each in request["android.colorCorrection.transform"] for number in each.values()]
        assert (found["fallback"], found["converged"]) == (vector["fallback"], vector["fallback"] is None)
        np.testing.assert_allclose(found["gains"], request["android.colorCorrection.gains"], rtol=1e-3)
        np.testing.assert_allclose(found["transform"], transform, atol=20)
        assert np.reshape(found["transform"][::2], (3, 3)).sum(axis=1).tolist() == [10000] * 3
        assert found["error_deg"] == pytest.approx(vector["expected_error_deg"], rel=0.01)


def test_a_stream_with_a_map_controls_skips_a_lock_and_a_dark_frame(java, bundle, tmp_path):
    tints = {"day": (1, 1, 1), "lamp": (1.5, 1, 0.5), "dark": (0, 0, 0)}
    frames = {name: saved(tmp_path / name, 0.6 * scene() * tint, "GRBG_2X2") for name, tint in tints.items()}
    gains = np.random.default_rng(0).uniform(1, 1.3, (5, 7, 4)).astype("f4")
    controls = {"mode": "auto", "warmth": 0.25, "kelvin_range": (3000, 6000), "duv_range": (0, 0)}
    tracker = Tracker(Estimator(bundle / "model.tflite", **controls), every=2, speed=2)
    commands, expected = [["controls", "AUTO", (0.25, 3000, 6000, 0, 0)], ["speed", 2]], []
    for index in range(70):
        name, time_ns = "day" if index < 12 else "dark" if index in (16, 17) else "lamp", 10**15 + index * 33_000_000
        tracker.locked = 7 <= index < 15
        expected.append((tracker.update(frames[name], time_ns / 1e9, shading=gains), tracker.converged))
        # The lock lasts for an even number of frames.
        is_looked_at = index % 2 == 0
        frame = update(tmp_path / name, time_ns, layout=(32, 128, 96, 256, 1, 2), shading=((5, 7), gains))
        commands += [["lock", tracker.locked], frame if is_looked_at else ["skip", time_ns]]
    for found, (estimate, converged) in zip(java(commands)[3::2], expected, strict=True):
        assert angle_deg(found["rgb"], estimate) < 0.02
        assert (found["converged"], found["fallback"]) == (converged, estimate.fallback)
    assert {converged for _, converged in expected} == {True, False}


def test_manual_white_balance(java):
    (found,) = java([["manual", 3200, 0.002]])
    assert angle_deg(found["rgb"], Estimate.from_temperature(3200, CAMERA, 0.002)) < 0.02
    assert found["kelvin"] == pytest.approx(3200, abs=0.5)


def test_wrong_calls_name_their_cause_and_leave_the_light(java, tmp_path):
    path = tmp_path / "frame"
    saved(path, scene())
    wrong = [
        (update(path, buffer="heap"), "direct"),
        (update(path, buffer="null"), "direct"),
        (update(path, buffer="short"), "does not fit"),
        (update(path, layout=(35, 128, 96, 256, 0, 1)), "format=35"),
        (update(path, layout=(32, 128, 97, 256, 0, 1)), "does not fit"),
        (update(path, layout=(32, 128, 96, 128, 0, 1)), "does not fit"),
        (update(path, layout=(32, 128, 96, -256, 0, 1)), "rowStride"),
        (update(path, layout=(32, -128, 2**31 - 1, 256, 0, 1)), "sides up to"),
        (update(path, layout=(32, 128, 96, 256, 5, 1)), "arrangement=5"),
        (update(path, layout=(32, 128, 96, 256, 0, 9)), "side=9"),
        (update(path, blacks=(64,)), "four black levels"),
        (update(path, blacks=(64, 0, 0, 0)), "first channel alone"),
        (update(path, white="NaN"), "white_level"),
        (update(path, shading=((5, 7), np.ones(105))), "length=105"),
        (update(path, shading=((5, 7), np.zeros(140))), "shading map"),
        (update(path, time_ns=-1), "timestampNs=-1"),
        (["speed", 0], "speed=0"),
        (["controls", "CUSTOM", (0, 2500, 7000, 0, 0)], "mode"),
        (["controls", "AUTO", (2, 2500, 7000, 0, 0)], "warmth"),
        (["controls", "AUTO", (0, 0, 0, 0, 0)], "lowest=0"),
        (["manual", 100, 0], "1500"),
    ]
    flipped = {"layout": (32, 128, 96, 256, 1, 1)}
    start = [update(path, **flipped), update(path, buffer="trusted", **flipped), ["reset"], update(path)]
    refused, trusted, _, first, *errors, last = java([*start, *(command for command, _ in wrong), update(path, 10**8)])
    assert "greens are not where" in refused["error"]
    assert "rgb" in trusted
    for (_, cause), found in zip(wrong, errors, strict=True):
        assert cause in found["error"]
    assert angle_deg(first["rgb"], last["rgb"]) < 1e-4


def test_the_first_frame_with_signal_is_checked_also_after_a_reset(java, tmp_path):
    saved(tmp_path / "lit", scene()), saved(tmp_path / "dark", 0 * scene())
    dark, wrong = (update(tmp_path / name, layout=(32, 128, 96, 256, 1, 1)) for name in ("dark", "lit"))
    found = java([dark, wrong, update(tmp_path / "lit"), wrong, ["reset"], wrong])
    assert ["error" in each for each in found] == [False, True, False, False, False, True]
