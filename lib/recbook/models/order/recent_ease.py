"""EASE, asked with a row in which older items count for less."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat
from scipy import sparse

from recbook.data import Interactions
from recbook.models.ease import EASE


@dataclass(kw_only=True)
class RecentEASE(EASE):
    """EASE's own weights. A user's item counts half for each `half_life` items that follow it."""

    half_life: PositiveFloat = 10.0

    learnt = (*EASE.learnt, "faded")

    def _fit(self) -> None:
        self.faded = self._fade(self.train)
        super()._fit()

    def _fade(self, table: Interactions) -> sparse.csr_array:
        return table.matrix(0.5 ** (table.ages / self.half_life))

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        rows = (self.faded if table is self.train else self._fade(table))[users]
        return self._times_weights(rows, self._times_inverse(rows))

    def contributions(self, items: np.ndarray) -> None:
        """The terms have unequal weights, which a set of items does not tell."""
