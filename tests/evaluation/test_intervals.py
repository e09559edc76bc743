import numpy as np
import pytest
from scipy import stats

from recbook.evaluation.intervals import RESAMPLES, Estimate, Measurement, bootstrap, mean_of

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
    assert estimate(VALUES, VALUES, VALUES).margin == pytest.approx(estimate(VALUES).margin)


def test_seeds_alone_give_students_interval():
    found = Estimate({seed: Measurement(value) for seed, value in enumerate([1, 2, 6])})
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp([1, 2, 6], 0).confidence_interval()
    )


@pytest.mark.parametrize(
    ("seeds", "of_users", "of_seeds", "of_both"),
    [
        ([5], 1, 0, 0),
        ([5], 0.3, 0, 1),
        ([5], 1, 0.15, 1),
        ([3], 0.3, 0.5, 0.3),
        ([5, 3], 1, 0.2, 1),
    ],
)
def test_intervals_cover_the_truth_about_95_times_in_100(seeds, of_users, of_seeds, of_both):
    """Each score is a user's luck, plus a seed's, plus that of the pair. The true mean is 0."""
    rng, users, covered = np.random.default_rng(0), 100, []
    draws = rng.integers(users, size=(len(seeds), RESAMPLES, users))  # as `bootstrap` does, once
    for _ in range(600):
        sets = []
        for count, resamples in zip(seeds, draws):
            scores = of_users * rng.normal(size=users) + of_seeds * rng.normal(size=(count, 1))
            scores += of_both * rng.normal(size=scores.shape)
            found = [Measurement(s.mean(), s[resamples].mean(axis=1) - s.mean()) for s in scores]
            sets.append(Estimate(dict(enumerate(found))))
        mean = mean_of(sets)
        covered.append(mean.low < 0 < mean.high)
    assert 0.925 < np.mean(covered) < 0.98


def test_a_mean_over_data_sets_weighs_them_equally():
    one_seed, two_seeds = (
        Estimate({0: Measurement(1)}),
        Estimate({0: Measurement(2), 1: Measurement(4)}),
    )
    assert mean_of([one_seed, two_seeds]).value == 2


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.0124, "+0.012"), (-0.0004, "−0.0004"), (-0.00001, "0.0000"), (0, "0.000")],
)
def test_a_small_value_never_prints_with_the_wrong_sign(value, text):
    assert f"{Estimate({0: Measurement(value)}):+.3f}" == text


def test_an_empty_test_set_is_an_error():
    with pytest.raises(ValueError, match="nothing to test"):
        bootstrap(np.zeros(3), np.zeros(3))
