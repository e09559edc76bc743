"""A data set: interactions, and what else is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recbook.data.interactions import Interactions
from recbook.data.log import Log


@dataclass(frozen=True, eq=False)
class Dataset:
    """Interactions, with whatever else their source knows."""

    name: str
    interactions: Interactions
    items: pd.DataFrame | None = None  # indexed by item id: `title`, `genres` (a list)
    candidates: np.ndarray | None = None  # a published test: per user, the answer then negatives
    baskets: Interactions | None = None  # the same purchases, with each order as a user
    log: Log | None = None  # the rows as they happened, where a pair may have several
