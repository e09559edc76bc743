"""The interface that every model shares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse

from recbook.data import Interactions
from recbook.errors import RecbookError
from recbook.ranking import best_cells, blocks, unit_rows

OnEpoch = Callable[[int, "Model"], bool | None]
MAX_SQUARE_ITEMS = 20_000  # one float32 items × items matrix is then 1.6 GB


@dataclass(kw_only=True)
class Model(ABC):
    """A recommender. Its dataclass fields are its settings.

    The methods that return tables, and `predict`, use the reader's own ids. Those that return
    arrays of scores take positions in `train.user_ids` and `train.item_ids`.
    """

    seed: int = 0

    tolerance: ClassVar[float] = 0.0005  # how far a rerun may move a recorded metric
    # Where training amplifies round-off, one run moves further than a mean of runs does.
    run_tolerance: ClassVar[float] = 0.0
    scores_new_items: ClassVar[bool] = False
    item_limit: ClassVar[float] = np.inf

    def fit(
        self,
        train: Interactions,
        items: pd.DataFrame | None = None,
        on_epoch: OnEpoch | None = None,
    ) -> Self:
        """Learn from `train`. `items`, indexed by item id, may give `title`, `genres`, `text`.

        A model that trains in epochs calls `on_epoch(epoch, model)` after each one, counting
        from 1, and stops if that returns True.
        """
        if not len(train):
            raise ValueError("There are no interactions to learn from.")
        train = self.catalogue(train, items)
        self._check_size(train.n_items)
        self.train, self.items = train, items
        for epoch, _ in enumerate(self._fit() or (), start=1):
            if on_epoch and on_epoch(epoch, self):
                break
        return self

    def catalogue(self, train: Interactions, items: pd.DataFrame | None) -> Interactions:
        """`train`, with the items that only `items` knows if this model can score them."""
        return (
            train.with_items(items.index) if items is not None and self.scores_new_items else train
        )

    @abstractmethod
    def _fit(self) -> Iterator[None] | None:
        """Learn from `self.train`; a model with epochs yields after each."""

    @abstractmethod
    def scores(self, users: np.ndarray) -> np.ndarray:
        """Users × items; higher is better, and -inf means "never recommend"."""

    def candidate_scores(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """The scores of one row of candidate items for each user."""
        return np.take_along_axis(self.scores(users), candidates, axis=1)

    def similarities(self, items: np.ndarray) -> np.ndarray:
        """How much every item resembles each of `items`; -inf for those that are no neighbour."""
        raise RecbookError(f"{type(self).__name__} has no notion of similar items.")

    def diagnostics(self) -> dict[str, float]:
        """Facts about the fitted model that are worth recording beside its metrics."""
        return {}

    def recommend(self, user: Hashable, n: int = 10) -> pd.DataFrame:
        """The user's `n` best unseen items, by rank, with their titles if `items` gave any."""
        return self._titled(self.recommendations([user], n))

    def similar(self, item: Hashable, n: int = 10) -> pd.DataFrame:
        """The `n` items most like `item`, in the same form."""
        found = self.similar_items([item], n)
        return self._titled(found.assign(item=found["neighbour"]))

    def recommendations(self, users: Iterable[Hashable] | None = None, n: int = 10) -> pd.DataFrame:
        """`user, item, rank, score` for many users; by default, for all."""
        train = self.train
        positions = np.arange(train.n_users) if users is None else train.user_positions(users)
        found = self._best(self.scores, positions, train.seen, n)
        return found.assign(user=train.user_ids[found["row"]])[["user", "item", "rank", "score"]]

    def similar_items(self, items: Iterable[Hashable] | None = None, n: int = 10) -> pd.DataFrame:
        """`item, neighbour, rank, score` for many items; by default, for all."""
        train = self.train
        positions = np.arange(train.n_items) if items is None else train.item_positions(items)
        found = self._best(
            self.similarities, positions, sparse.eye_array(train.n_items, format="csr"), n
        )
        found = found.assign(neighbour=found["item"], item=train.item_ids[found["row"]])
        return found[["item", "neighbour", "rank", "score"]]

    def settings(self) -> dict[str, Any]:
        """The settings that decide the result, other than the seed."""
        return {
            f.name: getattr(self, f.name) for f in fields(self) if f.compare and f.name != "seed"
        }

    def _best(
        self, score: Callable, positions: np.ndarray, excluded: sparse.csr_array, n: int
    ) -> pd.DataFrame:
        require_positive(n=n, ids=len(positions))
        parts = []
        for block in blocks(len(positions), self.train.n_items):
            scores = score(positions[block]).astype(float)
            scores[excluded[positions[block]].nonzero()] = -np.inf
            rows, items = best_cells(scores, n)
            ranks = 1 + np.arange(len(rows)) - np.searchsorted(rows, rows)
            parts.append((positions[block][rows], items, ranks, scores[rows, items]))
        rows, items, ranks, scores = map(np.concatenate, zip(*parts))
        ids = self.train.item_ids[items]
        return pd.DataFrame({"row": rows, "item": ids, "rank": ranks, "score": scores})

    def _titled(self, found: pd.DataFrame) -> pd.DataFrame:
        top = found.set_index("rank")[["item", "score"]]
        if self.items is not None and "title" in self.items:
            top.insert(1, "title", top["item"].map(self.items["title"]))
        return top

    def _check_size(self, n_items: int) -> None:
        if n_items > self.item_limit:
            raise RecbookError(
                f"{type(self).__name__} keeps an items × items matrix and takes at most "
                f"{self.item_limit:,} items, not {n_items:,}. The model ials has no such limit."
            )


class VectorModel(Model):
    """A model that scores by the dot product of a user's and an item's vector."""

    user_vectors: np.ndarray
    item_vectors: np.ndarray

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self.user_vectors[users] @ self.item_vectors.T

    def similarities(self, items: np.ndarray) -> np.ndarray:
        return cosines(self.item_vectors, items)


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
        # Rounded, so that round-off cannot order items whose ratings are truly equal.
        return self._ratings(users)[0].round(4)

    @abstractmethod
    def _ratings(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Users × items ratings, and which of them are not a fallback."""

    def _user_blocks(self, users: np.ndarray | None = None) -> list[np.ndarray]:
        users = np.arange(self.train.n_users) if users is None else users
        return [users[block] for block in blocks(len(users), self.train.n_items)]


def cosines(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The cosine of each of `rows` with every vector. A zero vector is like nothing: -inf."""
    directions = unit_rows(vectors)
    known = np.count_nonzero(directions, axis=1) > 0
    return np.where(known[rows, None] & known, directions[rows] @ directions.T, -np.inf)


def require_positive(**settings: float) -> None:
    for name, value in settings.items():
        if not value > 0:
            raise ValueError(f"{name} must be greater than 0, not {value}.")


def require_choice(name: str, value: object, *choices: object) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {list(choices)}, not {value!r}.")
