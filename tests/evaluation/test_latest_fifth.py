"""What is hidden, and how finding it is measured."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import recbook
from recbook.evaluation import metrics
from recbook.evaluation.latest_fifth import LatestFifth

ROWS = st.lists(st.tuples(*[st.integers(0, n) for n in (2, 8, 9)]), min_size=1, max_size=60)


def pairs(rows):
    return set(zip(rows.users, rows.items))


def hide_latest(log, most_users, **options):
    return LatestFifth(**options).cut(log, most_users, seed=0)


def test_a_data_set_and_the_same_rows_from_a_reader_are_split_alike(planted):
    ours, theirs = (
        LatestFifth(dislike_below=3).split(planted),
        LatestFifth().split(recbook.read(planted)),
    )
    assert (pairs(ours.train), pairs(ours.test)) == (pairs(theirs.train), pairs(theirs.test))


@pytest.mark.parametrize("unit", [1, 1000, 10**9])
def test_across_a_pause_no_sitting_is_cut(unit):
    minutes = {"back": [0, 1, 2, 3, 4, 5, 6, 500, 559, 618], "once": [0, 50, 100, 150, 200]}
    rows = [(u, n, (10**9 + 60 * m) * unit) for u in minutes for n, m in enumerate(minutes[u])]
    log = recbook.read(pd.DataFrame(rows, columns=["user", "item", "time"])).log
    assert pairs(hide_latest(log, 2, pause=True)[1].merged()) == {(0, 7), (0, 8), (0, 9)}
    assert pairs(hide_latest(log, 2)[1].merged()) == {(0, 8), (0, 9), (1, 4)}


@pytest.mark.parametrize(
    ("sizes", "hidden"), [([6, 2, 1, 1], 2), ([5, 4, 1], 1), ([7, 2, 1], 3), ([1, 9], 9), ([10], 0)]
)
def test_the_hidden_moments_come_nearest_to_a_fifth(sizes, hidden):
    times = np.repeat(range(len(sizes)), sizes)
    log = recbook.read(pd.DataFrame({"user": 1, "item": range(10), "time": times})).log
    assert hide_latest(log, 1)[1].rows["item"].tolist() == [*range(10 - hidden, 10)]


@given(ROWS, st.sampled_from(["time", "order"]))
def test_no_order_or_moment_is_cut_and_the_sequence_of_rows_does_not_matter(rows, role):
    frame = pd.DataFrame(rows, columns=["user", "item", role])
    kept, held = hide_latest(recbook.read(frame).log, 5000)
    groups = [set(zip(part.rows["user"], part.rows[role])) for part in (kept, held)]
    assert not groups[0] & groups[1]
    assert set(held.rows["user"]) <= set(kept.rows["user"])
    assert pairs(hide_latest(recbook.read(frame[::-1]).log, 5000)[1].merged()) == pairs(
        held.merged()
    )


def test_an_order_that_took_two_minutes_stays_whole():
    rows = pd.DataFrame({"user": 1, "item": range(4), "order": [1, 1, 2, 2], "time": range(4)})
    assert hide_latest(recbook.read(rows).log, 1)[1].rows["item"].tolist() == [2, 3]


def test_an_item_bought_again_stays_in_training_and_is_not_new():
    rows = [("a", "tea", 1), ("a", "tea", 2), ("a", "cup", 2), ("b", "cup", 1)]
    split = LatestFifth().split(recbook.read(pd.DataFrame(rows, columns=["user", "item", "time"])))
    assert split.train.to_frame()["item"].tolist() == ["tea", "cup"]
    assert (split.test.to_frame()["item"].tolist(), split.repeats) == (["cup"], 0.5)


@pytest.mark.parametrize("cutoff", [1, 10, 100])
def test_the_quick_ranks_give_the_metrics_of_the_full_ones(planted, cutoff):
    test = planted.interactions[::3]
    shape = test.n_users, test.n_items
    scores = np.random.default_rng(0).choice([-np.inf, 0, 1, 2, 3, 4], shape)
    ranks = (
        metrics.full_ranks(scores.__getitem__, test[:0], test, cutoff),
        metrics.full_ranks(scores.__getitem__, test[:0], test),
    )
    quick, full = (pd.DataFrame(metrics.per_user_metrics(test, r, cutoff)) for r in ranks)
    pd.testing.assert_frame_equal(quick, full)
