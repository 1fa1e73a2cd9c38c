import numpy as np
import pytest

from cc_sdk import Camera, CCError, Estimate, Estimator, Frame, Tracker, tone
from cc_sdk.color import angle_deg, linear_to_srgb
from tests.estimation.streams import DAY, TUNGSTEN, Scripted, filmed, follow, room, with_shirt
from tests.frames.scenes import codes, scene

LEVELS = {"black_level": 64, "white_level": 1023}
ROOM, OTHER_ROOM = room(), room(1)


def test_the_first_frame_is_followed_at_once():
    estimator, frame = Estimator(camera="nikon_d810"), codes(scene())
    tracker = Tracker(estimator)
    first, plain = tracker.update(frame, **LEVELS), estimator(frame, **LEVELS)
    assert angle_deg([first, tracker.unfiltered], plain).max() < 1e-9
    assert (first.model, first.camera, first.fallback) == (plain.model, plain.camera, None)


def test_a_steady_view_holds_still_and_is_estimated_once_a_second():
    tracker = Tracker(Scripted())
    follow([ROOM * DAY] * 60, tracker=tracker)
    tracker.estimator.calls = 0
    path = follow([ROOM * DAY] * 90, tracker=tracker)
    assert tracker.estimator.calls == 3
    assert angle_deg(path, path[0]).max() < 0.01
    assert angle_deg(path[0], DAY) < 0.1


@pytest.mark.parametrize("every", [1, 3, 10])
@pytest.mark.parametrize("share", [0.07, 0.4, 1])
@pytest.mark.parametrize("error", [1, 8])
def test_a_switch_is_followed_in_five_frames_however_unsure_the_model(every, share, error):
    new = DAY + share * (TUNGSTEN - DAY)
    path = follow([ROOM * DAY] * 30 + [0.6 * ROOM * new] * 5, tracker=Tracker(Scripted(error), every))
    assert angle_deg(DAY, new) > 1.5
    assert angle_deg(path[-1], new) < 0.3


@pytest.mark.parametrize("frames", [15, 300])
def test_a_fade_is_followed_all_the_way(frames):
    lights = np.array([DAY] * 10 + list(np.linspace(DAY, TUNGSTEN, frames)) + [TUNGSTEN] * 5)
    errors = angle_deg(follow(ROOM * light for light in lights), lights)
    assert errors.max() < 0.4 + 15 / frames
    assert errors[-1] < 0.4


@pytest.mark.parametrize("entry_frames", [1, 30])
def test_a_shirt_that_stays_for_a_minute_is_ignored_but_a_switch_behind_it_is_not(entry_frames):
    entering = [with_shirt(ROOM, share) * DAY for share in np.linspace(0, 0.6, entry_frames + 1)]
    seated, tracker = with_shirt(ROOM, 0.6), Tracker(Scripted())
    follow([ROOM * DAY] * 45 + entering, tracker=tracker)
    path = follow([seated * DAY] * 120, fps=2, tracker=tracker)
    misled_deg = angle_deg(tracker.estimator(seated * DAY), DAY)
    assert misled_deg > 15
    assert angle_deg(path, DAY).max() < 0.3
    # A change of light gives the model a say, so here it has to admit that it is unsure, as the networks do.
    tracker.estimator.error_deg = 14
    assert angle_deg(follow([seated * TUNGSTEN] * 45, tracker=tracker)[-1], TUNGSTEN) < misled_deg / 10


@pytest.mark.parametrize(("frames", "expected_errors"), [(1, 0.25), (45, 0.75), (450, 3)])
def test_the_light_of_the_next_room_is_taken_from_the_model(frames, expected_errors):
    """After a very slow walk, a difference that the model's own error could explain remains."""
    both = np.hstack([ROOM * DAY, OTHER_ROOM * TUNGSTEN])
    lefts = [0] * 30 + np.linspace(0, 128, frames + 1).round().astype(int).tolist() + [128] * 45
    assert angle_deg(follow(both[:, left : left + 128] for left in lefts)[-1], TUNGSTEN) < 2 * expected_errors


