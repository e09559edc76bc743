"""This chapter's tests. Their splits are the same for every seed, so that tuning
under one cannot see another's test rows."""

from dataclasses import dataclass, replace

import numpy as np

from recbook.data import Dataset
from recbook.data.catalogue import item_texts
from recbook.evaluation import metrics, splits
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.protocols import Measurements, Protocol, Split
from recbook.models import Model

POPULARITY_BANDS = {"rare": (0, 3), "middling": (4, 15), "popular": (16, np.inf)}


@dataclass(frozen=True, kw_only=True)
class HeldOutVisits(Protocol):
    """Hide a fifth of each user's rows, reviews and all.

    Validation hides a quarter of the rest.
    """

    curves: bool = False  # also record recall after every epoch
    bands: bool = False  # also record the hits by the item's popularity
    leak: bool = False  # the mistake: give the model the hidden rows' reviews
    keep: float = 1.0  # thin the training rows to this share

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        train, test = splits.holdout(dataset.interactions, 0.2, 0)
        if self.validation:
            train, test = splits.holdout(train, 0.25, 1)
        items = item_texts(test) if self.leak else dataset.items
        return Split(train[splits.random_keys(train, 2) < self.keep], test, items)

    @property
    def depth(self) -> int:
        return max(super().depth, 20)

    def watch(
        self, model: Model, split: Split, epoch: int, found: Measurements
    ) -> None:
        if self.curves:
            recall = self.measured(split.test, self.ranks(model, split))["recall"]
            found[f"recall/{epoch}"] = Measurement(recall.value)

    def score(self, model: Model, split: Split) -> Measurements:
        test, ranks = split.test, self.ranks(model, split)
        found = self.measured(test, ranks)
        for cutoff in (5, 20):
            at = metrics.ranking_metrics(
                test, ranks, cutoff, ["precision", "recall"]
            )
            found |= {f"{name}@{cutoff}": score for name, score in at.items()}
        return found | (
            self._by_popularity(model, split, ranks) if self.bands else {}
        )

    def _by_popularity(
        self, model: Model, split: Split, ranks: metrics.Ranks
    ) -> Measurements:
        """The share of each band's rows in the top ten: of all, and of the band."""
        found, top, counts = {}, np.ones(metrics.CUTOFF), split.train.item_counts
        for name, (fewest, most) in POPULARITY_BANDS.items():
            band = (fewest <= counts) & (counts <= most)
            if (rows := band[split.test.items]).any():
                test = split.test[rows]
                within = self.ranks(model, replace(split, test=test, allowed=band))
                for label, among in (name, ranks[rows]), (f"within_{name}", within):
                    found[label] = metrics.mean_over_rows(test, among.gain(top))
        return found


@dataclass(frozen=True, kw_only=True)
class NewItemVisits(Protocol):
    """One item in five has no training row, and is ranked among the new ones.

    Only those that have text take part. If the text is reviews, half of the users
    supply it and the other half are tested on it.
    """

    redrawn: bool = (
        False  # each seed makes other items new, so nothing is tuned on it
    )

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        data = dataset.interactions
        rng = np.random.default_rng(seed if self.redrawn else 0)
        fifths = rng.permutation(data.n_items) % splits.FOLDS
        writes = rng.permutation(data.n_users)[data.users] % 2 == 0
        fifth = fifths[data.items]
        train, new = data[fifth > self.validation], fifth == self.validation
        if data.texts is None and dataset.items is not None:
            texts = dataset.items.loc[data.item_ids[fifths >= self.validation]]
        else:
            texts, new = item_texts(data[new & writes]), new & ~writes
        described = data.item_ids.isin(texts.index)
        test = data[
            new & described[data.items] & (train.user_counts[data.users] > 0)
        ]
        return Split(
            train, test, texts, allowed=described & (train.item_counts == 0)
        )
