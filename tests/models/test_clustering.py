import numpy as np
import pytest
import skfuzzy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from recbook.data.catalogue import genre_flags
from recbook.models.clustering import (
    fuzzy_c_means,
    fuzzy_memberships,
    manhattan_k_means,
    starting_centres,
)


def line(*points):
    return np.array(points, dtype=float)[:, None]


def fcm(points, clusters, fuzzifier=2.0):
    return fuzzy_c_means(points, starting_centres(points, clusters, 0), fuzzifier)


@pytest.mark.parametrize(("fuzzifier", "expected"), [(2, [0.8, 0.2]), (3, [2 / 3, 1 / 3])])
def test_membership_exponent(fuzzifier, expected):
    assert fuzzy_memberships(line(1), line(0, 3), fuzzifier)[0] == pytest.approx(expected)


def test_a_point_on_a_centre_belongs_to_it():
    assert fuzzy_memberships(line(0), line(0, 4), 2).tolist() == [[1, 0]]
    assert fuzzy_memberships(line(0), line(0, 0, 4), 2).tolist() == [[0.5, 0.5, 0]]


def test_impossible_settings_are_named():
    with pytest.raises(ValueError, match="3 clusters from 2 distinct points"):
        fcm(line(0, 4, 4), 3)
    with pytest.raises(ValueError, match="fuzzifier must be greater than 1"):
        fcm(line(0, 4), 2, 1)


def test_a_collapse_is_reported():
    merged, apart = fcm(np.eye(10), 2), fcm(line(0, 1, 10, 11), 2)
    assert merged.partition_coefficient == pytest.approx(0.5, abs=1e-4)
    assert "1 distinct (collapsed)" in repr(merged)
    assert apart.partition_coefficient == pytest.approx(0.995, abs=5e-4)
    assert not apart.collapsed


def test_a_partial_collapse_on_real_genres_is_counted(ml_100k):
    points = genre_flags(ml_100k.items).to_numpy()
    found = fcm(points, 8)
    assert 1 < found.distinct_centres == len(np.unique(found.centres.round(3), axis=0)) < 8
    assert fcm(points, 8, 1.2).distinct_centres == 8


@pytest.mark.parametrize("fuzzifier", [1.3, 2.0])
def test_agrees_with_scikit_fuzzy_from_the_same_start(ml_100k, fuzzifier):
    points = genre_flags(ml_100k.items).to_numpy()
    start = starting_centres(points, 5, 0)
    first = fuzzy_memberships(points, start, fuzzifier).T
    centres, memberships, *_ = skfuzzy.cmeans(points.T, 5, fuzzifier, 1e-7, 2000, init=first)
    ours = fuzzy_c_means(points, start, fuzzifier)
    np.testing.assert_allclose(ours.centres, centres, atol=1e-4)
    np.testing.assert_allclose(ours.memberships, memberships.T, atol=1e-4)


def test_manhattan_centres_are_medians():
    found = manhattan_k_means(line(0, 1, 8, 100, 101, 150), line(0, 100))
    assert found.centres.ravel().tolist() == [1, 101]


@given(
    points=arrays(float, (6, 2), elements=st.integers(-3, 3)),
    centres=arrays(float, (3, 2), elements=st.floats(-3, 3)),
    fuzzifier=st.floats(1.001, 10),
)
def test_memberships_are_shares_that_favour_the_nearest(points, centres, fuzzifier):
    found = fuzzy_memberships(points, centres, fuzzifier)
    nearest = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
    np.testing.assert_allclose(found.sum(axis=1), 1)
    np.testing.assert_allclose(found[np.arange(6), nearest], found.max(axis=1))
