"""Protocols that hide some of each user's items and rank the whole catalogue.

Their splits are the same for every seed, so that tuning under one cannot see another's test rows.
"""

from dataclasses import dataclass
from functools import partial
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

from recbook.data import Dataset, Interactions
from recbook.data.catalogue import item_texts
from recbook.evaluation import metrics, splits
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.protocols import CUTOFF, Measurements, Protocol, top_ten

POPULARITY_BANDS = {"rare": (0, 3), "middling": (4, 15), "popular": (16, np.inf)}


@dataclass(frozen=True, kw_only=True)
class HeldOutLikes(Protocol):
    """Hide a fifth of each user's likes, or the `latest` one, and rank all unrated items.

    The catalogue is that of `splits.likes`.
    """

    latest: bool = False
    all_ratings: bool = False  # train on the low ratings too

    def split(self, data: Interactions) -> tuple[Interactions, Interactions, Interactions]:
        """The training rows, the rows that are no candidates, and the hidden likes."""
        data = data[data.item_ids.isin(splits.likes(data).item_ids)[data.items]]
        data = Interactions.from_frame(data.to_frame())
        known = liked = data[data.ratings >= splits.LIKED]
        for stage in range(1 + self.validation):
            known, hidden = (
                splits.leave_latest_out(known) if self.latest else splits.holdout(known, 0.2, stage)
            )
        withheld = liked.seen - known.seen
        rated = data[withheld[data.users, data.items] == 0]
        return rated if self.all_ratings else known, rated, hidden

    def measure(self, model: Any, dataset: Dataset, epochs: int | None = None) -> Measurements:
        train, rated, hidden = self.split(dataset.interactions)
        return top_ten(model.fit(train, dataset.items).scores, rated, hidden)


@dataclass(frozen=True, kw_only=True)
class HeldOutVisits(Protocol):
    """Hide a fifth of each user's rows, reviews and all. Validation hides a quarter of the rest."""

    curves: bool = False  # also record recall after every epoch
    bands: bool = False  # also record the hits by the item's popularity
    leak: bool = False  # the mistake: hand the hidden rows' reviews to the model as item text
    keep: float = 1.0  # thin the training rows to this share

    def split(self, data: Interactions) -> splits.Split:
        train, test = splits.holdout(data, 0.2, 0)
        train, test = splits.holdout(train, 0.25, 1) if self.validation else (train, test)
        return train[splits.random_keys(train, 2) < self.keep], test

    def measure(self, model: Any, dataset: Dataset, epochs: int | None = None) -> Measurements:
        train, test = self.split(dataset.interactions)
        found: Measurements = {}

        def on_epoch(epoch: int, current: Any) -> None:
            ranks = metrics.full_ranks(current.scores, train, test)
            recall = metrics.per_user_metrics(test, ranks, CUTOFF)["recall"]
            found[f"recall/{epoch}"] = Measurement(recall[test.user_counts > 0].mean())

        items = item_texts(test) if self.leak else dataset.items
        model.fit(train, items, on_epoch if self.curves else None)
        ranks = metrics.full_ranks(model.scores, train, test)
        found |= metrics.ranking_metrics(test, ranks, CUTOFF)
        for cutoff in (5, 20):
            at = metrics.ranking_metrics(test, ranks, cutoff)
            found |= {f"{name}@{cutoff}": at[name] for name in ("precision", "recall")}
        return found | (_by_popularity(model, train, test, ranks) if self.bands else {})


def _by_popularity(
    model: Any, train: Interactions, test: Interactions, ranks: metrics.Ranks
) -> Measurements:
    """The share of each band's test rows in the top ten: of all items, and of the band alone."""
    found, top = {}, np.ones(CUTOFF)
    for name, (fewest, most) in POPULARITY_BANDS.items():
        band = (fewest <= train.item_counts) & (train.item_counts <= most)
        if (rows := band[test.items]).any():
            found[name] = metrics.mean_over_rows(test[rows], ranks.gain(top)[rows])
            within = metrics.full_ranks(partial(_scores_among, band, model), train, test[rows])
            found[f"within_{name}"] = metrics.mean_over_rows(test[rows], within.gain(top))
    return found


