"""EASE, asked with a row in which older items count for less."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from recbook.data import Interactions
from recbook.models.ranking_baselines import EASE
from recbook.models.settings import require_positive


@dataclass(kw_only=True)
class RecentEASE(EASE):
    """EASE's own weights. A user's item counts half for each `half_life` items that follow it."""

    half_life: float = 10.0

    learnt = (*EASE.learnt, "faded")

    def _check_settings(self) -> None:
        super()._check_settings()
        require_positive(half_life=self.half_life)

    def _fit(self) -> None:
        self.faded = self._fade(self.train)
        super()._fit()

    def _fade(self, table: Interactions) -> sparse.csr_array:
        return table.matrix(0.5 ** (table.ages / self.half_life))

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        faded = self.faded if table is self.train else self._fade(table)
        return self._times_weights(faded[users])

    def contributions(self, history: np.ndarray, items: np.ndarray) -> None:
        """The terms have unequal weights, which a set of items does not tell."""
