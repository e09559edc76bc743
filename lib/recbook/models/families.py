"""Three common ways to score, each of which also serves someone that the model never saw."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable
from typing import ClassVar

import numpy as np

from recbook.data import Interactions
from recbook.models.base import Model
from recbook.ranking import blocks, cosines


class RowModel(Model):
    """A model whose scores are a function of the user's own row."""

    @abstractmethod
    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        """The scores of these users of `table`, which is the training table or a history."""

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self._score_rows(self.train, users)

    def scores_for(self, history: Interactions) -> np.ndarray:
        return self._score_rows(history, np.arange(1))

    def scores_from(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        """`scores`, from the users' rows in `table`, which may hold more than training did."""
        return self._score_rows(self._readable(table), users)


class VectorModel(Model):
    """A model that scores by the dot product of a user's and an item's vector."""

    user_vectors: np.ndarray
    item_vectors: np.ndarray

    learnt: ClassVar[tuple[str, ...]] = ("user_vectors", "item_vectors")

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self._score_vectors(self.user_vectors[users])

    def scores_for(self, history: Interactions) -> np.ndarray:
        return self._score_vectors(self.fold_in(history)[None])

    def fold_in(self, history: Interactions) -> np.ndarray:
        """A vector for the one user of `history`. By default, the mean of their items'."""
        return self.item_vectors[history.items].mean(axis=0)

    def _score_vectors(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self.item_vectors.T

    def similarities(self, items: np.ndarray) -> np.ndarray:
        return cosines(self.item_vectors, items)


def least_squares_user(
    vectors: np.ndarray, seen: np.ndarray, confidence: float, penalty: float
) -> np.ndarray:
    """The best user vector, given the items', if a `seen` item weighs `confidence` and others 1."""
    own = vectors[seen].astype(float)
    system = vectors.T @ vectors + (confidence - 1) * own.T @ own + penalty * np.eye(own.shape[1])
    return np.linalg.solve(system, confidence * own.sum(axis=0))


class RatingModel(RowModel):
    """A model whose scores are predicted ratings."""

    fills_by_popularity = False  # it falls back on a mean rating

    @property
    def reads_ratings(self) -> bool:
        return True

    def predict(self, users: Iterable[Hashable], items: Iterable[Hashable]) -> np.ndarray:
        """The predicted rating of each (user, item) pair."""
        rows, columns = self.train.user_positions(users), self.train.item_positions(items)
        if len(rows) != len(columns):
            raise ValueError(f"Got {len(rows)} users for {len(columns)} items; give one a pair.")
        return self.estimate(rows, columns)[0]

    def estimate(self, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pair's rating, and whether the model made it (True) or fell back on a mean."""
        ratings, covered = np.empty(len(users)), np.empty(len(users), dtype=bool)
        for block in self._user_blocks(np.unique(users)):
            pairs = (users >= block[0]) & (users <= block[-1])
            cells = np.searchsorted(block, users[pairs]), items[pairs]
            found = self._ratings(self.train, block)
            ratings[pairs], covered[pairs] = (part[cells] for part in found)
        return np.clip(ratings, self.train.ratings.min(), self.train.ratings.max()), covered

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        # Left unclipped, so that the best items do not tie at the top of the scale.
        # Rounded, so that round-off cannot order items whose ratings are truly equal.
        return self._ratings(table, users)[0].round(4)

    @abstractmethod
    def _ratings(self, table: Interactions, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Users × items ratings, and which of them are not a fallback."""

    def _user_blocks(self, users: np.ndarray | None = None) -> list[np.ndarray]:
        users = np.arange(self.train.n_users) if users is None else users
        return [users[block] for block in blocks(len(users), self.train.n_items)]
