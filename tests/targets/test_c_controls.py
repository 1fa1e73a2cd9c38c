"""The controls in C against Python's, over random lights and settings."""

import numpy as np
import pytest

from cc_sdk import Camera, CCError, Estimate
from cc_sdk.color import angle_deg, unit_length
from cc_sdk.estimation.controls import MODES, Controls
from tests.frames.scenes import LIGHT
from tests.targets.library import CAMERA, CONTROLS


def row(action, light, mode=None, warmth=0, kelvin_range=None, duv_range=None):
    number = -1 if mode is None else [*MODES, "custom"].index(mode)
    return [action, number, warmth, *(kelvin_range or (0, 0)), *(duv_range or (0, 0)), int(duv_range == (0, 0)), *light]


def random_settings(rng):
    settings = {
        "mode": rng.choice(list(MODES)),
        "warmth": rng.choice([1, rng.random()]),
        "kelvin_range": tuple(
            np.sort(1e6 / rng.uniform(41, 660, 2)).round() * rng.choice([1, 1, 3]) ** np.array([-1.0, 1])
        ),
        "duv_range": tuple(np.sort(rng.uniform(-0.02, 0.02, 2)).round(4) * rng.choice([0, 1, 1, 1])),
    }
    return {name: value for name, value in settings.items() if rng.random() < 0.45}


def test_random_lights_and_settings(c):
    camera, rng = Camera.load(CAMERA), np.random.default_rng(0)
    lights = [camera.white_at(1e6 / rng.uniform(60, 520)) * rng.lognormal(0, 0.12, 3) for _ in range(300)]
    cases = [(unit_length(light), random_settings(rng)) for light in lights]
    moved = refused = 0
    found = c.table("control", [row("apply", light, **settings) for light, settings in cases])
    for (light, settings), (status, *rgb, kelvin, duv) in zip(cases, found, strict=True):
        controls = Controls(**settings)
        try:
            controls.mode_range(camera)
        except CCError:
            refused += 1
            assert status == CONTROLS
            continue
        expected = controls.apply(light, camera)
        moved += expected is not light
        assert status == 0
        assert angle_deg(rgb, expected) < 0.02, settings
        if controls.kelvin_range:
            assert controls.kelvin_range[0] <= kelvin <= controls.kelvin_range[1]
        if controls.duv_range and kelvin:
            assert controls.duv_range[0] - 1e-6 <= duv <= controls.duv_range[1] + 1e-6
    assert moved > 80
    assert refused > 5


def test_manual_white_balance(c):
    rng = np.random.default_rng(0)
    cases = [*zip(1e6 / rng.uniform(40, 666, 200), rng.uniform(-0.05, 0.05, 200), strict=True)]
    cases += [(1499, 0), (25001, 0), (5000, 0.051), (np.nan, 0), (5000, np.nan), (25000, 0), (2856, 0)]
    found = c.table("control", [row("manual", LIGHT, None, 0, (kelvin, 0), (duv, 1)) for kelvin, duv in cases])
    for (kelvin, duv), (status, *rgb, found_kelvin, found_duv) in zip(cases, found, strict=True):
        try:
            expected = Estimate.from_temperature(kelvin, CAMERA, duv)
        except CCError:
            assert status == CONTROLS
            continue
        assert status == 0
        assert angle_deg(rgb, expected) < 0.02
        assert (1e6 / found_kelvin, found_duv) == (pytest.approx(1e6 / kelvin, abs=0.01), pytest.approx(duv, abs=3e-5))


def test_an_impossible_value_is_an_error_and_leaves_the_light(c):
    wrong = [{"warmth": each} for each in (-0.1, 1.1, "nan")] + [{"mode": "custom"}]
    wrong += [
        {"kelvin_range": each}
        for each in ((7000, 2500), (0, 7000), (26000, 3e4), (100, 400), (2500, "inf"), (2500, "nan"))
    ]
    wrong += [{"duv_range": each} for each in ((0.01, -0.01), (-1, 1))]
    found = c.table("control", [row("apply", LIGHT, **settings) for settings in wrong])
    assert (found[:, 0] == CONTROLS).all()
    np.testing.assert_allclose(found[:, 1:4], [LIGHT] * len(wrong), rtol=1e-6)
