"""Rating errors and ranking metrics. Ranking works on blocks of users, never on all at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from recbook.data import Interactions
from recbook.evaluation.intervals import Measurement, bootstrap
from recbook.ranking import best_cells, blocks

Scorer = Callable[[np.ndarray], np.ndarray]  # user positions -> users × items


def rating_metrics(test: Interactions, predictions: np.ndarray) -> dict[str, Measurement]:
    """MAE and RMSE over all test ratings."""
    if not np.isfinite(predictions).all():
        raise ValueError("The model predicted NaN or an infinite rating.")
    errors = predictions - test.ratings
    mse = mean_over_rows(test, errors**2)
    assert mse.shifts is not None
    rmse = mse.value**0.5
    return {
        "mae": mean_over_rows(test, np.abs(errors)),
        "rmse": Measurement(rmse, np.sqrt(np.maximum(mse.value + mse.shifts, 0)) - rmse),
    }


def mean_over_rows(test: Interactions, values: np.ndarray) -> Measurement:
    return bootstrap(np.bincount(test.users, values, test.n_users), test.user_counts)


@dataclass(frozen=True)
class Ranks:
    """Where each test row's item stands among its user's candidates.

    It is equally likely to take any place from `above + 1` to `above + tied`, and the metrics
    are means over those places. A score of -inf means "not recommended" and never hits.
    """

    above: np.ndarray
    tied: np.ndarray  # counts the item itself

    @classmethod
    def of(cls, answers: np.ndarray, candidates: np.ndarray) -> "Ranks":
        """From each answer's score and its row of candidate scores, its own among them."""
        if np.isnan(candidates).any():
            raise ValueError("The model gave NaN scores, which cannot be ranked.")
        above = (candidates > answers[:, None]).sum(axis=1)
        tied = (candidates == answers[:, None]).sum(axis=1)
        return cls(np.where(np.isneginf(answers), np.inf, above), tied)

    @classmethod
    def join(cls, parts: list["Ranks"]) -> "Ranks":
        return cls(*map(np.concatenate, zip(*((part.above, part.tied) for part in parts))))

    def __getitem__(self, rows: np.ndarray) -> "Ranks":
        return Ranks(self.above[rows], self.tied[rows])

    def gain(self, by_place: np.ndarray) -> np.ndarray:
        """The mean of `by_place` over the tied places; places past its end are worth 0."""
        running = np.concatenate([[0], np.cumsum(by_place)])
        start = np.minimum(self.above, len(by_place)).astype(int)
        stop = np.minimum(start + self.tied, len(by_place))
        return (running[stop] - running[start]) / self.tied


def _unseen_scores(scorer: Scorer, known: Interactions, users: np.ndarray) -> np.ndarray:
    scores = np.array(scorer(users)[:, : known.n_items], dtype=float)
    scores[known.seen[users].nonzero()] = -np.inf
    return scores


def full_ranks(scorer: Scorer, known: Interactions, test: Interactions) -> Ranks:
    """Rank each test item among all items that its user does not have in `known`."""
    by_user = np.argsort(test.users, kind="stable")
    parts = []
    for block in blocks(len(test), test.n_items):
        rows = by_user[block]
        users, row_user = np.unique(test.users[rows], return_inverse=True)
        scores = _unseen_scores(scorer, known, users)
        parts.append(Ranks.of(scores[row_user, test.items[rows]], scores[row_user]))
    return Ranks.join(parts)[np.argsort(by_user)]


def sample_candidates(
    known: Interactions, test: Interactions, negatives: int, seed: int | list[int]
) -> np.ndarray:
    """For each test row, its item and then distinct items that the user has in neither table."""
    rng = np.random.default_rng(seed)
    candidates = np.empty((len(test), 1 + negatives), dtype=int)
    candidates[:, 0] = test.items
    taken, order = known.seen + test.seen, test.in_id_order()
    if (left := test.n_items - np.diff(taken.indptr)[test.users].max()) < negatives:
        raise ValueError(f"{negatives} negatives wanted, but a user has only {left} unseen items.")
    for block in blocks(len(test), test.n_items):
        rows = order[block]
        keys = rng.random((len(rows), test.n_items))
        keys[taken[test.users[rows]].nonzero()] = np.inf
        candidates[rows, 1:] = np.argpartition(keys, negatives - 1, axis=1)[:, :negatives]
    return candidates


def sampled_ranks(
    scorer: Callable[[np.ndarray, np.ndarray], np.ndarray],
    test: Interactions,
    candidates: np.ndarray,
) -> Ranks:
    """Rank each test item among its row of `candidates`, which `scorer(users, rows)` scores."""
    parts = []
    for block in blocks(len(test), test.n_items):
        scores = scorer(test.users[block], candidates[block])
        parts.append(Ranks.of(scores[:, 0], scores))
    return Ranks.join(parts)


def per_user_metrics(test: Interactions, ranks: Ranks, cutoff: int) -> dict[str, np.ndarray]:
    """Precision, recall and NDCG for each user; 0 for a user with no test row.

    With one test item a user, recall is the hit ratio.
    """
    discounts = 1 / np.log2(np.arange(2, cutoff + 2))
    hits = np.bincount(test.users, ranks.gain(np.ones(cutoff)), test.n_users)
    dcg = np.bincount(test.users, ranks.gain(discounts), test.n_users)
    relevant = np.maximum(test.user_counts, 1)
    ideal = np.cumsum(discounts)[np.minimum(relevant, cutoff) - 1]
    return {"precision": hits / cutoff, "recall": hits / relevant, "ndcg": dcg / ideal}


def ranking_metrics(test: Interactions, ranks: Ranks, cutoff: int) -> dict[str, Measurement]:
    """The means of `per_user_metrics` over the tested users."""
    per_user = per_user_metrics(test, ranks, cutoff)
    return {name: bootstrap(values, test.user_counts > 0) for name, values in per_user.items()}


def hr_and_ndcg(test: Interactions, ranks: Ranks, cutoff: int) -> dict[str, Measurement]:
    """The two measures of a test with one item a user."""
    found = ranking_metrics(test, ranks, cutoff)
    return {"hr": found["recall"], "ndcg": found["ndcg"]}


def catalogue_coverage(
    scorer: Scorer, known: Interactions, users: np.ndarray, cutoff: int
) -> float:
    """The share of items in anyone's top `cutoff`. Equal scores go to the smaller id."""
    shown = np.zeros(known.n_items, dtype=bool)
    for block in blocks(len(users), known.n_items):
        scores = _unseen_scores(scorer, known, users[block])
        shown[best_cells(scores, cutoff)[1]] = True
    return float(shown.mean())
