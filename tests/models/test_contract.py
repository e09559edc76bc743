"""What every model must do."""

from dataclasses import replace

import numpy as np
import pytest
from eals import EALS
from matching import NeuMF, TianDMF
from rivals import ItemSVD
from text_rivals import CDL, TextProfile

from recbook.errors import RecbookError, UnknownId
from recbook.models import BPR, EASE, IALS, Biases, FuzzyCF, ItemKNN, Mean, Popularity, SlopeOne
from recbook.models.dmf import DMF, SoftmaxTowers
from recbook.models.item2vec import Item2Vec
from recbook.models.mfm_hnn import MFMHNN

# These give every user the same order of items, or nearly.
IMPERSONAL = [Popularity(), Mean(), Biases(), SlopeOne()]
WITH_NEIGHBOURS = [
    ItemKNN(neighbours=10),
    EASE(),
    IALS(factors=2, regularisation=1),
    BPR(factors=2),
    FuzzyCF(method="none"),
    FuzzyCF(method="kmeans", clusters=2),
    FuzzyCF(clusters=2),
    DMF(widths=(16, 8), epochs=8, device="cpu"),
    SoftmaxTowers(widths=(8,), learning_rate=0.01, temperature=0.2, epochs=30, device="cpu"),
    EALS(factors=2, regularisation=1, epochs=10),
    Item2Vec(dimensions=4, device="cpu"),
    Item2Vec(dimensions=4, engine="windows", subsample=None, popularity=0),
    ItemSVD(dimensions=2),
    MFMHNN(factors=2, confidence=3, user_penalty=1, item_penalty=1, optimiser="als", device="cpu"),
    MFMHNN(
        factors=2, confidence=3, user_penalty=1, item_penalty=1, learning_rate=0.1, device="cpu"
    ),
]
PERSONAL = [
    *WITH_NEIGHBOURS,
    CDL(factors=2, confidence=3, user_penalty=1, item_penalty=1, device="cpu"),
    TextProfile(),
    NeuMF(factors=2, negatives=2, learning_rate=0.02, epochs=1, device="cpu"),
    TianDMF(widths=(2, 8), negatives=2, learning_rate=0.02, epochs=10, device="cpu"),
]


def over(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: type(model).__name__)


def fit(model, planted, rows=slice(None)):
    return replace(model).fit(planted.interactions[rows], planted.items)


@over(IMPERSONAL)
def test_finds_the_hit(model, planted):
    assert fit(model, planted).recommend("a0", 1)["title"].tolist() == ["Film hit"]


@over(PERSONAL)
def test_finds_each_users_taste(model, planted):
    model = fit(model, planted)
    users = planted.interactions.user_ids
    own = [item[0].lower() in (u[0], "h") for u in users for item in model.recommend(u, 3)["item"]]
    assert np.mean(own) > 0.9


@over(WITH_NEIGHBOURS)
def test_lists_for_everyone_equal_those_made_one_at_a_time(model, planted):
    model = fit(model, planted)
    lists, neighbours = model.recommendations(n=3), model.similar_items(n=3)
    assert lists[lists.user == "b7"]["rank"].tolist() == [1, 2, 3]
    np.testing.assert_allclose(
        lists[lists.user == "b7"].score, model.recommend("b7", 3).score, 1e-4
    )
    ours = neighbours[neighbours["item"] == "B2"]
    np.testing.assert_allclose(ours.score, model.similar("B2", 3).score, 1e-4)


@over(WITH_NEIGHBOURS)
def test_similar_items_share_a_taste(model, planted):
    neighbours = fit(model, planted).similar("A3", 4)["item"].tolist()
    assert len(neighbours) == 4
    assert "A3" not in neighbours
    assert not any(item.startswith("B") for item in neighbours)


@over(IMPERSONAL + PERSONAL)
def test_repeats_under_a_seed_whatever_the_row_order(model, planted):
    users = np.arange(planted.interactions.n_users)
    first, reordered = (fit(model, planted, slice(None, None, step)) for step in (1, -1))
    np.testing.assert_allclose(first.scores(users), reordered.scores(users), atol=1e-6)


@over(IMPERSONAL + PERSONAL)
def test_lists_all_unseen_items_and_names_unknown_ids(model, planted):
    model, rows = fit(model, planted), planted.interactions.to_frame()
    top = model.recommend("b1", 1000)
    assert set(top["item"]) == set(rows["item"]) - set(rows["item"][rows.user == "b1"])
    assert top["score"].is_monotonic_decreasing
    with pytest.raises(UnknownId, match="Unknown user 'nobody'"):
        model.recommend("nobody")
    with pytest.raises(UnknownId, match="Unknown item 'nothing'"):
        model.similar("nothing")


@over(IMPERSONAL + PERSONAL)
def test_empty_rows_and_columns_give_finite_scores(model, planted):
    data = planted.interactions
    model = fit(model, planted, (data.users > 0) & (data.items > 0))
    assert np.isfinite(model.scores(np.arange(data.n_users))).all()


@over([EASE(), SlopeOne(), FuzzyCF()])
def test_a_catalogue_past_the_limit_is_refused(model, table):
    with pytest.raises(RecbookError, match="at most 20,000 items"):
        model.fit(table(*[(0, item) for item in range(20_001)]))
