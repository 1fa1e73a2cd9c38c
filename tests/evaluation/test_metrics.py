from dataclasses import astuple

import numpy as np
import pytest

from cc_sdk import CCError
from cc_sdk.evaluation import confidence_intervals, recovery_error, reproduction_error, summarize


def test_angles_worked_by_hand():
    truth, estimate = (0.5, 1, 0.7), (0.6, 1, 0.6)
    assert recovery_error(estimate, truth) == pytest.approx(6.155, abs=1e-3)
    assert reproduction_error(estimate, truth) == pytest.approx(7.749, abs=1e-3)
    assert reproduction_error([truth, estimate], estimate) == pytest.approx([7.857, 0], abs=1e-3)


def test_statistics_worked_by_hand():
    assert astuple(summarize([1, 2, 3, 4, 5, 6, 7, 20])) == (6, 4.5, 4.5, 1.5, 13.5, 20)
    assert summarize([0, 1, 2, 7, 9]).trimean == 3
    assert summarize(range(1, 11)).best_25 == 2  # FFCC's convention; FC4's gives 1.5.


@pytest.mark.parametrize("count", [1, 2, 3, 5, 100])
def test_the_quarters_enclose_the_mean(count):
    summary = summarize(np.random.default_rng(count).exponential(size=count))
    assert summary.best_25 <= summary.mean <= summary.worst_25 <= summary.max


def test_the_interval_of_a_mean_is_that_of_normal_theory():
    errors = np.random.default_rng(0).normal(5, 1, 400)
    low, high = confidence_intervals(errors)
    assert (low.mean, high.mean) == pytest.approx(
        errors.mean() + np.array([-1.96, 1.96]) * errors.std() / 20, abs=0.015
    )


@pytest.mark.parametrize("errors", [[], [1, np.nan]])
def test_no_statistics_of_nothing(errors):
    with pytest.raises(CCError, match="all finite"):
        summarize(errors)
