import numpy as np
import pytest

from cc_sdk import Camera, CCError, Estimate, Estimator, Frame, Tracker
from cc_sdk.color import angle_deg
from tests.frames.scenes import codes, scene

DAY, TUNGSTEN = np.array([0.45, 1, 0.75]), np.array([0.85, 1, 0.35])
LEVELS = {"black_level": 64, "white_level": 1023}


def told(rgb, error=2.0, fallback=None):
    return Estimate(rgb, "told", expected_error_deg=error, fallback=fallback)


def echo(estimate, **options):
    return estimate


def follow(estimates, fps=None, every=1, speed=1):
    tracker = Tracker(echo, every, speed)
    return np.array([tracker.update(e, fps and 100 + index / fps).rgb for index, e in enumerate(estimates)])


def noisy(rgb, count, sigma=0.01, seed=0):
    return [told(rgb * gains) for gains in 1 + sigma * np.random.default_rng(seed).standard_normal((count, 3))]


def steps(path):
    return angle_deg(path[1:], path[:-1])


def test_the_first_frame_is_followed_at_once():
    estimator, frame = Estimator(camera="nikon_d810"), codes(scene())
    first, plain = Tracker(estimator).update(frame, **LEVELS), estimator(frame, **LEVELS)
    assert angle_deg(first, plain) < 1e-9
    assert (first.model, first.camera, first.fallback) == (plain.model, plain.camera, None)


def test_noise_is_cut_to_under_a_tenth():
    estimates = noisy(DAY, 100)
    path = follow(estimates)
    assert steps(path).mean() < 0.1 * steps(np.array(estimates)).mean()
    assert angle_deg(path[-1], DAY) < 0.3


@pytest.mark.parametrize("every", [1, 3, 5, 10])
@pytest.mark.parametrize("share", [0.07, 0.15, 0.4, 1])
def test_a_new_light_is_followed_in_30_frames_without_a_jolt(every, share):
    new = DAY + share * (TUNGSTEN - DAY)
    path = follow(noisy(DAY, 61, 0.002) + noisy(new, 30, 0.002), every=every)
    assert angle_deg(DAY, new) > 1.5
    assert angle_deg(path[-1], new) < 1
    assert steps(path).max() < 0.3 * angle_deg(DAY, new)


@pytest.mark.parametrize("error", [3, 5, 8])
def test_a_new_light_is_followed_though_the_model_is_less_sure_of_it(error):
    assert angle_deg(follow([told(DAY, 1)] * 60 + [told(TUNGSTEN, error)] * 30)[-1], TUNGSTEN) < 1


@pytest.mark.parametrize("error", [np.nan, np.inf])
def test_an_expected_error_that_is_no_number_leaves_no_trace(error):
    path = follow([told(DAY, error)] * 2 + [told(DAY)] * 30 + [told(TUNGSTEN, error), told(DAY)])
    assert angle_deg(path, DAY).max() < 0.01


@pytest.mark.parametrize("frames", [3, 15, 60, 300])
def test_a_fade_is_followed_too(frames):
    lights = [DAY] * 30 + list(np.linspace(DAY, TUNGSTEN, frames)) + [TUNGSTEN] * 45
    assert angle_deg(follow(map(told, lights))[-1], TUNGSTEN) < 1


@pytest.mark.parametrize(("fps", "every", "error"), [(30, 1, 2), (30, 5, 2), (10, 1, 2), (30, 1, 6)])
@pytest.mark.parametrize("seconds", [0.5, 4, 13])
@pytest.mark.parametrize("share", [0.05, 0.14, 0.4, 1])
def test_two_seconds_after_any_fade_little_of_it_is_left(fps, every, error, seconds, share):
    new = DAY + share * (TUNGSTEN - DAY)
    progress = np.clip(np.arange(-fps, round((seconds + 2) * fps)) / (seconds * fps), 0, 1)
    noise = 1 + 0.003 * np.random.default_rng(0).standard_normal((len(progress), 3))
    estimates = [told((DAY + p * (new - DAY)) * n, 2 + p * (error - 2)) for p, n in zip(progress, noise, strict=True)]
    assert angle_deg(follow(estimates, fps, every)[-1], new) < 0.7


