"""The interface that every model shares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from recbook.data import Interactions
from recbook.errors import RecbookError

OnEpoch = Callable[[int, "Model"], bool | None]
MAX_SQUARE_ITEMS = 20_000  # one float32 items × items matrix is then 1.6 GB


@dataclass(kw_only=True)
class Model(ABC):
    """A recommender. Its dataclass fields are its settings.

    `recommend`, `similar` and `predict` take and return the reader's own ids. The other methods
    take positions in `train.user_ids` and `train.item_ids`.
    """

    seed: int = 0

    tolerance: ClassVar[float] = 0.0005  # how far a rerun may move a recorded metric
    scores_new_items: ClassVar[bool] = False
    item_limit: ClassVar[float] = np.inf

    def fit(
        self,
        train: Interactions,
        items: pd.DataFrame | None = None,
        on_epoch: OnEpoch | None = None,
    ) -> Self:
        """Learn from `train`. `items`, indexed by item id, may give a `title` and `genres`.

        A model that trains in epochs calls `on_epoch(epoch, model)` after each one, counting
        from 1, and stops if that returns True.
        """
        if not len(train):
            raise ValueError("There are no interactions to learn from.")
        if items is not None and self.scores_new_items:
            train = train.with_items(items.index)
        self._check_size(train.n_items)
        self.train, self.items = train, items
        for epoch, _ in enumerate(self._fit() or (), start=1):
            if on_epoch and on_epoch(epoch, self):
                break
        return self

    @abstractmethod
    def _fit(self) -> Iterator[None] | None:
        """Learn from `self.train`; a model with epochs yields after each."""

    @abstractmethod
    def scores(self, users: np.ndarray) -> np.ndarray:
        """Users × items; higher is better, and -inf means "never recommend"."""

    def candidate_scores(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """The scores of one row of candidate items for each user."""
        return np.take_along_axis(self.scores(users), candidates, axis=1)

    def similarities(self, item: int) -> np.ndarray:
        """How much every item resembles `item`; -inf for those that are no neighbour."""
        raise RecbookError(f"{type(self).__name__} has no notion of similar items.")

    def diagnostics(self) -> dict[str, float]:
        """Facts about the fitted model that are worth recording beside its metrics."""
        return {}

    def recommend(self, user: Hashable, n: int = 10) -> pd.DataFrame:
        """The user's `n` best unseen items."""
        users = self.train.user_positions([user])
        return self._top(self.scores(users)[0], self.train.seen[users].indices, n)

    def similar(self, item: Hashable, n: int = 10) -> pd.DataFrame:
        """The `n` items most like `item`."""
        itself = self.train.item_positions([item])
        return self._top(self.similarities(itself[0]), itself, n)

    def settings(self) -> dict[str, Any]:
        """The settings that decide the result, other than the seed."""
        return {
            f.name: getattr(self, f.name) for f in fields(self) if f.compare and f.name != "seed"
        }

    def _top(self, scores: np.ndarray, excluded: np.ndarray, n: int) -> pd.DataFrame:
        require_positive(n=n)
        if np.isnan(scores).any():
            raise ValueError("The model gave NaN scores, which cannot be ranked.")
        scores = scores.astype(float)
        scores[excluded] = -np.inf
        best = np.argsort(-scores, kind="stable")[:n]
        best = best[scores[best] > -np.inf]
        top = pd.DataFrame({"item": self.train.item_ids[best], "score": scores[best]})
        if self.items is not None and "title" in self.items:
            top.insert(1, "title", top["item"].map(self.items["title"]))
        return top.set_axis(pd.RangeIndex(1, len(top) + 1, name="rank"))

    def _check_size(self, n_items: int) -> None:
        if n_items > self.item_limit:
            raise RecbookError(
                f"{type(self).__name__} keeps an items × items matrix and takes at most "
                f"{self.item_limit:,} items, not {n_items:,}. IALS has no such limit."
            )


class RatingModel(Model):
    """A model whose scores are predicted ratings."""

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
            ratings[pairs], covered[pairs] = (part[cells] for part in self._ratings(block))
        return np.clip(ratings, self.train.ratings.min(), self.train.ratings.max()), covered

    def scores(self, users: np.ndarray) -> np.ndarray:
        # Left unclipped, so that the best items do not tie at the top of the scale.
        return self._ratings(users)[0]

    @abstractmethod
    def _ratings(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Users × items ratings, and which of them are not a fallback."""

    def _user_blocks(self, users: np.ndarray | None = None) -> list[np.ndarray]:
        users = np.arange(self.train.n_users) if users is None else users
        size = max(1, 2**22 // self.train.n_items)
        return [users[start : start + size] for start in range(0, len(users), size)]


def group_means(groups: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """The mean value in each of `size` groups; the overall mean for an empty one."""
    counts = np.bincount(groups, minlength=size)
    totals = np.bincount(groups, values, size)
    return np.where(counts > 0, totals / np.maximum(counts, 1), values.mean())


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1; a zero row stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def cosines(vectors: np.ndarray, row: int) -> np.ndarray:
    """The cosine of every vector with vector `row`; 0 for a zero vector."""
    directions = unit_rows(vectors)
    return directions @ directions[row]


def require_positive(**settings: float) -> None:
    for name, value in settings.items():
        if not value > 0:
            raise ValueError(f"{name} must be greater than 0, not {value}.")


def require_choice(name: str, value: object, *choices: object) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {list(choices)}, not {value!r}.")
