"""Simple rankers. They use only who interacted with what, not the ratings."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy
from scipy import sparse

from recbook.data import Interactions
from recbook.models.base import MAX_SQUARE_ITEMS
from recbook.models.families import RowModel
from recbook.models.settings import require_not_negative, require_positive

MOST_TIES = 2000


@dataclass(kw_only=True)
class Popularity(RowModel):
    """Everyone gets the items with the most interactions."""

    fills_by_popularity = False
    learnt = ("counts",)

    def _fit(self) -> None:
        self.counts = self.train.item_counts.astype(float)

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        return np.tile(self.counts, (len(users), 1))


@dataclass(kw_only=True)
class ItemKNN(RowModel):
    """An item scores its summed cosine to those of its nearest `neighbours` that the user has.

    `shrinkage` is added to the cosine's denominator, which discounts pairs of rare items.
    """

    neighbours: int = 100
    shrinkage: float = 10.0

    # The last bit of a cosine can decide which of two items is the last neighbour.
    tolerance = 0.002
    learnt = ("nearest",)

    def _check_settings(self) -> None:
        require_positive(neighbours=self.neighbours)
        require_not_negative(shrinkage=self.shrinkage)

    def _fit(self) -> None:
        seen, n_items = self.train.seen, self.train.n_items
        by_item, lengths = seen.T.tocsr(), np.sqrt(self.train.item_counts)
        others, weights = [], []
        for block in np.array_split(np.arange(n_items), min(n_items, 1 + n_items**2 // 2**22)):
            shared = by_item[block] @ seen
            for item, start, stop in zip(block, shared.indptr, shared.indptr[1:]):
                other = shared.indices[start:stop]
                cosine = shared.data[start:stop] / (lengths[item] * lengths[other] + self.shrinkage)
                kept = other != item
                if kept.sum() > self.neighbours:
                    last = np.partition(cosine[kept], -self.neighbours)[-self.neighbours]
                    # Ties with the last neighbour stay or go together, so that ids decide nothing.
                    # Thousands of them come from one user who has everything, and say nothing.
                    few = np.count_nonzero(cosine == last) <= MOST_TIES
                    kept &= cosine >= last if few else cosine > last
                others.append(other[kept])
                weights.append(cosine[kept])
        offsets = np.cumsum([0, *map(len, others)])
        parts = np.concatenate(weights), np.concatenate(others), offsets
        self.nearest = sparse.csr_array(parts, (n_items, n_items))

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        return (table.seen[users] @ self.nearest.T).toarray()

    def contributions(self, history: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.nearest[items][:, history].toarray().T

    def similarities(self, items: np.ndarray) -> np.ndarray:
        rows = self.nearest[items].toarray()
        return np.where(rows > 0, rows, -np.inf)


@dataclass(kw_only=True)
class EASE(RowModel):
    """Ridge regression of each item's column on all the other columns (Steck, 2019).

    With P = (XᵀX + λI)⁻¹ the weights are B = I − P / diag(P). When there are fewer users than
    items, Woodbury's identity gives the same scores from the smaller users × users inverse.
    """

    regularisation: float = 300.0

    tolerance = 0.002
    item_limit = MAX_SQUARE_ITEMS
    learnt: ClassVar[tuple[str, ...]] = ("by_users", "solved", "diagonal")

    def _check_settings(self) -> None:
        require_positive(regularisation=self.regularisation)

    def _fit(self) -> None:
        seen = self.train.seen.astype(float)
        self.by_users = seen.shape[0] < seen.shape[1]
        gram = (seen @ seen.T if self.by_users else seen.T @ seen).toarray()
        gram[np.diag_indices_from(gram)] += self.regularisation
        inverse = scipy.linalg.inv(gram, overwrite_a=True, assume_a="pos")
        if self.by_users:
            self.solved = np.ascontiguousarray(inverse @ seen)  # X P
            self.diagonal = (1 - (seen * self.solved).sum(axis=0)) / self.regularisation
        else:
            self.solved, self.diagonal = np.ascontiguousarray(inverse), inverse.diagonal().copy()

    def _times_inverse(self, rows: sparse.csr_array) -> np.ndarray:
        """`rows` @ P. By Woodbury, P = (I − Xᵀ X P) / λ."""
        if not self.by_users:
            return rows @ self.solved
        return (rows.toarray() - (rows @ self.train.seen.T) @ self.solved) / self.regularisation

    def _times_weights(self, rows: sparse.csr_array) -> np.ndarray:
        """`rows` @ B."""
        return rows.toarray() - self._times_inverse(rows) / self.diagonal

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        if self.by_users and table is self.train:  # X P is at hand
            return table.seen[users].toarray() - self.solved[users] / self.diagonal
        return self._times_weights(table.seen[users])

    def similarities(self, items: np.ndarray) -> np.ndarray:
        return self._times_weights(sparse.eye_array(self.train.n_items, format="csr")[items])

    def contributions(self, history: np.ndarray, items: np.ndarray) -> np.ndarray | None:
        return self.similarities(history)[:, items]
