from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recbook.evaluation import splits


def pairs(data):
    return set(data.to_frame()[["user", "item"]].itertuples(index=False, name=None))


def test_equal_timestamps_are_broken_evenly_and_ignore_row_order(table):
    rows = [("u", 5, 1, 1), ("u", 20, 1, 2), ("u", 30, 1, 2)]
    forward, backward = table(*rows), table(*reversed(rows))
    held = Counter()
    for seed in range(400):
        test = splits.leave_latest_out(forward, seed)[1]
        assert pairs(test) == pairs(splits.leave_latest_out(backward, seed)[1])
        held[test.item_ids[test.items[0]]] += 1
    assert set(held) == {20, 30}
    assert 170 < held[20] < 230
    assert pairs(splits.leave_latest_out(forward, ties="smallest")[1]) == {("u", 20)}
    assert pairs(splits.leave_latest_out(forward, ties="largest")[1]) == {("u", 30)}


def test_a_user_with_one_row_stays_in_training(table):
    train, test = splits.leave_latest_out(table(("a", 1, 1, 1), ("b", 1, 1, 1), ("b", 2, 1, 2)))
    assert (pairs(train), pairs(test)) == ({("a", 1), ("b", 1)}, {("b", 2)})


def test_k_core_repeats_until_nothing_changes(table):
    data = table("ax", "ay", "bx", "by", "cy", "cz")
    core = splits.k_core(data, 2, 2)
    assert pairs(core) == {("a", "x"), ("a", "y"), ("b", "x"), ("b", "y")}
    assert (core.n_users, core.n_items) == (2, 2)
    with pytest.raises(ValueError, match="Nothing is left"):
        splits.k_core(data, 3, 3)


def test_standard_folds_are_runs_of_lines(ml_100k):
    data = ml_100k.interactions
    for fold in range(5):
        train, test = splits.standard_fold(data, fold)
        assert pairs(test) == pairs(data[20_000 * fold : 20_000 * (fold + 1)])
        assert len(train) == 80_000


def test_random_folds_test_every_row_once(planted):
    tests = [splits.random_fold(planted.interactions, fold)[1] for fold in range(5)]
    assert sum(map(len, tests)) == len(planted.interactions)
    assert set().union(*map(pairs, tests)) == pairs(planted.interactions)


@given(
    cells=st.lists(st.tuples(st.integers(0, 4), st.integers(0, 12)), min_size=1, unique=True),
    seed=st.integers(0, 99),
)
def test_holdout_partitions_each_user_whatever_the_order(table, cells, seed):
    data = table(*cells)
    train, test = splits.holdout(data, 0.25, seed)
    assert pairs(train) | pairs(test) == set(cells)
    assert len(train) + len(test) == len(cells)
    np.testing.assert_array_equal(test.user_counts, data.user_counts // 4)
    assert pairs(test) == pairs(splits.holdout(table(*reversed(cells)), 0.25, seed)[1])
