"""This chapter's tests, each on five folds. A run's seed is its fold."""

from dataclasses import dataclass, replace
from time import process_time

import numpy as np

from recbook.data import Dataset
from recbook.evaluation import metrics, splits
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.protocols import Measurements, Protocol, Split
from recbook.models import Model, RatingModel


@dataclass(frozen=True, kw_only=True)
class RatingFolds(Protocol):
    """Predict the ratings of one fold in five from the other four."""

    metric: str = "mae"
    shuffle: bool = False  # random folds, instead of ML-100K's published ones
    users: float = 1.0  # use this share of the users
    keep: float = 1.0  # thin the training ratings to this share

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        data = dataset.interactions
        fold = splits.random_fold if self.shuffle else splits.standard_fold
        chosen = np.random.default_rng([seed, 1]).random(data.n_users) < self.users
        train, test = (rows[chosen[rows.users]] for rows in fold(data, seed))
        if self.validation:
            train, test = splits.holdout(train, 0.1, [seed, 2])
        kept = splits.random_keys(train, [seed, 3]) < self.keep
        return Split(train[kept], test, dataset.items)

    def score(self, model: Model, split: Split) -> Measurements:
        assert isinstance(model, RatingModel), (
            "These folds ask for predicted ratings."
        )
        start, test = process_time(), split.test
        predictions, covered = model.estimate(test.users, test.items)
        facts = {"seconds": process_time() - start, "ratings": len(split.train)}
        facts |= model.diagnostics()
        return {
            **metrics.rating_metrics(test, predictions),
            "coverage": metrics.mean_over_rows(test, covered),
            **{name: Measurement(float(value)) for name, value in facts.items()},
        }


@dataclass(frozen=True, kw_only=True)
class NewItemFolds(RatingFolds):
    """Predict every rating of one item in five; training has none of them."""

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        data = dataset.interactions
        places = np.random.default_rng(0).permutation(data.n_items)
        fifth = places[data.items] % splits.FOLDS
        tested = (seed + 1) % splits.FOLDS if self.validation else seed
        train = data[(fifth != seed) & (fifth != tested)]
        return Split(train, data[fifth == tested], dataset.items)


@dataclass(frozen=True, kw_only=True)
class NewUserFolds(RatingFolds):
    """One user in five keeps only `given` training ratings, and is tested."""

    given: int = 5

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        whole = super().split(dataset, seed)
        train, test = whole.train, whole.test
        places = np.random.default_rng(0).permutation(train.n_users)
        new = places % splits.FOLDS == seed
        place = splits.place_within_user(
            train, splits.random_keys(train, [seed, 4])
        )
        kept = ~new[train.users] | (place < self.given)
        return Split(train[kept], test[new[test.users]], dataset.items)


@dataclass(frozen=True, kw_only=True)
class RankingFolds(Protocol):
    """Rank all unseen items. Those that the fold rates `liked` or above count."""

    liked: float = 4.0

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        whole = RatingFolds(validation=self.validation).split(dataset, seed)
        return replace(whole, test=whole.test[whole.test.ratings >= self.liked])
