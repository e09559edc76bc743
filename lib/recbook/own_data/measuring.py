"""How well lists find the hidden rows."""

from functools import partial

import numpy as np
import pandas as pd

from recbook.data import Interactions
from recbook.data.log import Log
from recbook.evaluation import metrics
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.metrics import Ranks, Scorer
from recbook.models import Model
from recbook.own_data.split import Split
from recbook.ranking import blocks


def list_scorer(model: Model, train: Interactions) -> Scorer:
    """What orders the model's lists, among the unseen items that somebody liked in `train`."""
    return partial(_list_scores, model, train)


def _list_scores(model: Model, train: Interactions, users: np.ndarray) -> np.ndarray:
    scores = model.list_scores(users)[:, : train.n_items]
    # An item may be without a training row only because it was hidden, which is no merit.
    scores[:, train.liked.item_counts == 0] = -np.inf
    scores[train.seen[users].nonzero()] = -np.inf
    return scores


def top_ranks(scorer: Scorer, test: Interactions, cutoff: int) -> Ranks:
    """As `metrics.full_ranks`, but much quicker: only a row that can reach the list is placed."""
    above, tied = np.full(len(test), np.inf), np.ones(len(test), dtype=int)
    users, cutoff = np.unique(test.users), min(cutoff, test.n_items)
    for block in blocks(len(users), test.n_items):
        scores, rows = scorer(users[block]), np.flatnonzero(np.isin(test.users, users[block]))
        if np.isnan(scores).any():
            raise ValueError("The model gave NaN scores, which cannot be ranked.")
        owners = users[block].searchsorted(test.users[rows])
        answers = scores[owners, test.items[rows]]
        last = np.partition(scores, -cutoff, axis=1)[:, -cutoff]
        near = np.flatnonzero((answers >= last[owners]) & (answers > -np.inf))
        for part in (near[piece] for piece in blocks(len(near), test.n_items)):
            ranks = Ranks.of(answers[part], scores[owners[part]])
            above[rows[part]], tied[rows[part]] = ranks.above, ranks.tied
    return Ranks(above, tied)


def measure(scorer: Scorer, test: Interactions, cutoff: int) -> dict[str, Measurement]:
    return metrics.ranking_metrics(test, top_ranks(scorer, test, cutoff), cutoff)


def mean_score(model: Model, split: Split, metric: str, cutoff: int) -> float:
    ranks = top_ranks(list_scorer(model, split.train), split.new, cutoff)
    return float(metrics.per_user_metrics(split.new, ranks, cutoff)[metric][split.users].mean())


def buy_it_again(kept: Log, train: Interactions) -> Scorer:
    """Each user's own items: the most often bought first, and of those the latest."""
    purchases = kept.rows.groupby(["user", "item"]).size()
    often = purchases.reindex(pd.MultiIndex.from_arrays([train.users, train.items])).to_numpy()
    times = np.zeros(len(train)) if train.times is None else train.times
    recency = np.unique(times, return_inverse=True)[1]
    # Places, not a weighted sum: the matrix holds float32.
    places = np.unique(often * len(train) + recency, return_inverse=True)[1] + 1
    table = train.matrix(places * ~train.disliked)

    def scores(users: np.ndarray) -> np.ndarray:
        own = table[users].toarray()
        return np.where(own > 0, own, -np.inf)

    return scores
