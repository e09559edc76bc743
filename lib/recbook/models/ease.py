"""EASE: one ridge regression for each item, solved by one inverse."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import scipy
from pydantic import PositiveFloat
from scipy import sparse

from recbook.data import Interactions
from recbook.models.families import RowModel, refuse_large_square
from recbook.ranking import blocks, by_blocks

DOUBLE_PRECISION = 1000  # up to this size it costs nothing to speak of


@dataclass(kw_only=True)
class EASE(RowModel):
    """Ridge regression of each item's column on all the other columns (Steck, 2019).

    With P = (XᵀX + λI)⁻¹ the weights are B = I − P / diag(P). When there are fewer users than
    items, Woodbury's identity gives the same scores from the smaller K = (XXᵀ + λI)⁻¹.
    """

    regularisation: PositiveFloat = 300.0

    tolerance = 0.002
    learnt: ClassVar[tuple[str, ...]] = ("by_users", "inverse", "diagonal")
    shareable = learnt

    def _fit(self) -> None:
        seen = self.train.seen
        refuse_large_square(self, min(seen.shape), "users or items, whichever are fewer")
        self.by_users = seen.shape[0] < seen.shape[1]
        self.inverse = _inverse_of_gram(seen if self.by_users else seen.T, self.regularisation)
        if not self.by_users:
            self.diagonal = self.inverse.diagonal().copy()
            return
        by_item = seen.T.tocsr()

        def explained(block: slice) -> np.ndarray:
            return (by_item[block] * (by_item[block] @ self.inverse)).sum(axis=1)

        # By Woodbury, P = (I − Xᵀ K X) / λ.
        parts = by_blocks(explained, *by_item.shape)
        self.diagonal = (1 - np.concatenate(parts)) / self.regularisation

    def _times_inverse(self, rows: sparse.csr_array) -> np.ndarray:
        """`rows` @ P."""
        if not self.by_users:
            return rows @ self.inverse
        seen = self.train.seen
        overlaps = (seen @ rows.T).toarray()
        return (rows.toarray() - (seen.T @ (self.inverse @ overlaps)).T) / self.regularisation

    def _times_weights(self, rows: sparse.csr_array, times_inverse: np.ndarray) -> np.ndarray:
        """`rows` @ B, from `rows` @ P."""
        scores = np.divide(times_inverse, -self.diagonal, order="C")
        scores[rows.nonzero()] += rows.data[rows.data != 0]
        return scores

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        rows = table.seen[users]
        if self.by_users and table is self.train:  # X P is K X
            return self._times_weights(rows, self.inverse[users] @ table.seen)
        return self._times_weights(rows, self._times_inverse(rows))

    def _unit_rows(self, items: np.ndarray) -> sparse.csr_array:
        parts = np.ones(len(items), np.float32), items, np.arange(len(items) + 1)
        return sparse.csr_array(parts, (len(items), self.train.n_items))

    def similarities(self, items: np.ndarray) -> np.ndarray:
        rows = self._unit_rows(items)
        return self._times_weights(rows, self._times_inverse(rows))

    def contributions(self, items: np.ndarray) -> np.ndarray | None:
        rows = self._unit_rows(items)
        return rows.toarray() - self._times_inverse(rows) / self.diagonal[items, None]

    def _weights(self, shared: bool = False) -> dict[str, Any]:
        weights = super()._weights(shared)
        if shared and self.by_users:  # K has a row for each user, and is no use without X
            refuse_large_square(self, size := self.train.n_items, "items without its users")
            units = self._unit_rows(np.arange(size))
            parts = by_blocks(lambda block: self._times_inverse(units[block]), size, size)
            weights |= {"by_users": False, "inverse": np.concatenate(parts)}
        return weights

    def _restore(self, weights: dict[str, Any]) -> None:
        if (solved := weights.get("solved")) is not None:  # format 1 holds P, or K X
            if weights["by_users"]:
                solved = (np.eye(len(solved)) - solved @ self.train.seen.T) / self.regularisation
            weights = weights | {"inverse": solved}
        super()._restore(weights)


def _inverse_of_gram(rows: sparse.sparray, penalty: float) -> np.ndarray:
    """(rows @ rowsᵀ + penalty × I)⁻¹, in no more memory than the result takes."""
    rows, columns, size = rows.tocsr(), rows.T.tocsr(), rows.shape[0]
    gram = np.empty((size, size), float if size <= DOUBLE_PRECISION else np.float32)

    def fill(block: slice) -> None:
        gram[block] = (rows[block] @ columns).toarray()

    by_blocks(fill, size, size)
    gram[np.diag_indices(size)] += penalty
    # The transpose is the same matrix, in the layout that LAPACK overwrites.
    factorise, invert = scipy.linalg.get_lapack_funcs(["potrf", "potri"], [gram])
    _, failed = factorise(gram.T, lower=True, overwrite_a=True, clean=False)
    if failed or invert(gram.T, lower=True, overwrite_c=True)[1]:
        raise ValueError(f"regularisation={penalty:g} is too small for this data.")
    for block in blocks(size, size):  # it has written only the upper triangle
        gram[block, : block.start] = gram[: block.start, block].T
        gram[block, block] = np.triu(gram[block, block]) + np.triu(gram[block, block], 1).T
    return gram
