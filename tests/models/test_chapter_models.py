"""The chapters' models that the common contract cannot test, and the newer settings."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from recbook.models.dmf import DMF
from recbook.models.item2vec import Item2Vec
from recbook.models.mfm_hnn import MFMHNN
from recbook.models.order import Attention
from recbook.models.order.network import Network

DAY, START = 86_400, 10**9


def test_nearness_is_the_mean_over_the_users_places(chapter_model, table):
    # A degree of latitude is 111.2 km.
    places = pd.DataFrame({"latitude": [0, 0.01, 0.03], "longitude": 0}, list("abc"))
    visits = table(("u", "a"), ("u", "b"), ("v", "c"), ("w", "c"))
    by_hand = (1 / (1 + 3.336) + 1 / (1 + 2.224)) / 2
    for popularity, factor in (0, 1), (1, 2):
        model = chapter_model("Nearness")(popularity=popularity).fit(visits, places)
        assert model.scores(np.array([0]))[0, 2] == pytest.approx(factor * by_hand, 1e-3)
    mixed = chapter_model("NearFactors")(factors=2, regularisation=0.1, power=1).fit(visits, places)
    own = mixed.user_vectors[0] @ mixed.item_vectors[0]
    near = (1 + 1 / (1 + 1.112)) / 2
    assert mixed.scores(np.array([0]))[0, 0] == pytest.approx(own * near, 1e-3)
    with pytest.raises(ValueError, match="latitude"):
        chapter_model("Nearness")().fit(visits)


def test_a_scaled_ials_vector_minimises_its_own_loss(chapter_model, planted):
    model = chapter_model("ScaledIALS")(factors=3, epochs=2).fit(planted.interactions)
    X, P, Q = planted.interactions.seen.toarray().T, model.user_vectors, model.item_vectors
    penalties = 0.007 * (X.sum(axis=1) + 0.3 * len(P))
    gradient = (X * (Q @ P.T - 1) + 0.3 * Q @ P.T) @ P + penalties[:, None] * Q
    assert np.abs(gradient).max() < 1e-3 * np.abs(X @ P).max()


@pytest.mark.parametrize("ranker", ["logistic", "trees"])
def test_two_stages_find_the_planted_pattern_among_their_candidates(chapter_model, planted, ranker):
    data = replace(planted.interactions, dislike_below=3)
    model = chapter_model("TwoStage")(regularisation=10, candidates=12, ranker=ranker)
    lists = model.fit(data).recommendations(n=31)
    assert lists.groupby("user").size().eq(12).all()
    top = lists[lists["rank"] <= 3]
    assert (top["item"].str[0].str.lower() == top["user"].str[0]).mean() > 0.8
    assert not len(lists.merge(data.to_frame(), on=["user", "item"]))


def test_only_the_leak_lets_the_first_stage_see_the_rankers_labels(chapter_model, planted):
    for leak in (False, True):
        model = chapter_model("TwoStage")(ranker="logistic", leak=leak).fit(planted.interactions)
        taught, labels = model._stage(teaching=True)
        users, places = labels.nonzero()
        seen = taught.rows.seen[taught.users[users], taught.candidates[users, places]]
        assert len(seen) > 50 and (seen == leak).all()


def test_a_feature_of_dates_counts_only_what_came_before(chapter_model, table):
    days = {"p": -100, "q": -30, "r": -1, "s": 3, "t": 40}
    rows = table(
        ("me", "a", 1, START), *[(user, "b", 1, START + DAY * day) for user, day in days.items()]
    )
    module = sys.modules[chapter_model("TwoStage").__module__]
    found = module.Evidence(rows, rows, None, rows.user_positions(["me"]), np.array([START]), 1, 1)
    counts = {
        name: np.expm1(x.item()) for name, x in (found.of_dates | found.of_the_future).items()
    }
    assert counts == pytest.approx(
        {
            "7 days": 1,
            "60 days": 2,
            "so far": 3,
            "stars so far": 0,
            "next 7 days": 1,
            "next 60 days": 2,
        }
    )


def test_two_layers_of_attention_answer_as_they_were_trained(planted):
    model = Attention(layers=2, width=4, window=12, epochs=1).fit(planted.interactions)
    network = Network(model, 31, np.random.default_rng(0))
    weights = model.item_vectors, model.item_biases, model.distance_biases, *model.layer
    for part, values in zip(network.parameters(), weights, strict=True):
        part.data = torch.as_tensor(values)
    history = [3, 7, 1, 9, 0]
    trained = network(torch.tensor([history]), torch.zeros(1, 5))[0, -1].detach()
    answered = model.attend(np.array([history[::-1] + [-1] * 7]))[0][0]
    np.testing.assert_allclose(answered, trained, atol=1e-4)


@pytest.mark.parametrize(
    ("activations", "rectified"),
    [("paper", [0, 1, 1]), ("release", [1, 1, 0]), ("every", [1, 1, 1]), ("none", [0, 0, 0])],
)
def test_a_tower_has_its_relus_where_asked(planted, activations, rectified):
    data = planted.interactions
    model = DMF(widths=(8, 6, 4), activations=activations, start="release", epochs=1).fit(data)
    layer = data.rated[[0]].toarray()[0]
    for weights, bias, relu in zip(model.user_layers[:3], model.user_layers[3:], rectified):
        layer = np.maximum(layer @ weights + bias, 0 if relu else -np.inf)
    np.testing.assert_allclose(model.user_vectors[0], layer / np.linalg.norm(layer), atol=1e-5)


def test_fixed_random_inputs_tell_twins_apart(table):
    twins = table(*[(user, item) for user in "uv" for item in "ab"], ("w", "c"))
    for inputs, alike in ("ratings", True), ("random", False):
        first, second, _ = DMF(widths=(4,), inputs=inputs, epochs=1).fit(twins).user_vectors
        assert np.allclose(first, second) == alike


def test_a_basket_of_k_items_gives_each_pair_one_kth(table):
    baskets = table(*[(0, item) for item in "abcd"], (1, "a"), (1, "b"))
    model = Item2Vec(dimensions=2, epochs=1, subsample=None, per_basket=True).fit(baskets)
    shares = model.pair_loss(np.arange(4)).positive  # the weights add up to 3 + 1
    assert [shares[0, 1], shares[0, 2]] == pytest.approx([(1 / 4 + 1 / 2) / 4, 1 / 4 / 4])


def test_corrupted_pairs_erase_their_share(planted):
    model = MFMHNN(factors=2, text="none", start="random", epochs=2, corrupt_pairs=True)
    rows, columns = model.fit(planted.interactions).training.sides
    assert rows.nnz / len(planted.interactions) == pytest.approx(0.7, abs=0.06)
    assert (rows != columns.T).nnz == 0
