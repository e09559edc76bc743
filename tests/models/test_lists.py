"""What a list holds when the data say little, or say no."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from recbook.data import Interactions
from recbook.models import BPR, EASE, IALS, ItemKNN, Mean, Popularity
from recbook.models.dmf import DMF
from recbook.models.item2vec import Item2Vec

COLLABORATIVE = [ItemKNN(), EASE(), IALS(factors=4), BPR(epochs=5), DMF(epochs=1), Item2Vec()]


@pytest.mark.parametrize("model", COLLABORATIVE, ids=lambda model: type(model).__name__)
def test_without_evidence_the_popular_items_fill_the_list(model, table):
    shop = [(1, 900), (1, 950), (2, 900), (2, 950), (3, 950), (4, 100), (5, 101), (8, 777)]
    model = replace(model).fit(table(*shop))
    for top in model.recommend(8, 2), model.recommend_for([777], 2):
        assert top.to_numpy().tolist() == [[950, 0], [900, 0]]
    assert model.similar(777).empty
    assert model.similar(900)["item"].tolist() == [950]
    rare, _, _, second, first = model.list_scores(np.array([5]))[0]
    assert first > second > rare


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
    model = ItemKNN().fit(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e8  # keeping every tie would take over 400 MB
    assert model.similar(10, 2)["item"].tolist() == [9, 11]
