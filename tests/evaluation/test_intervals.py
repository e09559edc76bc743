import numpy as np
import pytest
from scipy import stats

from recbook.evaluation.intervals import Estimate, Measurement, bootstrap, mean_of

VALUES = np.random.default_rng(0).normal(size=400)


def estimate(*per_seed):
    return Estimate({seed: bootstrap(v, np.ones(len(v))) for seed, v in enumerate(per_seed)})


def test_margin_agrees_with_scipy():
    error = stats.bootstrap([VALUES], np.mean, n_resamples=2000, rng=0).standard_error
    assert estimate(VALUES).margin == pytest.approx(1.96 * error, rel=0.12)


def test_a_difference_is_the_bootstrap_of_per_user_differences():
    other = VALUES + np.random.default_rng(1).normal(0.1, 0.01, 400)
    paired, direct = estimate(other) - estimate(VALUES), estimate(other - VALUES)
    assert (paired.value, paired.margin) == pytest.approx((direct.value, direct.margin))
    assert paired.margin < estimate(VALUES).margin / 50


def test_more_seeds_do_not_pretend_to_be_more_users():
    twice = estimate(VALUES, VALUES + 1)
    assert twice.margin == pytest.approx(estimate(VALUES).margin)
    assert twice.spread == pytest.approx(0.5**0.5)


def test_a_mean_over_data_sets_weighs_them_equally():
    one_seed, two_seeds = (
        Estimate({0: Measurement(1)}),
        Estimate({0: Measurement(2), 1: Measurement(4)}),
    )
    assert mean_of([one_seed, two_seeds]).value == 2


def test_an_empty_test_set_is_an_error():
    with pytest.raises(ValueError, match="nothing to test"):
        bootstrap(np.zeros(3), np.zeros(3))
