"""What is left of a table of interactions in a model that is handed over: no user, and no row."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from recbook.data.interactions import Interactions
from recbook.errors import RecbookError

NO_USERS = "This model was saved without its users. Ask it with --liked, or for similar items."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Totals(Interactions):
    item_counts: np.ndarray
    like_counts: np.ndarray
    item_groups: np.ndarray
    rating_range: tuple[float, float]

    @classmethod
    def of(cls, item_ids: pd.Index, dislike_below: float | None, totals: list) -> Self:
        """`totals` are this class's own fields, in their order."""
        counts, likes, groups, (lowest, highest) = totals
        nothing = np.arange(0)
        return cls(
            nothing, nothing, np.zeros(0), None, pd.Index([]), item_ids, None, dislike_below,
            item_counts=counts, like_counts=likes, item_groups=groups,
            rating_range=(lowest, highest),
        )  # fmt: skip

    @property
    def liked(self) -> Self:
        return replace(self, item_counts=self.like_counts)

    def find_users(self, ids: Iterable[Hashable] | None) -> np.ndarray:
        raise RecbookError(NO_USERS)
