from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from cc_sdk import CCError, Estimator, Frame, Tracker, apply_von_kries, estimate_illuminant, render, white_balance
from cc_sdk.frames import resolving
from tests.frames.scenes import codes, scene

SAMPLE = Path(__file__).parents[2] / "examples" / "sample.dng"


def test_a_file_is_opened_sampled_and_checked_once():
    estimator = Estimator()
    with (
        mock.patch.object(Path, "open", autospec=True, side_effect=Path.open) as opened,
        mock.patch.object(resolving, "sample_frame", wraps=resolving.sample_frame) as sampled,
        mock.patch.object(resolving, "refuse_misread_pixels") as checked,
    ):
        frame = estimator.resolve(SAMPLE)
        estimate = estimator(frame)
        apply_von_kries(frame, estimate)
        render(frame, estimate)
    assert [call.args[0] for call in opened.call_args_list].count(SAMPLE) == 1
    assert sampled.call_count == checked.call_count == 1


def test_a_frame_remembers_nothing_of_a_buffer_that_is_filled_again():
    buffer = scene()
    frame = Frame(buffer)
    white_balance(frame)
    buffer[:] = scene(seed=1)
    np.testing.assert_array_equal(white_balance(frame), white_balance(scene(seed=1)))


def test_pixel_checks_can_be_turned_off():
    pedestal = codes(scene())
    with pytest.raises(CCError, match="black_level"):
        white_balance(pedestal, "canon_5d")
    for corrected in (
        white_balance(pedestal, camera="canon_5d", check_pixels=False),
        white_balance(Frame(pedestal, camera="canon_5d", check_pixels=False)),
        apply_von_kries(pedestal, estimate_illuminant(pedestal, camera="canon_5d", check_pixels=False)),
    ):
        np.testing.assert_array_equal(corrected, white_balance(pedestal, "canon_5d", black_level=0))


@pytest.mark.parametrize("every", [1, 5])
def test_neither_a_tracker_nor_its_corrections_start_refusing(every):
    tracker = Tracker(Estimator(camera="canon_5d"), every)
    for pixels in (codes(scene(), 0), codes(scene()), codes(scene())):
        assert apply_von_kries(pixels, tracker.update(pixels, check_pixels=True)).shape == pixels.shape


@pytest.mark.parametrize("order", ["rgb", "bgr"])
def test_an_estimate_refuses_its_own_array_with_red_and_blue_swapped(order):
    pixels = scene()
    estimate, other = estimate_illuminant(pixels, channel_order=order), order[::-1]
    with pytest.raises(CCError, match="channels reversed"):
        apply_von_kries(pixels[..., ::-1], estimate)
    swapped = apply_von_kries(pixels[..., ::-1], estimate, channel_order=other)
    np.testing.assert_allclose(swapped[..., ::-1], apply_von_kries(pixels, estimate))
    assert ("channel_order='bgr'" in repr(estimate)) == (order == "bgr")
