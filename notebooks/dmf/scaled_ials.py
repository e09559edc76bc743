"""iALS as Google's code has it, which is the strongest published on the NCF split."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat, PositiveInt
from scipy import linalg, sparse

from recbook.data import Interactions
from recbook.models.factor_baselines import FactorModel
from recbook.models.steps import limited


@dataclass(kw_only=True)
class ScaledIALS(FactorModel):
    """Every cell is pulled to 0 with `unseen_weight`, and a seen one to 1 with the weight 1.

    A vector's penalty grows with the total weight of its row. The defaults are that code's
    settings for the NCF split.
    """

    factors: PositiveInt = 192
    unseen_weight: PositiveFloat = 0.3
    regularisation: PositiveFloat = 0.007
    epochs: PositiveInt = 12

    tolerance = 0.003

    def fold_in(self, history: Interactions) -> np.ndarray:
        return self._solved(history.seen, self.item_vectors)[0]

    def _fit(self) -> Iterator[None]:
        seen, rng = self.train.seen, np.random.default_rng(self.seed)
        size = 0.1 / self.factors**0.5
        items = size * rng.standard_normal(
            (seen.shape[1], self.factors), np.float32
        )
        for _ in limited(range(self.epochs)):
            self.user_vectors = self._solved(seen, items)
            self.item_vectors = items = self._solved(
                seen.T.tocsr(), self.user_vectors
            )
            yield

    def _solved(self, rows: sparse.csr_array, other: np.ndarray) -> np.ndarray:
        shared = self.unseen_weight * other.T @ other
        found = np.zeros((rows.shape[0], self.factors), np.float32)
        for row, seen in zip(found, np.split(rows.indices, rows.indptr[1:-1])):
            own = other[seen]
            system = shared + own.T @ own
            weight = len(own) + self.unseen_weight * len(other)
            system.flat[:: self.factors + 1] += self.regularisation * weight
            factor = linalg.cho_factor(
                system.T, overwrite_a=True, check_finite=False
            )
            row[:] = linalg.cho_solve(factor, own.sum(axis=0), check_finite=False)
        return found
