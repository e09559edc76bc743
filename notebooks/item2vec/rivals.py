"""What item2vec is compared with: the paper's SVD, plain counting, and chance."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import aslinearoperator, eigsh

from recbook.data import Interactions
from recbook.models.families import RowModel, refuse_large_square
from recbook.models.item2vec import ItemVectors
from recbook.models.pair_loss import pair_counts


@dataclass(kw_only=True)
class ItemSVD(ItemVectors):
    """The rows of U S^½, from the SVD of the pair counts divided by √(row sum × column sum)."""

    tolerance = 0.003

    def _fit(self) -> None:
        train = self.train
        row_sums = np.maximum(train.seen.T @ (train.user_counts - 1.0), 1)
        # The pair counts are XᵀX less its diagonal, and are never built.
        scaled = aslinearoperator((train.seen / np.sqrt(row_sums)).tocsr())
        diagonal = aslinearoperator(diags_array(train.item_counts / row_sums))
        start = np.random.default_rng(self.seed).random(train.n_items)
        # The matrix is symmetric, so its singular values are its eigenvalues' sizes.
        values, vectors = eigsh(
            scaled.T @ scaled - diagonal, self.dimensions, v0=start
        )
        self._index_profiles()
        self._store(vectors * np.sqrt(np.abs(values)))


@dataclass(kw_only=True)
class Cooccurrence(RowModel):
    """An item scores the number of baskets that it shares with each of the user's items."""

    learnt = ("counts",)

    def _fit(self) -> None:
        refuse_large_square(self, self.train.n_items)
        self.counts = pair_counts(self.train.seen)

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        return table.seen[users] @ self.counts


@dataclass(kw_only=True)
class Chance(ItemVectors):
    """Random vectors."""

    def _fit(self) -> None:
        rng = np.random.default_rng(self.seed)
        self._index_profiles()
        self._store(rng.normal(size=(self.train.n_items, self.dimensions)))
