"""Plain matrix factorisation of who interacted with what, trained by the `implicit` package."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy import sparse
from threadpoolctl import threadpool_limits

from recbook.data import Interactions
from recbook.models.families import VectorModel
from recbook.models.steps import limited

FOLD_IN_PAIRS = 5000


@dataclass(kw_only=True)
class FactorModel(VectorModel):
    """A model that learns its vectors directly."""

    factors: PositiveInt = 64
    epochs: PositiveInt = 15

    def _run(self, solver: Any) -> Iterator[None]:
        """Drive one of `implicit`'s solvers an epoch at a time."""
        from implicit.recommender_base import ModelFitError

        seen = sparse.csr_matrix(self.train.seen)
        for _ in limited(range(self.epochs)):
            try:
                solver.fit(seen, show_progress=False)
            except ModelFitError as error:
                raise ValueError(
                    "The training diverged. Lower learning_rate, or raise regularisation."
                ) from error
            self.user_vectors = solver.user_factors.copy()
            self.item_vectors = solver.item_factors.copy()
            yield

    def compared_vectors(self) -> np.ndarray:
        return self.item_vectors[:, : self.factors]  # BPR appends a bias


@dataclass(kw_only=True)
class IALS(FactorModel):
    """Least squares over all cells, where a seen cell weighs `confidence` and an unseen one 1."""

    regularisation: NonNegativeFloat = 20.0
    confidence: PositiveFloat = 3.0

    tolerance = 0.003

    def fold_in(self, history: Interactions) -> np.ndarray:
        return self._least_squares_user(history.items, self.confidence, self.regularisation)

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

    regularisation: NonNegativeFloat = 0.01
    learning_rate: PositiveFloat = 0.05
    popularity: float = 1.0
    epochs: PositiveInt = 100

    tolerance = 0.005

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
        scores = super()._score_vectors(vectors)
        scores += self.popularity * np.log1p(self.train.item_counts, dtype=np.float32)
        return scores
