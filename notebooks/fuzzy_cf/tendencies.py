"""Our reading of the method of tendencies, which the paper lists among its related work."""

from dataclasses import dataclass

import numpy as np

from recbook.data import Interactions
from recbook.data.interactions import group_means
from recbook.models import RatingModel
from recbook.models.settings import Share


@dataclass(kw_only=True)
class Tendencies(RatingModel):
    """Mixes two guesses: the item's mean plus the user's tendency, and the reverse.

    The first has the weight `share`.
    """

    share: Share = 0.5

    learnt = ("item_means", "item_tendencies")

    def _fit(self) -> None:
        train = self.train
        self.item_means = group_means(train.items, train.ratings, train.n_items)
        above_user = train.ratings - train.user_means[train.users]
        self.item_tendencies = group_means(train.items, above_user, train.n_items)

    def _ratings(
        self, table: Interactions, users: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        above_item = table.ratings - self.item_means[table.items]
        tendencies = group_means(table.users, above_item, table.n_users)
        from_item = self.item_means + tendencies[users, None]
        from_user = table.user_means[users, None] + self.item_tendencies
        ratings = self.share * from_item + (1 - self.share) * from_user
        return ratings, np.ones(ratings.shape, dtype=bool)