def test_estimates_that_sway_with_the_view_are_not_taken_for_a_fade():
    estimates = [told(DAY + 0.08 * np.sin(index / 12) * (TUNGSTEN - DAY)) for index in range(300)]
    assert steps(follow(estimates)).mean() < 0.1 * steps(np.array(estimates)).mean()


@pytest.mark.parametrize("error", [15, 25, np.inf])
@pytest.mark.parametrize("stage_light", [(1, 0.05, 0.02), (0.6, 0.1, 1), DAY * [1.1, 1, 1]])
def test_a_stage_light_is_never_followed_but_the_next_lamp_is(stage_light, error):
    path = follow([told(DAY, 4)] * 10 + [told(stage_light, error)] * 300 + [told(TUNGSTEN)] * 10, fps=5)
    assert angle_deg(path[:310], DAY).max() < 0.01
    assert angle_deg(path[-1], TUNGSTEN) < 0.1


def test_doubtful_estimates_are_followed_until_there_is_a_better_one():
    path = follow([told((1, 0.1, 0.1), 20)] * 30 + [told(TUNGSTEN, 20)] * 30 + [told(DAY)] * 30)
    assert angle_deg(path[[59, 89]], [TUNGSTEN, DAY]).max() < 0.5


@pytest.mark.parametrize("speed", [0.5, 2, 4])
def test_speed_divides_the_time_to_settle(speed):
    def frames_to_settle(speed):
        path = follow([told(DAY)] * 120 + [told(TUNGSTEN)] * 240, fps=120, speed=speed)
        return (angle_deg(path[120:], TUNGSTEN) > 1).sum()

    assert frames_to_settle(speed) == pytest.approx(frames_to_settle(1) / speed, rel=0.05)


def test_converged_is_false_without_a_light_and_from_a_switch_until_the_output_arrives():
    tracker = Tracker(echo)
    assert not tracker.converged
    tracker.update(told(DAY, fallback="black"))
    assert not tracker.converged
    estimates = noisy(DAY, 60, 0.005) + noisy(TUNGSTEN, 60, 0.005)
    path, states = zip(*((tracker.update(e).rgb, tracker.converged) for e in estimates), strict=True)
    arrival = states.index(True, 60)
    assert list(states) == [True] * 60 + [False] * (arrival - 60) + [True] * (120 - arrival)
    assert arrival < 90
    assert angle_deg(path[arrival], TUNGSTEN) < 0.5
    tracker.update(told(DAY))
    assert not tracker.converged
    tracker.lock()
    assert tracker.converged
    tracker.reset()
    assert not tracker.converged


def test_the_output_keeps_to_the_limits_on_its_way_between_lights():
    camera = Camera.load("nikon_d810")
    tracker = Tracker(Estimator("gray_world", camera, kelvin_range=(2600, 7000), duv_range=(-0.001, 0.001)))
    grey = scene().mean(axis=2, keepdims=True)
    path = [tracker.update(grey * camera.white_at(kelvin)) for kelvin in [2300] * 15 + [9000] * 35]
    assert all(2600 <= light.cct_kelvin <= 7000 and abs(light.duv) <= 0.001 for light in path)
    assert path[-1].cct_kelvin > 6950


def test_a_flash_and_doubtful_frames_move_little():
    flash = [told(DAY)] * 30 + [told(TUNGSTEN)] * 3 + [told(DAY)] * 30
    doubtful = [told(DAY)] * 30 + [told(TUNGSTEN, error=15)] * 45
    assert angle_deg(follow(flash), DAY).max() < 0.5
    assert angle_deg(follow(doubtful), DAY).max() < 0.2


