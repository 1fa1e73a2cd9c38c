"""The tracker in C against Python's, over random clips."""

import numpy as np
import pytest

from cc_sdk import Estimator, Frame, Tracker
from cc_sdk.color import angle_deg
from tests.estimation.streams import DAY, TUNGSTEN, Scripted, filmed, room, with_shirt
from tests.frames.scenes import mosaic_of
from tests.targets.library import ARGUMENT, options_of


def random_clip(rng, length):
    """Every 15 frames something else begins: a cut, a pan, a switch, a fade, an object, clipping or darkness."""
    surfaces, light = room(), DAY
    for index in range(length):
        if index % 15 == 0:
            event, target = rng.integers(8), DAY + rng.random() * (TUNGSTEN - DAY)
            surfaces = room(index) if event == 0 else surfaces
            light = target if event in (0, 1) else light
        light = light + (event == 2) * 0.1 * (target - light)
        surfaces = np.roll(surfaces, 3 * (event == 3), axis=1)
        yield with_shirt(surfaces, (event == 4) * (index % 15) / 25) * light * {5: 4, 6: 0}.get(event, 1)


def tracked(c, frames, calls):
    c.file.write_bytes(b"".join(frame.pixels.astype("<u2").tobytes() for frame in frames))
    return c.table("track", calls, [c.file, len(frames), *options_of(frames[0]).split(), "--bits", 16])


@pytest.mark.parametrize(("seed", "every", "action"), [(0, 1, "look"), (1, 3, "look"), (2, 1, "zones")])
def test_a_model_that_the_caller_runs_gives_the_same_path(c, seed, every, action):
    rng = np.random.default_rng(seed)
    pictures = (each[::8, ::8] if action == "zones" else each for each in random_clip(rng, 400))
    frames, tracker = list(filmed(pictures)), Tracker(Scripted(), every, (1, 2, 0.5)[seed])
    time_s, skipped, has_light, calls, expected = 0.0, 0, False, [], []
    for index, frame in enumerate(frames):
        if index % 20 == 10:
            tracker.estimator.error_deg, tracker.locked = rng.choice([0, 0.2, 2, 5, 20]), rng.random() < 0.1
        interval_s = rng.uniform(0.01, 0.06) * (index % 50 != 7)
        is_skipped = has_light and (tracker.locked or skipped + 1 < every)
        light = tracker.update(frame, time_s := time_s + interval_s)
        has_light |= light.fallback is None
        skipped = skipped + (not tracker.locked) if is_skipped else 0
        told = tracker.unfiltered
        answer = [*told.rgb, told.expected_error_deg] if told and not told.fallback else [0] * 4
        calls.append(["skip" if is_skipped else action, index, int(tracker.locked), tracker.speed, interval_s, *answer])
        expected.append([0, told is not None, tracker.converged, *(light.rgb if has_light else [np.nan] * 3)])
    rows, expected = tracked(c, frames, calls), np.array(expected)
    np.testing.assert_array_equal(rows[:, :3], expected[:, :3])
    is_lit = np.isfinite(expected[:, 3])
    assert angle_deg(rows[is_lit, 3:], expected[is_lit, 3:]).max() < 1e-3
    assert 0.05 < expected[:, 1].mean() < 0.8


def test_one_call_goes_from_a_frame_to_the_tracked_light(c, bundle):
    pictures = [0 * room(), *random_clip(np.random.default_rng(3), 90)]
    frames = [Frame.from_bayer(mosaic_of(each.pixels, "GRBG"), "GRBG", 64, 1023) for each in filmed(pictures)]
    tracker = Tracker(Estimator(bundle / "model.tflite"))
    expected = [tracker.update(frame) for frame in frames]
    rows = tracked(c, frames, [["whole", index, 0, 0, 1 / 30, 0, 0, 0, 0] for index in range(len(frames))])
    assert (rows[:, 0] > 0).tolist() == [light.fallback is not None for light in expected]
    assert angle_deg(rows[:, 3:], expected).max() < 0.02


def test_the_light_is_carried_over_to_a_new_view(c):
    frames, gains = list(filmed([room() * DAY, room(1) * TUNGSTEN])), np.array([1.2, 1, 0.9])
    first, second = (["look", index, 0, 1, 1 / 30, *DAY, 2] for index in (0, 1))
    rows = tracked(c, frames, [first] * 60 + [["carry", 0, 0, 1, 0, *gains, 0]] + [second] * 30)
    assert angle_deg(rows[60:, 3:], gains * DAY).max() < 0.1


def test_bad_input_does_not_reach_the_trackers_state(c):
    good = [0.03, *DAY, 2]
    bad = [[0.03, "nan", 1, 1, 2], [0.03, 1, 1, 1, "nan"], [-1, 1, 1, 1, 2], [3e7, 1, 1, 1, 2], ["nan", 1, 1, 1, 2]]
    calls = [["look", 0, *call] for call in [good, *bad]] + [["look", speed, *good] for speed in (-1, "nan", 101)]
    calls += [["answer", 0, 0, 1, 1, 1, 2], ["carry", 0, 0, "nan", 1, 1, 0], ["look", 0, *good]]
    rows = tracked(c, list(filmed([room() * DAY])), [[action, 0, 0, *rest] for action, *rest in calls])
    assert rows[:, 0].tolist() == [0, *[ARGUMENT] * 10, 0]
    assert angle_deg(rows[:, 3:], DAY).max() < 1e-4