@dataclass(frozen=True, kw_only=True)
class NewItemVisits(Protocol):
    """One item in five has no training row, and is ranked among the new items that have text.

    If the text is reviews, half of the users supply it and the other half are tested on it.
    """

    def split(
        self, data: Interactions, items: pd.DataFrame | None = None
    ) -> tuple[Interactions, pd.DataFrame, Interactions]:
        """The training rows, the texts beyond their own reviews, and the test rows."""
        rng = np.random.default_rng(0)
        fifths = rng.permutation(data.n_items) % splits.FOLDS
        writes = rng.permutation(data.n_users)[data.users] % 2 == 0
        fifth = fifths[data.items]
        train, new = data[fifth > self.validation], fifth == self.validation
        if data.texts is None and items is not None:
            texts = items.loc[data.item_ids[fifths >= self.validation]]
        else:
            texts, new = item_texts(data[new & writes]), new & ~writes
        described = data.item_ids.isin(texts.index)[data.items]
        return train, texts, data[new & described & (train.user_counts[data.users] > 0)]

    def measure(self, model: Any, dataset: Dataset, epochs: int | None = None) -> Measurements:
        train, texts, test = self.split(dataset.interactions, dataset.items)
        model.fit(train, texts)
        new = train.item_ids.isin(texts.index) & (train.item_counts == 0)
        ranks = metrics.full_ranks(partial(_scores_among, new, model), train, test)
        return metrics.ranking_metrics(test, ranks, CUTOFF)


@dataclass(frozen=True, kw_only=True)
class LatestFifth(Protocol):
    """The strict test: hide each user's latest fifth, and rank every item that training knows.

    A hidden row counts unless it is a dislike or rated under the median. Without times the fifth
    is random.
    """

    most_users: int = 5000  # more would narrow the intervals little, and cost time
    moment: bool = False  # hide the latest fifth of all the rows instead, so none is trained on

    def split(self, data: Interactions) -> tuple[Interactions, Interactions]:
        """The training rows, and the hidden rows that count.

        Validation uses rows that neither form of the test hides, so one search serves both.
        """
        if self.validation:
            early = data.times is None or splits.before_the_moment(data)
            data = data[early & ~self._latest_fifth(data, 0)]
            held = self._latest_fifth(data, 1)
            train, hidden = data[~held], data[held]
        elif self.moment:
            train, hidden = splits.at_one_moment(data)
            hidden = hidden[self._chosen(hidden.user_counts > 0)[hidden.users]]
        else:
            held = self._latest_fifth(data, 0)
            train, hidden = data[~held], data[held]
        median = np.median(train.with_ratings_filled().ratings)
        liked = ~hidden.disliked & ~(hidden.ratings < median)
        return train, hidden[liked & (train.item_counts[hidden.items] > 0)]

    def _chosen(self, able: np.ndarray) -> np.ndarray:
        users = np.random.default_rng(0).permutation(np.flatnonzero(able))[: self.most_users]
        return np.isin(np.arange(len(able)), users)

    def _latest_fifth(self, data: Interactions, seed: int) -> np.ndarray:
        age = np.zeros(len(data)) if data.times is None else -data.times
        place = splits.place_within_user(data, age, splits.random_keys(data, seed))
        wanted = np.maximum(data.user_counts // 5, 1) * self._chosen(data.user_counts > 1)
        return place < wanted[data.users]

    def measure(self, model: Any, dataset: Dataset, epochs: int | None = None) -> Measurements:
        train, test = self.split(dataset.interactions)
        start = process_time()
        model.fit(train, dataset.items)
        seconds = Measurement(process_time() - start)
        # An item with no training row is in the catalogue only because it was hidden. A model
        # that favours such items would be rewarded for knowing how the test was made.
        found = top_ten(partial(_scores_among, train.item_counts > 0, model), train, test)
        return found | {"seconds": seconds}


def _scores_among(items: np.ndarray, model: Any, users: np.ndarray) -> np.ndarray:
    return np.where(items, model.scores(users)[:, : len(items)], -np.inf)
