"""Rating errors and ranking metrics. Ranking works on blocks of users, never on all at once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from recbook.data import Interactions
from recbook.evaluation.intervals import Measurement, bootstrap
from recbook.ranking import Cells, best_cells, blocks, by_blocks, floors, refuse_nan, writable

Scorer = Callable[[np.ndarray], np.ndarray]  # user positions -> users × items
CUTOFF = 10
ERRORS = {"mae": "MAE", "rmse": "RMSE"}  # the metrics for which less is better
OF_LISTS = {"precision": "Precision", "recall": "Recall", "ndcg": "NDCG", "hr": "HR"}


class Metric(NamedTuple):
    """Its name is its kind, followed by any cut-off but 10: "ndcg", "recall@20"."""

    kind: str
    cutoff: int = CUTOFF

    @classmethod
    def named(cls, name: str) -> Self:
        kind, at, cutoff = name.lower().partition("@")
        if not at and kind in ERRORS | OF_LISTS:
            return cls(kind)
        if kind in OF_LISTS and cutoff.isdecimal() and int(cutoff):
            return cls(kind, int(cutoff))
        kinds = ", ".join(OF_LISTS | ERRORS)
        raise ValueError(f"Unknown metric {name!r}. Choose from {kinds}, as in 'recall@20'.")

    def __str__(self) -> str:
        return self.kind if self.cutoff == CUTOFF else f"{self.kind}@{self.cutoff}"


def title(name: str) -> str:
    """A recorded measurement's name for people."""
    if name.startswith("full_"):
        return f"{title(name.removeprefix('full_'))} among all items"
    kind, _, cutoff = name.partition("@")
    if kind in OF_LISTS:
        return f"{OF_LISTS[kind]}@{cutoff or CUTOFF}"
    return ERRORS.get(name, name.replace("_", " "))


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
        refuse_nan(candidates)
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


def among(allowed: np.ndarray | None, scorer: Scorer) -> Scorer:
    """`scorer`, for only the items that are flagged, if any are."""
    if allowed is None:
        return scorer
    return lambda users: np.where(allowed, scorer(users)[:, : len(allowed)], -np.inf)


def _unseen_scores(scorer: Scorer, known: Interactions, users: np.ndarray) -> np.ndarray:
    scores = scorer(users)
    scores = writable(scores if scores.shape[1] == known.n_items else scores[:, : known.n_items])
    scores[known.cells_of(users)] = -np.inf
    return scores


def full_ranks(
    scorer: Scorer, known: Interactions, test: Interactions, depth: int | None = None
) -> Ranks:
    """Rank each test item among all items that its user does not have in `known`.

    With a `depth`, an item that cannot be that near the top is not placed, which is much quicker.
    """
    above, tied = np.full(len(test), np.inf), np.ones(len(test), dtype=int)
    users = np.flatnonzero(test.user_counts)

    def place(block: slice) -> None:
        scores = _unseen_scores(scorer, known, some := users[block])
        rows = np.flatnonzero((some[0] <= test.users) & (test.users <= some[-1]))
        owners = some.searchsorted(test.users[rows])
        answers = scores[owners, test.items[rows]]
        near = np.flatnonzero(answers >= floors(scores, depth or test.n_items)[0][owners])
        for part in (near[piece] for piece in blocks(len(near), test.n_items)):
            ranks = Ranks.of(answers[part], scores[owners[part]])
            above[rows[part]], tied[rows[part]] = ranks.above, ranks.tied

    if len(users):
        by_blocks(place, len(users), test.n_items)
    return Ranks(above, tied)


def listed_ranks(lists: Cells, test: Interactions) -> Ranks:
    """Each test item's place in its user's list. The rows of `lists` are the users' positions."""
    listed = pd.Index(lists.rows * test.n_items + lists.columns)
    found = listed.get_indexer(pd.Index(test.users * test.n_items + test.items))
    return Ranks(np.append(lists.places, np.inf)[found], np.ones(len(test), dtype=int))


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

    def ranked(block: slice) -> Ranks:
        scores = scorer(test.users[block], candidates[block])
        return Ranks.of(scores[:, 0], scores)

    return Ranks.join([ranked(block) for block in blocks(len(test), test.n_items)])


def per_user_metrics(test: Interactions, ranks: Ranks, cutoff: int) -> dict[str, np.ndarray]:
    """Each metric of lists for each user; 0 for a user with no test row."""
    discounts = 1 / np.log2(np.arange(2, cutoff + 2))
    hits = np.bincount(test.users, ranks.gain(np.ones(cutoff)), test.n_users)
    dcg = np.bincount(test.users, ranks.gain(discounts), test.n_users)
    relevant = np.maximum(test.user_counts, 1)
    ideal = np.cumsum(discounts)[np.minimum(relevant, cutoff) - 1]
    return {
        "precision": hits / cutoff,
        "recall": hits / relevant,
        "ndcg": dcg / ideal,
        "hr": np.minimum(hits, 1),
    }


def ranking_metrics(
    test: Interactions, ranks: Ranks, cutoff: int, kinds: Iterable[str] = OF_LISTS
) -> dict[str, Measurement]:
    """The means of `per_user_metrics` over the tested users."""
    per_user = per_user_metrics(test, ranks, cutoff)
    return {kind: bootstrap(per_user[kind], test.user_counts > 0) for kind in kinds}


def catalogue_coverage(
    scorer: Scorer, known: Interactions, users: np.ndarray, cutoff: int
) -> float:
    """The share of items in anyone's top `cutoff`. Equal scores go to the smaller id."""

    def shown(block: slice) -> np.ndarray:
        return best_cells(_unseen_scores(scorer, known, users[block]), cutoff).columns

    items = np.concatenate(by_blocks(shown, len(users), known.n_items))
    return len(np.unique(items)) / known.n_items
