"""What a list holds when the data say little, or say no."""

import tracemalloc
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from threadpoolctl import threadpool_limits

from recbook.data import Interactions
from recbook.models import BPR, EASE, IALS, ItemKNN, Mean, Popularity
from recbook.models.dmf import DMF
from recbook.models.item2vec import Item2Vec
from recbook.ranking import best_cells

COLLABORATIVE = [ItemKNN(), EASE(), IALS(factors=4), BPR(epochs=5), DMF(epochs=1), Item2Vec()]


@pytest.mark.parametrize("model", COLLABORATIVE, ids=lambda model: type(model).__name__)
def test_without_evidence_the_popular_items_fill_the_list(model, table):
    shop = [(1, 900), (1, 950), (2, 900), (2, 950), (3, 950), (4, 100), (5, 101), (8, 777)]
    model = replace(model).fit(table(*shop))
    for top in model.recommend(8, 2), model.recommend_for([777], 2):
        assert top.to_numpy().tolist() == [[950, 0], [900, 0]]
    assert model.similar(777).empty
    assert model.similar(900)["item"].tolist() == [950]


def test_equal_scores_go_to_the_more_popular_item(table):
    model = Mean().fit(table(("a", "x", 3), ("b", "y", 3), ("c", "y", 3), ("d", "z", 1)))
    assert model.recommend("d")["item"].tolist() == ["y", "x"]


def test_a_dislike_is_no_sign_of_interest_and_is_not_offered_again(planted):
    data = replace(planted.interactions, dislike_below=3)
    model, on_likes = EASE().fit(data), EASE().fit(planted.interactions[data.ratings >= 3])
    np.testing.assert_array_equal(model.scores(np.arange(80)), on_likes.scores(np.arange(80)))
    rows = data.to_frame().query("user == 'a1'")
    assert set(model.recommend("a1", 99)["item"]) == set(data.item_ids) - set(rows["item"])
    loved, hated = (model.recommend_for({"A1": stars, "B1": 6 - stars}) for stars in (5, 1))
    assert (loved["item"].iloc[1][0], hated["item"].iloc[1][0]) == ("A", "B")
    assert len(Mean().fit(data).train) == len(DMF(epochs=1).fit(data).train) == len(data)


@pytest.mark.parametrize("model", [Popularity(), EASE(), DMF(epochs=1)], ids=str)
def test_an_item_that_nobody_liked_is_never_listed(model):
    votes = [(user, "hated", -1) for user in "abcde"] + [("a", "loved", 1), ("new", "other", 1)]
    data = Interactions.from_frame(pd.DataFrame(votes, columns=["user", "item", "rating"]), 0)
    model = replace(model).fit(data)
    assert model.recommend("new")["item"].tolist() == ["loved"]
    assert set(model.recommend_for({"hated": -1})["item"]) == {"loved", "other"}


def test_an_empty_rating_is_filled_from_the_training_rows_alone(table):
    data = table(("a", "x", 2), ("a", "y", np.nan), ("a", "hidden", 5), ("b", "z", np.nan))
    model = Mean().fit(data[data.item_ids[data.items] != "hidden"])
    assert model.train.ratings.tolist() == [2, 2, 2]


def test_one_user_with_everything_does_not_fill_the_memory(table):
    ordinary = [(user, (user + step) % 50) for user in range(120) for step in range(5)]
    data = table(*ordinary, *[(999, item) for item in range(6000)])
    tracemalloc.start()
    with threadpool_limits(1):  # each thread holds a block of its own
        model = ItemKNN().fit(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e8  # keeping every tie would take over 400 MB
    assert model.similar(10, 2)["item"].tolist() == [9, 11]


@given(
    seed=st.integers(0, 10**6),
    width=st.sampled_from([1, 7, 90, 333, 1500]),
    n=st.sampled_from([1, 3, 10, 2000]),
    levels=st.sampled_from([1, 3, 50, 10**6]),
    empty=st.sampled_from([0, 0.5, 0.999]),
)
@settings(max_examples=150)
def test_the_ranker_is_a_plain_sort(seed, width, n, levels, empty):
    rng = np.random.default_rng(seed)
    scores, order = rng.integers(levels, size=(4, width)) + 1.0, rng.permutation(width)
    scores[rng.random(scores.shape) < empty] = -np.inf
    expected = [
        (row, column, scores[row, column])
        for row in range(4)
        for column in sorted(order, key=lambda column: -scores[row, column])[:n]
        if scores[row, column] > -np.inf
    ]
    for form in scores, scores.astype(np.float32), sparse.csr_array(scores.clip(min=0)):
        assert list(zip(*best_cells(form, n, order))) == expected


@pytest.mark.parametrize("model", [ItemKNN(neighbours=2), EASE(), IALS(factors=3)], ids=str)
@given(seed=st.integers(0, 1000), n=st.integers(1, 30))
@settings(max_examples=10)
def test_lists_in_blocks_and_threads_follow_the_rules(model, table, seed, n):
    rng = np.random.default_rng(seed)
    data = table(*{(u, i): 0 for u, i in rng.integers(40, size=(60, 2))})
    model, allowed = replace(model).fit(data), rng.random(data.n_items) < 0.8
    scores, seen = model.scores(np.arange(data.n_users)), data.seen.toarray() > 0
    scores[~(seen @ (data.item_groups[:, None] == data.item_groups))] = 0
    expected = [
        (data.user_ids[user], data.item_ids[item])
        for user, own in enumerate(scores)
        for item in sorted(
            np.flatnonzero(allowed & ~seen[user]), key=lambda i: (-own[i], -data.item_counts[i])
        )[:n]
    ]
    with patch("recbook.ranking.BLOCK_CELLS", 200), threadpool_limits(2):
        found = model.recommendations(n=n, among=data.item_ids[allowed])
    listed = scores[data.user_positions(found["user"]), data.item_positions(found["item"])]
    wanted = [scores[data.user_positions([u]), data.item_positions([i])][0] for u, i in expected]
    np.testing.assert_allclose(listed, wanted, atol=1e-5)  # round-off may swap near equals
    blank = found[found.score == 0]
    assert list(zip(blank.user, blank["item"])) == [p for p, w in zip(expected, wanted) if w == 0]
