"""Simple predictors of ratings."""

from dataclasses import dataclass

import numpy as np

from recbook.data.interactions import group_means
from recbook.models.base import MAX_SQUARE_ITEMS, RatingModel, require_choice


@dataclass(kw_only=True)
class Mean(RatingModel):
    """The mean rating of the `user`, or of the `item`."""

    of: str = "item"

    def _fit(self) -> None:
        require_choice("of", self.of, "user", "item")
        train = self.train
        self.user_means = group_means(train.users, train.ratings, train.n_users)
        self.item_means = group_means(train.items, train.ratings, train.n_items)

    def _ratings(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.of == "user":
            means, counts = self.user_means[users, None], self.train.user_counts[users, None]
        else:
            means, counts = self.item_means, self.train.item_counts
        shape = len(users), self.train.n_items
        return np.broadcast_to(means, shape), np.broadcast_to(counts > 0, shape)


@dataclass(kw_only=True)
class Biases(RatingModel):
    """Overall mean + user offset + item offset, by alternating ridge regressions."""

    regularisation: float = 5.0
    sweeps: int = 10

    def _fit(self) -> None:
        train = self.train
        self.mean = train.ratings.mean()
        residuals = train.ratings - self.mean
        self.user_bias = np.zeros(train.n_users)
        for _ in range(self.sweeps):
            self.item_bias = self._shrunk_means(
                train.items, residuals - self.user_bias[train.users], train.item_counts
            )
            self.user_bias = self._shrunk_means(
                train.users, residuals - self.item_bias[train.items], train.user_counts
            )

    def _shrunk_means(
        self, groups: np.ndarray, values: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        return np.bincount(groups, values, len(sizes)) / np.maximum(sizes + self.regularisation, 1)

    def _ratings(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ratings = self.mean + self.user_bias[users, None] + self.item_bias
        return ratings, np.ones(ratings.shape, dtype=bool)


@dataclass(kw_only=True)
class SlopeOne(RatingModel):
    """Each rated item votes: its rating, plus the mean gap between the two items' ratings.

    With `weighted`, a vote counts once for each user who rated both items.
    """

    weighted: bool = True

    item_limit = MAX_SQUARE_ITEMS

    def _fit(self) -> None:
        train = self.train
        self.rating_matrix = train.matrix()
        self.user_means = group_means(train.users, train.ratings, train.n_users)
        shared = (train.seen.T @ train.seen).toarray()
        np.fill_diagonal(shared, 0)
        totals = (train.seen.T @ self.rating_matrix).toarray()  # [j, i]: i's, from j's raters
        self.votes = shared if self.weighted else np.sign(shared)
        self.gaps = (totals - totals.T) / np.maximum(shared, 1) * self.votes

    def _ratings(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        seen = self.train.seen[users]
        votes = seen @ self.votes
        totals = self.rating_matrix[users] @ self.votes + seen @ self.gaps
        ratings = np.where(votes > 0, totals / np.maximum(votes, 1), self.user_means[users, None])
        return ratings, votes > 0
