import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.metrics import ndcg_score

from recbook.evaluation import metrics


def measure(data, known, scores, cutoff):
    """Rank the rows of `data` that are not flagged in `known`."""
    known, scores = np.array(known, dtype=bool), np.array(scores, dtype=float)
    ranks = metrics.full_ranks(lambda users: scores[users], data[known], data[~known])
    return {k: m.value for k, m in metrics.ranking_metrics(data[~known], ranks, cutoff).items()}


@pytest.fixture(scope="session")
def one_user(table):
    """One user with the `relevant` items, in a catalogue 0 .. size - 1."""

    def make(size, relevant):
        data = table(*[("u", item) for item in range(size)])
        return data[np.isin(data.items, relevant)]

    return make


@pytest.mark.parametrize("answer", [0, 99])
def test_tied_scores_give_the_mean_over_places(one_user, answer):
    found = measure(one_user(100, [answer]), [0], np.zeros((1, 100)), 10)
    assert found["recall"] == pytest.approx(0.1)
    assert found["ndcg"] == pytest.approx(0.045436, abs=1e-6)


def test_nan_is_an_error(one_user):
    with pytest.raises(ValueError, match="NaN"):
        measure(one_user(3, [0]), [0], [[1, np.nan, 0]], 2)
    with pytest.raises(ValueError, match="NaN"):
        metrics.rating_metrics(one_user(3, [0]), np.array([np.nan]))


@pytest.mark.parametrize(("scores", "ndcg", "hits"), [([3, 2, 1], 1, 2), ([2, 1, 3], 0.386853, 1)])
def test_two_relevant_items(one_user, scores, ndcg, hits):
    found = measure(one_user(3, [0, 1]), [0, 0], [scores], 2)
    expected = {"ndcg": ndcg, "precision": hits / 2, "recall": hits / 2, "hr": 1}
    assert found == pytest.approx(expected, 1e-5)


def test_training_items_do_not_compete(one_user):
    assert measure(one_user(3, [0, 1]), [1, 0], [[9, 5, 1]], 1)["ndcg"] == 1


def test_a_user_without_a_list_scores_zero_and_stays_in_the_mean(table):
    found = measure(table("ax", "by"), [0, 0], [[1, 0], [-np.inf, -np.inf]], 2)
    assert (found["recall"], found["ndcg"]) == (0.5, 0.5)


def test_sampled_ranking_flatters(one_user):
    test, scores = one_user(6, [0]), np.array([0.5, 0.9, 0.8, 0.3, 0.2, 0.1])
    assert metrics.full_ranks(lambda _: scores[None], test[:0], test).above.tolist() == [2]
    assert measure(test, [0], [scores], 1)["recall"] == 0
    hits = []
    for seed in range(1000):
        candidates = metrics.sample_candidates(test[:0], test, 2, seed)
        hits.append(metrics.sampled_ranks(lambda _, c: scores[c], test, candidates).above == 0)
    assert np.mean(hits) == pytest.approx(0.3, abs=0.04)


def test_negatives_are_distinct_and_never_known(one_user):
    data = one_user(6, [0, 1, 2])
    for seed in range(20):
        ((answer, *negatives),) = metrics.sample_candidates(data[:2], data[2:], 3, seed)
        assert (answer, sorted(negatives)) == (2, [3, 4, 5])
    with pytest.raises(ValueError, match="only 3 unseen"):
        metrics.sample_candidates(data[:2], data[2:], 4, 0)


@given(
    scores=arrays(int, (1, 8), elements=st.integers(0, 3)),
    relevant=st.sets(st.integers(0, 7), min_size=1),
    cutoff=st.integers(1, 8),
)
def test_ndcg_with_ties_agrees_with_scikit_learn(one_user, scores, relevant, cutoff):
    found = measure(one_user(8, list(relevant)), [0] * len(relevant), scores, cutoff)
    truth = [[item in relevant for item in range(8)]]
    assert found["ndcg"] == pytest.approx(ndcg_score(truth, scores, k=cutoff))


def test_blocks_bound_the_memory_and_change_nothing(planted, monkeypatch):
    data, sizes = planted.interactions, []
    scores = np.random.default_rng(0).random((data.n_users, data.n_items))

    def scorer(users):
        sizes.append(len(users))
        return scores[users]

    whole = metrics.full_ranks(scorer, data[::2], data[1::2])
    monkeypatch.setattr("recbook.ranking.BLOCK_CELLS", 3 * data.n_items)
    sizes.clear()
    np.testing.assert_array_equal(
        metrics.full_ranks(scorer, data[::2], data[1::2]).above, whole.above
    )
    assert max(sizes) <= 3


def test_rating_errors_weigh_ratings_not_users(table):
    test = table(("a", "x", 1), ("a", "y", 2), ("b", "x", 5))
    found = metrics.rating_metrics(test, np.array([1.0, 2.0, 2.0]))
    assert (found["mae"].value, found["rmse"].value) == pytest.approx((1, 3**0.5))


def test_catalogue_coverage(table):
    known = table("aw", "bx", "cy", "cz")
    scores = np.array([[4.0, 3, 2, 1]] * 3)  # a is shown x; b and c are shown w
    assert metrics.catalogue_coverage(lambda u: scores[u], known, np.arange(3), 1) == 0.5
