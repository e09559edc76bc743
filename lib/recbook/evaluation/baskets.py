"""A shop's test: complete a basket that was filled after the training ended."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from recbook.data import Dataset, Interactions
from recbook.evaluation import splits
from recbook.evaluation.protocols import Measurements, Protocol, top_ten


@dataclass(frozen=True, kw_only=True)
class LaterBaskets(Protocol):
    """Train on the earliest four fifths of the baskets. Hide one item of each later one, show the
    model the rest as a new user's history, and rank all the other items that training knows."""

    most_baskets: int = 2000

    def split(self, baskets: Interactions) -> tuple[Interactions, Interactions, Interactions]:
        """The training rows, and the later baskets' shown and hidden rows."""
        for _ in range(1 + self.validation):
            baskets, later = splits.latest_users(baskets, 0.2)
        tested = np.random.default_rng(0).permutation(np.unique(later.users))[: self.most_baskets]
        later = later[np.isin(later.users, tested) & (baskets.item_counts[later.items] > 0)]
        return baskets, *splits.leave_first_out(later, splits.random_keys(later, 0))

    def measure(self, model: Any, dataset: Dataset, epochs: int | None = None) -> Measurements:
        if dataset.baskets is None:
            raise ValueError(f"{dataset.name} has no baskets.")
        train, shown, hidden = self.split(dataset.baskets)
        model.fit(train, dataset.items)
        scores = {
            basket: model.scores_for(train.history(train.item_ids[shown.seen[[basket]].indices]))[0]
            for basket in hidden.users
        }

        def scorer(baskets: np.ndarray) -> np.ndarray:
            return np.where(train.item_counts > 0, [scores[b] for b in baskets], -np.inf)

        return top_ten(scorer, shown, hidden)
