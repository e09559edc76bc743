import numpy as np
import pytest
import surprise
from implicit.cpu.als import AlternatingLeastSquares
from scipy import sparse
from threadpoolctl import threadpool_limits

from recbook.data import Interactions
from recbook.models import EASE, IALS, Biases, ItemKNN, RP3Beta, SlopeOne


def test_slope_one_by_hand(table):
    data = table(
        ("a", "x", 5), ("a", "y", 3), ("a", "z", 2), ("b", "x", 3), ("b", "y", 4),
        ("c", "y", 2), ("c", "z", 5),
    )  # fmt: skip
    # y votes 2 + 0.5 on the word of two users; z votes 5 + 3 on the word of one.
    assert SlopeOne().fit(data).predict(["c"], ["x"]) == pytest.approx([13 / 3])
    unweighted = SlopeOne(weighted=False).fit(data)
    assert unweighted.scores(np.array([2]))[0, 0] == pytest.approx(5.25)
    assert unweighted.predict(["c"], ["x"]) == [5]


def test_biases_agree_with_surprise(planted):
    rows = planted.interactions.to_frame()[["user", "item", "rating"]]
    peer = surprise.BaselineOnly({"reg_u": 5, "reg_i": 5, "n_epochs": 10}, verbose=False)
    peer.fit(surprise.Dataset.load_from_df(rows, surprise.Reader()).build_full_trainset())
    expected = [peer.predict(user, item).est for user, item in zip(rows.user, rows["item"])]
    found = Biases().fit(planted.interactions).predict(rows.user, rows["item"])
    np.testing.assert_allclose(found, expected)


def test_the_ials_fold_in_agrees_with_implicit(planted):
    data = planted.interactions
    model = IALS(factors=3, regularisation=2, confidence=5).fit(data)
    with threadpool_limits(1, "blas"):
        peer = AlternatingLeastSquares(3, 2.0, 5.0)
    peer.item_factors = model.item_vectors
    expected = peer.recalculate_user(0, sparse.csr_matrix(data.seen[[4]]))
    history = data.history(data.item_ids[data.seen[[4]].indices])
    np.testing.assert_allclose(model.fold_in(history), expected, atol=1e-4)


def test_item_knn_by_hand(table):
    data = table("ax", "ay", "bx", "by", "cy", "cz", "dx")
    model = ItemKNN(neighbours=1, shrinkage=1).fit(data)
    assert model.similar("y").to_numpy().tolist() == [["x", pytest.approx(2 / (3 + 1))]]
    assert model.recommend("d")["score"].tolist() == pytest.approx([0.5, 0])


@pytest.mark.parametrize("n_users", [5, 40], ids=["wide", "tall"])
def test_ease_is_a_ridge_regression_for_each_item(table, n_users):
    rng = np.random.default_rng(0)
    X = (rng.random((n_users, 12)) < 0.4).astype(float)
    X[0], X[:, 0] = 1, 1
    weights = np.zeros((12, 12))
    for item in range(12):
        others = np.delete(np.arange(12), item)
        A = X[:, others]
        weights[others, item] = np.linalg.solve(A.T @ A + 3 * np.eye(11), A.T @ X[:, item])
    model = EASE(regularisation=3).fit(table(*np.argwhere(X)))
    np.testing.assert_allclose(model.scores(np.arange(n_users)), X @ weights, atol=1e-9)
    history = model.scores_for(model.train.history([2, 5]))
    np.testing.assert_allclose(history[0], weights[2] + weights[5], atol=1e-9)
    np.testing.assert_allclose(model.similarities(np.array([0]))[0, 1:], weights[0, 1:], atol=1e-9)


def test_rp3beta_is_the_walk_of_three_steps(planted):
    X = planted.interactions.seen.toarray().astype(float)
    to_items, to_users = X / X.sum(axis=1, keepdims=True), X.T / X.sum(axis=0)[:, None]
    walk = to_users**0.7 @ to_items**0.7 / X.sum(axis=0) ** 0.4
    np.fill_diagonal(walk, 0)
    model = RP3Beta(alpha=0.7, beta=0.4).fit(planted.interactions)
    np.testing.assert_allclose(model.scores(np.arange(80)), X @ walk, rtol=1e-5)


@pytest.mark.parametrize("n_users", [20, 80], ids=["wide", "tall"])
def test_ease_in_single_precision_gives_the_same_scores(planted, n_users, monkeypatch):
    rows = Interactions.from_frame(planted.interactions.to_frame().iloc[: 12 * n_users])
    exact = EASE(regularisation=5).fit(rows).scores(np.arange(20))
    monkeypatch.setattr("recbook.models.ease.DOUBLE_PRECISION", 0)
    model = EASE(regularisation=5).fit(rows)
    assert model.inverse.dtype == np.float32 and model.by_users == (n_users == 20)
    np.testing.assert_allclose(model.scores(np.arange(20)), exact, atol=1e-4)
