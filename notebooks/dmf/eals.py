"""eALS (He et al., 2016), one of the DMF paper's baselines."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from recbook.data import Interactions
from recbook.models.factor_baselines import FactorModel
from recbook.models.steps import limited


@dataclass(kw_only=True)
class EALS(FactorModel):
    """Squared loss over all cells, minimised exactly for one factor at a time.

    A seen cell has target 1 and weight 1. An unseen cell has target 0 and a weight that averages
    `unseen_weight` and grows with the item's popularity to the power `exponent`.
    """

    unseen_weight: PositiveFloat = 0.3
    exponent: float = 0.25
    regularisation: PositiveFloat = 5.0
    epochs: PositiveInt = 30

    learnt = (*FactorModel.learnt, "item_weights")
    shareable = (*FactorModel.shareable, "item_weights")

    def fold_in(self, history: Interactions) -> np.ndarray:
        weights, q = self.item_weights.copy(), self.item_vectors
        weights[history.items] = 1
        system = (q.T * weights) @ q + self.regularisation * np.eye(self.factors)
        return np.linalg.solve(system, q[history.items].sum(axis=0))

    def _fit(self) -> Iterator[None]:
        train, rng = self.train, np.random.default_rng(self.seed)
        cells = train[train.in_id_order()]
        powers = train.item_counts**self.exponent
        self.item_weights = self.unseen_weight * powers / powers.mean()
        # Factors × users and factors × items, so that one factor is contiguous.
        p = rng.normal(0, 0.01, (self.factors, train.n_users))
        q = rng.normal(0, 0.01, (self.factors, train.n_items))
        predictions = np.zeros(len(cells))
        for user_factor, item_factor in zip(p, q):
            predictions += user_factor[cells.users] * item_factor[cells.items]
        # The loss is "every cell is unseen" plus a correction on the seen ones, with this weight.
        extra = 1 - self.item_weights[cells.items]
        for _ in limited(range(self.epochs)):
            gram = (q * self.item_weights) @ q.T
            self._sweep(
                p, q, cells.users, cells.items, gram, 1.0, extra, predictions
            )
            self._sweep(
                q,
                p,
                cells.items,
                cells.users,
                p @ p.T,
                self.item_weights,
                extra,
                predictions,
            )
            self.user_vectors, self.item_vectors = p.T.copy(), q.T.copy()
            yield

    def _sweep(
        self,
        own: np.ndarray,
        other: np.ndarray,
        own_rows: np.ndarray,
        other_rows: np.ndarray,
        gram: np.ndarray,
        scale: np.ndarray | float,
        extra: np.ndarray,
        predictions: np.ndarray,
    ) -> None:
        """A Newton step, exact for a quadratic, on each factor of `own`. Updates in place."""
        size = own.shape[1]
        for f in range(self.factors):
            partner = other[f][other_rows]
            slope = np.bincount(own_rows, (extra * predictions - 1) * partner, size)
            slope += scale * (gram[f] @ own) + self.regularisation * own[f]
            curvature = np.bincount(own_rows, extra * partner**2, size)
            step = slope / (curvature + scale * gram[f, f] + self.regularisation)
            own[f] -= step
            predictions -= step[own_rows] * partner
