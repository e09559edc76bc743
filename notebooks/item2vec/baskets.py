"""A shop's test: complete a basket that was filled after the training ended."""

from dataclasses import dataclass

import numpy as np

from recbook.data import Dataset, Interactions
from recbook.evaluation import metrics, splits
from recbook.evaluation.protocols import Protocol, Split
from recbook.models import Model


@dataclass(frozen=True, kw_only=True)
class LaterBaskets(Protocol):
    """Train on the earliest four fifths of the baskets, and hide one item of each
    later one. The model is shown the rest as a new user's history, and ranks all the
    other items that training knows."""

    most_baskets: int = 2000

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        if (train := dataset.baskets) is None:
            raise ValueError(f"{dataset.name} has no baskets.")
        for _ in range(1 + self.validation):
            train, later = latest_users(train, 0.2)
        tested = np.random.default_rng(0).permutation(np.unique(later.users))
        allowed = train.item_counts > 0
        chosen = np.isin(later.users, tested[: self.most_baskets])
        later = later[chosen & allowed[later.items]]
        shown, hidden = splits.leave_first_out(later, splits.random_keys(later, 0))
        return Split(train, hidden, dataset.items, known=shown, allowed=allowed)

    def scorer(self, model: Model, split: Split) -> metrics.Scorer:
        def one(basket: int) -> np.ndarray:
            items = split.had.cells_of(np.array([basket]))[1]
            history = split.train.history(split.train.item_ids[items])
            return model.scores_for(history)[0]

        return metrics.among(
            split.allowed, lambda some: np.array([*map(one, some)])
        )


def latest_users(data: Interactions, fraction: float) -> splits.Parts:
    """Hold out the latest `fraction` of the users, whole, each by the time of their last row.

    No training row is later than a held-out user's last, and no moment is cut.
    """
    last = splits.last_times(data)
    held = last[data.users] > np.quantile(last[data.user_counts > 0], 1 - fraction)
    return data[~held], data[held]
