"""Simple rankers. They use only who interacted with what, not the ratings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from scipy import linalg, sparse
from threadpoolctl import threadpool_limits

from recbook.models.base import MAX_SQUARE_ITEMS, Model, VectorModel, cosines, require_positive


@dataclass(kw_only=True)
class Popularity(Model):
    """Everyone gets the items with the most interactions."""

    def _fit(self) -> None:
        self.counts = self.train.item_counts.astype(float)

    def scores(self, users: np.ndarray) -> np.ndarray:
        return np.tile(self.counts, (len(users), 1))


@dataclass(kw_only=True)
class ItemKNN(Model):
    """An item scores its summed cosine to those of its nearest `neighbours` that the user has.

    `shrinkage` is added to the cosine's denominator, which discounts pairs of rare items.
    """

    neighbours: int = 100
    shrinkage: float = 10.0

    # The last bit of a cosine can decide which of two items is the last neighbour.
    tolerance = 0.002

    def _fit(self) -> None:
        require_positive(neighbours=self.neighbours)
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
                    # All that tie with the last neighbour stay, so that ids decide nothing.
                    kept &= cosine >= np.partition(cosine[kept], -self.neighbours)[-self.neighbours]
                others.append(other[kept])
                weights.append(cosine[kept])
        offsets = np.cumsum([0, *map(len, others)])
        parts = np.concatenate(weights), np.concatenate(others), offsets
        self.nearest = sparse.csr_array(parts, (n_items, n_items))

    def scores(self, users: np.ndarray) -> np.ndarray:
        return (self.train.seen[users] @ self.nearest.T).toarray()

    def similarities(self, items: np.ndarray) -> np.ndarray:
        rows = self.nearest[items].toarray()
        return np.where(rows > 0, rows, -np.inf)


@dataclass(kw_only=True)
class EASE(Model):
    """Ridge regression of each item's column on all the other columns (Steck, 2019).

    With P = (XᵀX + λI)⁻¹ the weights are B = I − P / diag(P). When there are fewer users than
    items, Woodbury's identity gives the same scores from the smaller users × users inverse.
    """

    regularisation: float = 300.0

    tolerance = 0.002
    item_limit = MAX_SQUARE_ITEMS

    def _fit(self) -> None:
        require_positive(regularisation=self.regularisation)
        seen = self.train.seen.astype(float)
        self.by_users = seen.shape[0] < seen.shape[1]
        gram = (seen @ seen.T if self.by_users else seen.T @ seen).toarray()
        gram[np.diag_indices_from(gram)] += self.regularisation
        inverse = linalg.inv(gram, overwrite_a=True, assume_a="pos")
        if self.by_users:
            self.projected = inverse @ seen  # equals X P
            self.diagonal = (1 - (seen * self.projected).sum(axis=0)) / self.regularisation
        else:
            self.inverse, self.diagonal = np.ascontiguousarray(inverse), inverse.diagonal()

    def scores(self, users: np.ndarray) -> np.ndarray:
        rows = self.train.seen[users]
        projected = self.projected[users] if self.by_users else rows @ self.inverse
        return rows.toarray() - projected / self.diagonal

    def similarities(self, items: np.ndarray) -> np.ndarray:
        if self.by_users:
            return (
                self.projected[:, items].T @ self.train.seen / self.regularisation / self.diagonal
            )
        return -self.inverse[items] / self.diagonal


@dataclass(kw_only=True)
class FactorModel(VectorModel):
    """A model that learns its vectors directly."""

    factors: int = 64

    def _run(self, solver: Any, epochs: int) -> Iterator[None]:
        """Drive one of `implicit`'s solvers an epoch at a time."""
        require_positive(factors=self.factors, epochs=epochs)
        seen = sparse.csr_matrix(self.train.seen)
        for _ in range(epochs):
            solver.fit(seen, show_progress=False)
            self.user_vectors, self.item_vectors = solver.user_factors, solver.item_factors
            yield

    def similarities(self, items: np.ndarray) -> np.ndarray:
        return cosines(self.item_vectors[:, : self.factors], items)  # BPR appends a bias


@dataclass(kw_only=True)
class IALS(FactorModel):
    """Least squares over all cells, where a seen cell weighs `confidence` and an unseen one 1."""

    regularisation: float = 20.0
    confidence: float = 3.0
    epochs: int = 15

    tolerance = 0.003

    def _fit(self) -> Iterator[None]:
        # `implicit` runs its own threads, which a threaded BLAS would fight.
        with threadpool_limits(1, "blas"):
            solver = AlternatingLeastSquares(
                self.factors, self.regularisation, self.confidence,
                iterations=1, random_state=self.seed,
            )  # fmt: skip
            yield from self._run(solver, self.epochs)


@dataclass(kw_only=True)
class BPR(FactorModel):
    """Gradient steps that push a seen item's score above that of an unseen one.

    `implicit` draws the unseen item in proportion to its popularity, so the scores learn a user's
    taste relative to popularity. Adding `popularity` × log(count) puts the popularity back.
    """

    regularisation: float = 0.01
    learning_rate: float = 0.05
    popularity: float = 1.0
    epochs: int = 100

    tolerance = 0.005

    def _fit(self) -> Iterator[None]:
        # Several threads would update without locks, and no longer repeat under a seed.
        solver = BayesianPersonalizedRanking(
            self.factors, self.learning_rate, self.regularisation,
            iterations=1, num_threads=1, random_state=np.random.default_rng(self.seed),
        )  # fmt: skip
        yield from self._run(solver, self.epochs)

    def scores(self, users: np.ndarray) -> np.ndarray:
        return super().scores(users) + self.popularity * np.log1p(self.train.item_counts)
