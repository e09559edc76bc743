"""Plain matrix factorisation of who interacted with what, trained by the `implicit` package."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from recbook.data import Interactions
from recbook.models.families import VectorModel, least_squares_user
from recbook.models.settings import require_not_negative, require_positive
from recbook.ranking import cosines

FOLD_IN_PAIRS = 5000


@dataclass(kw_only=True)
class FactorModel(VectorModel):
    """A model that learns its vectors directly."""

    factors: int = 64
    epochs: int = 15

    def _check_settings(self) -> None:
        require_positive(factors=self.factors, epochs=self.epochs)

    def _run(self, solver: Any) -> Iterator[None]:
        """Drive one of `implicit`'s solvers an epoch at a time."""
        seen = sparse.csr_matrix(self.train.seen)
        for _ in self.limited(range(self.epochs)):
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

    tolerance = 0.003

    def _check_settings(self) -> None:
        super()._check_settings()
        require_positive(confidence=self.confidence)
        require_not_negative(regularisation=self.regularisation)

    def fold_in(self, history: Interactions) -> np.ndarray:
        weights = self.confidence, self.regularisation
        return least_squares_user(self.item_vectors, history.items, *weights)

    def _fit(self) -> Iterator[None]:
        from implicit.cpu.als import AlternatingLeastSquares

        # `implicit` runs its own threads, which a threaded BLAS would fight.
        with threadpool_limits(1, "blas"):
            solver = AlternatingLeastSquares(
                self.factors, self.regularisation, self.confidence,
                iterations=1, random_state=self.seed,
            )  # fmt: skip
            yield from self._run(solver)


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

    def _check_settings(self) -> None:
        super()._check_settings()
        require_positive(learning_rate=self.learning_rate)
        require_not_negative(regularisation=self.regularisation)

    def _fit(self) -> Iterator[None]:
        from implicit.cpu.bpr import BayesianPersonalizedRanking

        # Several threads would update without locks, and no longer repeat under a seed.
        solver = BayesianPersonalizedRanking(
            self.factors, self.learning_rate, self.regularisation,
            iterations=1, num_threads=1, random_state=np.random.default_rng(self.seed),
        )  # fmt: skip
        yield from self._run(solver)

    def fold_in(self, history: Interactions) -> np.ndarray:
        """With the items fixed, BPR's loss is a logistic regression. Newton's method solves it."""
        weights = self.train.item_counts.astype(float)
        weights[history.items] = 0
        if not weights.any():
            return super().fold_in(history)
        rng = np.random.default_rng(self.seed)
        seen = np.resize(np.sort(history.items), FOLD_IN_PAIRS)
        unseen = rng.choice(len(weights), FOLD_IN_PAIRS, p=weights / weights.sum())
        gaps = (self.item_vectors[seen] - self.item_vectors[unseen]).astype(float)
        gaps, bias_gaps, user = gaps[:, :-1], gaps[:, -1], np.zeros(self.factors)
        penalty = FOLD_IN_PAIRS * max(self.regularisation, 1e-6)
        for _ in range(10):
            wrong = (1 - np.tanh((gaps @ user + bias_gaps) / 2)) / 2  # σ(−margin)
            curvature = (gaps.T * wrong * (1 - wrong)) @ gaps + penalty * np.eye(self.factors)
            user += np.linalg.solve(curvature, wrong @ gaps - penalty * user)
        return np.append(user, 1)

    def _score_vectors(self, vectors: np.ndarray) -> np.ndarray:
        return super()._score_vectors(vectors) + self.popularity * np.log1p(self.train.item_counts)
