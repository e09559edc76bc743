"""One training of one model: on validation data to choose it, or on the test to measure it."""

import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recbook.evaluation import metrics
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.latest_fifth import LatestFifth, LogSplit
from recbook.evaluation.protocols import VALIDATED, Measurements
from recbook.models import Model

SAMPLE_USERS, SAMPLE_ITEMS = 3, 5


@dataclass(frozen=True)
class Validated:
    score: float
    epochs: int | None = None  # the best number, if it was chosen by stopping early
    held_back: bool = False  # its cap on epochs, and not the validation score, ended the training


def validate(model: Model, protocol: LatestFifth, split: LogSplit) -> Validated:
    model, found = protocol.fit(copy.deepcopy(model), split)
    epochs = int(found["epochs"].value) if "epochs" in found else None
    return Validated(found[VALIDATED].value, epochs, protocol.still_improving(model, found))


def test(model: Model, protocol: LatestFifth, split: LogSplit) -> tuple[Measurements, pd.DataFrame]:
    """The scores, and the lists of a few users."""
    model, found = protocol.fit(copy.deepcopy(model), split)
    samples = model.recommendations(sample_users(split), SAMPLE_ITEMS)
    return found | protocol.score(model, split), samples


def sample_users(split: LogSplit) -> pd.Index:
    places = np.linspace(0, len(split.users) - 1, SAMPLE_USERS).astype(int)
    return split.train.user_ids[split.users[places]]


def buy_it_again(protocol: LatestFifth, split: LogSplit) -> Measurement:
    """The score of each user's own items: the most often bought first, and of those the latest."""
    train, hidden = split.train, split.hidden
    purchases = split.kept.rows.groupby(["user", "item"]).size()
    often = purchases.reindex(pd.MultiIndex.from_arrays([train.users, train.items])).to_numpy()
    times = np.zeros(len(train)) if train.times is None else train.times
    recency = np.unique(times, return_inverse=True)[1]
    # Places, not a weighted sum: the matrix holds float32.
    places = np.unique(often * len(train) + recency, return_inverse=True)[1] + 1
    table = train.matrix(np.where(train.disliked, 0, places))

    def scores(users: np.ndarray) -> np.ndarray:
        own = table[users].toarray()
        return np.where(own > 0, own, -np.inf)

    ranks = metrics.full_ranks(scores, train[:0], hidden, protocol.depth)
    return protocol.measured(hidden, ranks)[protocol.metric]
