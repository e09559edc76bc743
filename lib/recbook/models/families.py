"""Common ways to score, each of which also serves someone that the model never saw."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable
from typing import ClassVar

import numpy as np

from recbook.data import Interactions
from recbook.errors import RecbookError
from recbook.models.base import Model
from recbook.ranking import blocks, unit_rows

LARGEST_SQUARE = 20_000  # such a matrix takes 1.6 GB in single precision


def refuse_large_square(model: Model, size: int, of_what: str = "items") -> None:
    if size > LARGEST_SQUARE:
        raise RecbookError(
            f"{type(model).__name__} keeps a square matrix and takes at most {LARGEST_SQUARE:,} "
            f"{of_what}, not {size:,}. The model ials has no such limit."
        )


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


class ItemVectorModel(Model):
    """A model with a vector for each item. Two items are alike if their vectors' cosine is high."""

    item_vectors: np.ndarray

    def compared_vectors(self) -> np.ndarray:
        return self.item_vectors

    def similarities(self, items: np.ndarray) -> np.ndarray:
        directions = self._derived("directions", lambda: unit_rows(self.compared_vectors()))
        blank = self._derived("blank", lambda: np.count_nonzero(directions, axis=1) == 0)
        cosines = directions[items] @ self._derived("unit columns", lambda: directions.T.copy())
        cosines[blank[items]] = cosines[:, np.flatnonzero(blank)] = -np.inf  # they are like nothing
        return cosines

    def _derived(self, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """Something that follows from the item vectors, kept until they are replaced."""
        memory = vars(self).setdefault("_memory", {})
        if name not in memory or memory[name][0] is not self.item_vectors:
            memory[name] = self.item_vectors, compute()
        return memory[name][1]


class VectorModel(ItemVectorModel):
    """A model that scores by the dot product of a user's and an item's vector."""

    user_vectors: np.ndarray

    learnt: ClassVar[tuple[str, ...]] = ("user_vectors", "item_vectors")
    shareable: ClassVar[tuple[str, ...]] = ("item_vectors",)

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self._score_vectors(self.user_vectors[users])

    def scores_for(self, history: Interactions) -> np.ndarray:
        return self._score_vectors(self.fold_in(history)[None].astype(self.item_vectors.dtype))

    def fold_in(self, history: Interactions) -> np.ndarray:
        """A vector for the one user of `history`. By default, the mean of their items'."""
        return self.item_vectors[history.items].mean(axis=0)

    def _score_vectors(self, vectors: np.ndarray) -> np.ndarray:
        return vectors @ self._derived("columns", lambda: self.item_vectors.T.copy())

    def _least_squares_user(self, seen: np.ndarray, weight: float, penalty: float) -> np.ndarray:
        """The best user vector, if a `seen` item has this `weight` and the others have 1."""
        vectors = self.item_vectors
        own, gram = vectors[seen].astype(float), self._derived("gram", lambda: vectors.T @ vectors)
        system = gram + (weight - 1) * own.T @ own + penalty * np.eye(len(gram))
        return np.linalg.solve(system, weight * own.sum(axis=0))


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
        return np.clip(ratings, *self.train.rating_range), covered

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        # Left unclipped, so that the best items do not tie at the top of the scale.
        # Rounded, so that round-off cannot order items whose ratings are truly equal.
        return self._ratings(table, users)[0].round(4)

    def diagnostics(self) -> dict[str, float]:
        """Facts about the fitted model that are worth recording beside its errors."""
        return {}

    @abstractmethod
    def _ratings(self, table: Interactions, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Users × items ratings, and which of them are not a fallback."""

    def _user_blocks(self, users: np.ndarray | None = None) -> list[np.ndarray]:
        users = np.arange(self.train.n_users) if users is None else users
        return [users[block] for block in blocks(len(users), self.train.n_items)]