@pytest.mark.parametrize("fps", [10, 15, 60, 240])
def test_timestamps_make_any_frame_rate_behave_alike(fps):
    def each_fifth_of_a_second(rate):
        lights = [DAY] * (rate + 1) + [DAY * [1.2, 1, 0.85]] * (2 * rate)
        return follow(map(told, lights), rate)[:: rate // 5]

    difference = angle_deg(each_fifth_of_a_second(fps), each_fifth_of_a_second(30))
    assert difference.mean() < 0.15
    assert difference[10:].max() < 0.05


def test_without_timestamps_calls_are_a_thirtieth_of_a_second_apart():
    estimates = noisy(DAY, 20) + noisy(TUNGSTEN, 30)
    np.testing.assert_allclose(follow(estimates), follow(estimates, fps=30), atol=1e-9)


@pytest.mark.parametrize("timestamp", [4.9, 5e9, float("nan"), "6"])
def test_a_bad_timestamp_is_refused_and_changes_nothing(timestamp):
    tracker = Tracker(echo)
    tracker.update(told(DAY), 5)
    with pytest.raises(CCError, match="timestamp_s="):
        tracker.update(told(TUNGSTEN), timestamp)
    assert angle_deg(tracker.update(told(TUNGSTEN), 5), DAY) < 1e-9


def test_frames_with_no_signal_hold_the_light_and_leave_no_trace():
    good, dark = codes(scene()), 64 + np.random.default_rng(0).integers(-3, 4, (96, 128, 3))
    tracker = Tracker(Estimator(camera="nikon_d810"))
    assert angle_deg(tracker.update(dark, **LEVELS), Camera.load("nikon_d810").daylight_white) < 1e-6
    light = tracker.update(good, **LEVELS)
    assert angle_deg(light, tracker.estimator(good, **LEVELS)) < 1e-9
    for bad in [dark, good * 0, good * 0 + 1023, good * [1, 0, 1], good * np.nan] * 5:
        held = tracker.update(bad, **LEVELS)
        assert held.fallback
        assert held.expected_error_deg > light.expected_error_deg
        np.testing.assert_array_equal(held.rgb, light.rgb)
    assert angle_deg(tracker.update(good, **LEVELS), light) < 1e-9


def test_a_lock_freezes_every_output_until_unlock_or_reset():
    tracker = Tracker(echo)
    tracker.lock()
    assert tracker.update(told(TUNGSTEN, fallback="black")).fallback
    frozen = tracker.update(told(DAY))
    assert all(tracker.update(told(TUNGSTEN, 1)) is frozen for _ in range(60))
    tracker.unlock()
    assert angle_deg([tracker.update(told(TUNGSTEN)) for _ in range(30)][-1], TUNGSTEN) < 1
    tracker.lock()
    tracker.reset()
    assert not tracker.locked
    assert angle_deg(tracker.update(told(DAY)), DAY) < 1e-9


def test_only_every_nth_frame_is_estimated_once_there_is_signal():
    seen = []
    tracker = Tracker(lambda index, **options: seen.append(index) or told(DAY, fallback=None if index else "black"), 4)
    for index in range(11):
        tracker.update(index)
    assert seen == [0, 1, 5, 9]


def test_a_black_level_left_in_is_refused_at_the_start_but_never_in_mid_stream():
    tracker = Tracker(Estimator("gray_world"))
    for _ in range(2):
        with pytest.raises(CCError, match="black level"):
            tracker.update(codes(scene()))
    tracker.update(scene())
    assert tracker.update(codes(scene())).fallback is None


def test_another_camera_starts_afresh():
    tracker = Tracker(Estimator("gray_world"))
    tracker.update(Frame(scene(), camera="nikon_d810"))
    other = Frame(scene() * [1.5, 1, 0.7], camera="sony_imx135")
    assert angle_deg(tracker.update(other), tracker.estimator(other)) < 1e-9


@pytest.mark.parametrize(
    "arguments", [("chromanet",), (echo, 0), (echo, 2.5), *((echo, 1, speed) for speed in (0, -1, np.nan, np.inf, "2"))]
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(CCError, match="Received"):
        Tracker(*arguments)
