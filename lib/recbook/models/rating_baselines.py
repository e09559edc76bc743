"""Simple predictors of ratings."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt

from recbook.data import Interactions
from recbook.data.interactions import group_means
from recbook.models.families import RatingModel, refuse_large_square


@dataclass(kw_only=True)
class Mean(RatingModel):
    """The mean rating of the `user`, or of the `item`."""

    of: Literal["user", "item"] = "item"

    learnt = shareable = ("item_means",)

    def _fit(self) -> None:
        train = self.train
        self.item_means = group_means(train.items, train.ratings, train.n_items)

    def _ratings(self, table: Interactions, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.of == "user":
            means, counts = table.user_means[users, None], table.user_counts[users, None]
        else:
            means, counts = self.item_means, self.train.item_counts
        shape = len(users), self.train.n_items
        return np.broadcast_to(means, shape), np.broadcast_to(counts > 0, shape)


@dataclass(kw_only=True)
class Biases(RatingModel):
    """Overall mean + user offset + item offset, by alternating ridge regressions."""

    regularisation: NonNegativeFloat = 5.0
    sweeps: PositiveInt = 10

    learnt = shareable = ("mean", "item_bias")

    def _fit(self) -> None:
        train, user_bias = self.train, np.zeros(self.train.n_users)
        self.mean = train.ratings.mean()
        for _ in range(self.sweeps):
            residuals = train.ratings - self.mean - user_bias[train.users]
            self.item_bias = self._shrunk_means(train.items, residuals, train.item_counts)
            user_bias = self._user_bias(train)

    def _user_bias(self, table: Interactions) -> np.ndarray:
        residuals = table.ratings - self.mean - self.item_bias[table.items]
        return self._shrunk_means(table.users, residuals, table.user_counts)

    def _shrunk_means(
        self, groups: np.ndarray, values: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        return np.bincount(groups, values, len(sizes)) / np.maximum(sizes + self.regularisation, 1)

    def _ratings(self, table: Interactions, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ratings = self.mean + self._user_bias(table)[users, None] + self.item_bias
        return ratings, np.ones(ratings.shape, dtype=bool)


@dataclass(kw_only=True)
class SlopeOne(RatingModel):
    """Each rated item votes: its rating, plus the mean gap between the two items' ratings.

    With `weighted`, a vote counts once for each user who rated both items.
    """

    weighted: bool = True

    learnt = shareable = ("votes", "gaps")

    def _fit(self) -> None:
        train = self.train
        refuse_large_square(self, train.n_items)
        shared = (train.seen.T @ train.seen).toarray()
        np.fill_diagonal(shared, 0)
        totals = (train.seen.T @ train.rated).toarray()  # [j, i]: i's, from j's raters
        self.votes = shared if self.weighted else np.sign(shared)
        self.gaps = (totals - totals.T) / np.maximum(shared, 1) * self.votes

    def _ratings(self, table: Interactions, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        seen = table.seen[users]
        votes = seen @ self.votes
        totals = table.rated[users] @ self.votes + seen @ self.gaps
        ratings = np.where(votes > 0, totals / np.maximum(votes, 1), table.user_means[users, None])
        return ratings, votes > 0
