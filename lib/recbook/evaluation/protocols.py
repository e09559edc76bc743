"""A protocol says how a model is split, trained and scored. The model's seed picks the fold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from time import process_time
from typing import Any, ClassVar

import numpy as np

from recbook.data import Dataset, Interactions
from recbook.evaluation import metrics, splits
from recbook.evaluation.intervals import Measurement

Measurements = dict[str, Measurement]
CUTOFF = 10
VALIDATION_NDCG = "validation_ndcg"


@dataclass(frozen=True, kw_only=True)
class Protocol(ABC):
    validation: bool = False  # score rows taken from the training data; the test rows go unread

    # A test run trains just as a validation run does, and measures VALIDATION_NDCG on its way.
    validates_too: ClassVar[bool] = False

    @abstractmethod
    def measure(self, model: Any, dataset: Dataset, epochs: int | None = None) -> Measurements:
        """Fit `model` and measure it. `epochs` replays an earlier run's choice of epoch."""

    def still_improving(self, model: Any, found: Measurements) -> bool:
        """Whether the model's epoch cap, and not the validation data, ended its training."""
        return False

    def __str__(self) -> str:
        values = [(f, getattr(self, f.name)) for f in fields(self)]
        changed = ", ".join(f"{f.name}={value}" for f, value in values if value != f.default)
        return f"{type(self).__name__}({changed})"


@dataclass(frozen=True, kw_only=True)
class Census(Protocol):
    """Count the data, so that a table of sizes is recorded like any other. It ignores the model."""

    def measure(self, model: Any, dataset: Dataset, epochs: int | None = None) -> Measurements:
        data = dataset.interactions
        counts = {"users": data.n_users, "items": data.n_items, "ratings": len(data)}
        counts["rare_items"] = int((data.item_counts < 5).sum())
        return {name: Measurement(count) for name, count in counts.items()}


@dataclass(frozen=True, kw_only=True)
class RatingProtocol(Protocol):
    @abstractmethod
    def split(self, data: Interactions, fold: int) -> splits.Split: ...

    def measure(self, model: Any, dataset: Dataset, epochs: int | None = None) -> Measurements:
        train, test = self.split(dataset.interactions, model.seed)
        start = process_time()
        predictions, covered = model.fit(train, dataset.items).estimate(test.users, test.items)
        facts = {"seconds": process_time() - start, "ratings": len(train), **model.diagnostics()}
        return {
            **metrics.rating_metrics(test, predictions),
            "coverage": metrics.mean_over_rows(test, covered),
            **{name: Measurement(float(value)) for name, value in facts.items()},
        }


@dataclass(frozen=True, kw_only=True)
class RatingFolds(RatingProtocol):
    """Predict the ratings of one fold in five from the other four."""

    shuffle: bool = False  # random folds, instead of ML-100K's published runs of lines
    users: float = 1.0  # use this share of the users
    keep: float = 1.0  # thin the training ratings to this share

    def split(self, data: Interactions, fold: int) -> splits.Split:
        train, test = (splits.random_fold if self.shuffle else splits.standard_fold)(data, fold)
        chosen = np.random.default_rng([fold, 1]).random(data.n_users) < self.users
        train, test = train[chosen[train.users]], test[chosen[test.users]]
        if self.validation:
            train, test = splits.holdout(train, 0.1, [fold, 2])
        return train[splits.random_keys(train, [fold, 3]) < self.keep], test


@dataclass(frozen=True, kw_only=True)
class NewItemFolds(RatingProtocol):
    """Predict every rating of one item in five; training has none of them."""

    def split(self, data: Interactions, fold: int) -> splits.Split:
        fifth = np.random.default_rng(0).permutation(data.n_items)[data.items] % splits.FOLDS
        tested = (fold + 1) % splits.FOLDS if self.validation else fold
        return data[(fifth != fold) & (fifth != tested)], data[fifth == tested]


@dataclass(frozen=True, kw_only=True)
class NewUserFolds(RatingFolds):
    """One user in five keeps only `given` training ratings; only those users are tested."""

    given: int = 5

    def split(self, data: Interactions, fold: int) -> splits.Split:
        train, test = super().split(data, fold)
        new = np.random.default_rng(0).permutation(data.n_users) % splits.FOLDS == fold
        place = splits.place_within_user(train, splits.random_keys(train, [fold, 4]))
        return train[~new[train.users] | (place < self.given)], test[new[test.users]]


@dataclass(frozen=True, kw_only=True)
class RankingFolds(Protocol):
    """Rank all unseen items; the fold's items rated `liked` or above should reach the top ten."""

    liked: float = 4.0

    def measure(self, model: Any, dataset: Dataset, epochs: int | None = None) -> Measurements:
        train, test = RatingFolds(validation=self.validation).split(
            dataset.interactions, model.seed
        )
        return top_ten(
            model.fit(train, dataset.items).scores, train, test[test.ratings >= self.liked]
        )


def top_ten(scorer: metrics.Scorer, known: Interactions, test: Interactions) -> Measurements:
    """Precision, recall, NDCG and catalogue coverage, ranking every item that is not `known`."""
    ranks = metrics.full_ranks(scorer, known, test)
    coverage = metrics.catalogue_coverage(scorer, known, np.unique(test.users), CUTOFF)
    return {**metrics.ranking_metrics(test, ranks, CUTOFF), "items_shown": Measurement(coverage)}