def test_an_object_that_misled_the_first_estimates_is_forgotten_once_it_has_left():
    tracker = Tracker(Scripted(7))
    assert angle_deg(follow([with_shirt(ROOM, 0.5) * DAY] * 45, tracker=tracker)[-1], DAY) > 10
    tracker.estimator.error_deg = 2
    assert angle_deg(follow([ROOM * DAY] * 75, tracker=tracker)[-1], DAY) < 2


def test_a_plain_wall_of_another_colour_is_not_taken_for_a_change_of_light():
    walls = np.hstack([np.full((96, 128, 3), 0.2), np.full((96, 128, 3), (0.3, 0.2, 0.1))]) * DAY
    tracker = Tracker(Scripted())
    follow([ROOM * DAY] * 30, tracker=tracker)
    tracker.estimator.error_deg = 12
    path = follow((walls[:, left : left + 128] for left in range(0, 129, 4)), tracker=tracker, noise=0)
    assert angle_deg(path, DAY).max() < angle_deg(walls[0, -1], DAY) / 3


def test_a_plain_card_needs_no_estimates_while_it_stays_and_its_light_is_still_followed():
    card, tracker = np.full((96, 128, 3), 0.2), Tracker(Scripted())
    follow([card * DAY] * 60, tracker=tracker)
    tracker.estimator.calls = 0
    follow([card * DAY] * 60, tracker=tracker)
    assert tracker.estimator.calls == 2
    lights = [*np.linspace(DAY, TUNGSTEN, 120), *[TUNGSTEN] * 30]
    assert angle_deg(follow((card * light for light in lights), tracker=tracker)[-1], TUNGSTEN) < 2


