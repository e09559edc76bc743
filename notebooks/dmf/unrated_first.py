"""A control that knows nothing about taste, only about how a test set was made."""

from dataclasses import dataclass

import numpy as np

from recbook.models import Popularity


@dataclass(kw_only=True)
class UnratedFirst(Popularity):
    """Popularity, except that the items with no training rating go to the top."""

    def _fit(self) -> None:
        counts = self.train.item_counts.astype(float)
        self.counts = np.where(counts == 0, counts.max() + 1, counts)