def exposure_steps(index):
    return ROOM * (1, 0.4, 2.5)[index // 10 % 3]


def rolling_bands(index):
    return ROOM * (1 + 0.3 * np.sin(np.arange(96) / 6 + index))[:, None, None]


def a_screen(index):
    picture = ROOM.copy()
    picture[20:70, 30:100] = OTHER_ROOM[20:70, 30:100] * np.random.default_rng(index // 5).uniform(0.2, 3, 3)
    return picture


@pytest.mark.parametrize("surfaces", [exposure_steps, rolling_bands, a_screen])
def test_what_leaves_the_light_alone_leaves_the_output_alone(surfaces):
    path = follow([ROOM * DAY] * 45 + [surfaces(index) * DAY for index in range(90)])
    assert angle_deg(path, DAY).max() < 0.3


def test_no_error_builds_up_over_a_thousand_changes_of_light_and_view():
    rng, tracker = np.random.default_rng(0), Tracker(Scripted())
    lights = DAY + rng.random((1000, 1)) * (TUNGSTEN - DAY)
    path = follow((np.roll(ROOM, index // 2, axis=1) * light for index, light in enumerate(lights)), 0.25, tracker)
    assert angle_deg(path, lights).reshape(4, -1).mean(axis=1).max() < 0.6 * tracker.estimator.error_deg


def test_a_lone_correction_is_eased_in():
    tracker = Tracker(Scripted(0.5))
    follow([ROOM * DAY] * 45, tracker=tracker)
    # A small change of light gives the model its say, up to a second later, about an object that misleads it.
    path = follow([with_shirt(ROOM, 0.15) * DAY * (1.1, 1, 0.9)] * 90, tracker=tracker)[5:]
    moved_deg = angle_deg(path[0], path[-1])
    assert moved_deg > 0.2
    assert angle_deg(path[1:], path[:-1]).max() < 0.12 * moved_deg
    assert tracker.converged


def test_a_photographs_light_is_followed_through_its_tone_curve():
    def photograph(light):
        return np.rint(255 * linear_to_srgb(tone.with_shoulder(np.minimum(0.4 * ROOM * light, 1)))).astype(np.uint8)

    estimator, cast = Estimator("gray_world"), np.array([1.4, 1, 0.6])
    tracker = Tracker(estimator)
    before = [tracker.update(photograph(1)) for _ in range(45)][-1]
    after = [tracker.update(photograph(cast)) for _ in range(6)][-1]
    scaled = cast * tone.without_shoulder(tone.mid_grey(before.rgb))
    assert angle_deg(after, tone.mid_grey_like(tone.with_shoulder(scaled))) < 0.5
    assert angle_deg(after, before) > 10


@pytest.mark.parametrize("error", [15, np.nan, np.inf])
def test_a_stage_light_is_never_followed_but_the_next_lamp_is(error):
    tracker = Tracker(Scripted())
    follow([ROOM * DAY] * 45, tracker=tracker)
    tracker.estimator.error_deg = error
    assert angle_deg(follow([ROOM * (1, 0.1, 0.05)] * 40, tracker=tracker), DAY).max() < 0.1
    tracker.estimator.error_deg = 2
    assert angle_deg(follow([ROOM * TUNGSTEN] * 6, tracker=tracker)[-1], TUNGSTEN) < 0.3


def test_doubtful_estimates_are_followed_until_there_is_a_better_one():
    path = follow([ROOM * DAY] * 5 + [ROOM * TUNGSTEN] * 10, tracker=Tracker(Scripted(20)))
    assert angle_deg(path[[4, 14]], [DAY, TUNGSTEN]).max() < 0.5


@pytest.mark.parametrize("speed", [0.1, 0.5])
def test_speed_divides_the_time_to_settle(speed):
    def frames_to_settle(speed):
        path = follow([ROOM * DAY] * 2 + [ROOM * TUNGSTEN] * 140, 120, Tracker(Scripted(), speed=speed))
        return (angle_deg(path[2:], TUNGSTEN) > 1).sum()

    assert frames_to_settle(speed) == pytest.approx(frames_to_settle(1) / speed, rel=0.1)


def test_converged_is_false_without_a_light_and_from_a_switch_until_the_output_arrives():
    tracker = Tracker(Scripted())
    assert not tracker.converged
    frames = filmed([ROOM * 0] + [ROOM * DAY] * 30 + [ROOM * TUNGSTEN] * 30 + [ROOM * DAY])
    path, states = zip(*((tracker.update(frame).rgb, tracker.converged) for frame in frames), strict=True)
    arrival = states.index(True, 31)
    assert list(states) == [False] + [True] * 30 + [False] * (arrival - 31) + [True] * (61 - arrival) + [False]
    assert 31 < arrival < 37
    assert angle_deg(path[arrival], TUNGSTEN) < 0.5
    tracker.lock()
    assert tracker.converged
    tracker.reset()
    assert not tracker.converged


def test_the_output_keeps_to_the_limits_on_its_way_between_lights():
    camera = Camera.load("nikon_d810")
    tracker = Tracker(Estimator("gray_world", camera, kelvin_range=(2600, 7000), duv_range=(-0.001, 0.001)))
    path = [tracker.update(ROOM * camera.white_at(kelvin)) for kelvin in [2300] * 15 + [9000] * 15 + [5000] * 10]
    assert all(2600 <= light.cct_kelvin <= 7000 and abs(light.duv) <= 0.001 for light in path)
    assert [path[index].cct_kelvin for index in (14, 29, 39)] == pytest.approx([2600, 7000, 5000], rel=0.02)


@pytest.mark.parametrize("fps", [10, 60, 120])
def test_timestamps_make_any_frame_rate_behave_alike(fps):
    def each_fifth_of_a_second(rate):
        pictures = [ROOM * DAY] * (rate + 1) + [OTHER_ROOM * DAY * [1.08, 1, 0.95]] * rate
        return follow(pictures, rate)[:: rate // 5]

    assert angle_deg(each_fifth_of_a_second(fps), each_fifth_of_a_second(30)).max() < 0.25


def test_without_timestamps_calls_are_a_thirtieth_of_a_second_apart():
    pictures = [ROOM * DAY] * 20 + [OTHER_ROOM * TUNGSTEN] * 30
    np.testing.assert_allclose(follow(pictures), follow(pictures, fps=30), atol=1e-9)


@pytest.mark.parametrize("timestamp", [4.9, 5e9, float("nan"), "6"])
def test_a_bad_timestamp_is_refused_and_changes_nothing(timestamp):
    tracker = Tracker(Scripted())
    tracker.update(ROOM * DAY, 5)
    with pytest.raises(CCError, match="timestamp_s="):
        tracker.update(ROOM * TUNGSTEN, timestamp)
    assert angle_deg(tracker.update(ROOM * TUNGSTEN, 5), DAY) < 1e-3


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
    after = tracker.update(good, **LEVELS)
    assert after.fallback is None
    assert angle_deg(after, light) < 1e-9


def test_a_lock_freezes_every_output_until_unlock_or_reset():
    tracker = Tracker(Scripted())
    tracker.lock()
    assert tracker.update(ROOM * 0).fallback
    frozen = tracker.update(ROOM * DAY)
    assert all(tracker.update(ROOM * TUNGSTEN) is frozen for _ in range(60))
    tracker.unlock()
    assert angle_deg([tracker.update(ROOM * TUNGSTEN) for _ in range(6)][-1], TUNGSTEN) < 0.3
    tracker.lock()
    tracker.reset()
    assert not tracker.locked
    assert angle_deg(tracker.update(ROOM * DAY), DAY) < 1e-3


def test_only_every_nth_frame_is_looked_at_once_there_is_signal():
    tracker, estimated = Tracker(Scripted(), 4), []
    for index in range(11):
        tracker.update(room(index) * DAY * (index > 0))
        estimated += [index] * (tracker.unfiltered is not None)
    assert estimated == [0, 1, 5, 9]


def test_only_the_first_frame_with_signal_is_checked_also_after_a_reset():
    tracker, sound = Tracker(Estimator("gray_world", "nikon_d810")), Frame(codes(scene()), **LEVELS)
    for _ in range(2):
        assert tracker.update(0 * scene()).fallback
        with pytest.raises(CCError, match="black level"):
            tracker.update(codes(scene()))
        tracker.update(sound)
        assert tracker.update(codes(scene())).fallback is None
        tracker.reset()


def test_the_result_carries_the_shading_option_to_the_correction():
    tracker = Tracker(Estimator("gray_world"))
    for gains in (np.full((2, 2, 3), 1.5), np.full((2, 2, 3), 2.0)):
        assert tracker.update(ROOM * DAY, shading=gains).reading.shading is gains


@pytest.mark.parametrize(("every", "is_locked"), [(1, False), (7, False), (1, True)])
def test_the_light_is_carried_over_to_another_camera(every, is_locked):
    first, second = Camera.load("nikon_d810"), Camera.load("sony_imx135")
    tracker = Tracker(Estimator("gray_world"), every)
    before = [tracker.update(frame) for frame in filmed([ROOM * first.white_at(3500)] * 60, camera=first)][-1]
    tracker.locked = is_locked
    # The other lens shows a view that misleads the model.
    frames = list(filmed([OTHER_ROOM * (1.1, 1, 0.9) * second.white_at(3500)] * 40, camera=second))
    path = [tracker.update(frame) for frame in frames]
    assert angle_deg(tracker.estimator(frames[0]), before.for_camera(second)) > 2.5
    assert angle_deg(path, before.for_camera(second)).max() < 0.1
    assert {light.camera for light in path} == {second}


def test_a_light_for_another_camera_is_that_cameras_own_white():
    light = Estimate.from_temperature(3200, "nikon_d810")
    assert angle_deg(light.for_camera("sony_imx135"), Estimate.from_temperature(3200, "sony_imx135")) < 1
    assert angle_deg(light.for_camera("sony_imx135").for_camera("nikon_d810"), light) < 1e-6
    for wrong in (lambda: light.for_camera(None), lambda: Estimate(DAY, "told").for_camera("nikon_d810")):
        with pytest.raises(CCError, match="calibrated camera"):
            wrong()


def test_another_kind_of_frame_starts_afresh():
    tracker, photograph = Tracker(Estimator("gray_world")), np.uint8(255 * ROOM * TUNGSTEN)
    tracker.update(Frame(scene(), camera="nikon_d810"))
    assert angle_deg(tracker.update(photograph), tracker.estimator(photograph)) < 0.05


@pytest.mark.parametrize("arguments", [(0,), (2.5,), *((1, speed) for speed in (0, -1, np.nan, np.inf, "2"))])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(CCError, match="Received"):
        Tracker(Estimator(), *arguments)


def test_a_tracker_takes_an_estimator():
    with pytest.raises(CCError, match="takes an Estimator"):
        Tracker("chromanet")
