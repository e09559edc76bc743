"""The book's data sets, by name."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from recbook.data.interactions import Interactions


@dataclass(frozen=True, eq=False)
class Dataset:
    """Interactions, with whatever else their source knows."""

    name: str
    interactions: Interactions
    items: pd.DataFrame | None = None  # indexed by item id: `title`, `genres` (a list)
    candidates: np.ndarray | None = None  # a published test: per user, the answer then negatives
    baskets: Interactions | None = None  # the same purchases, with each order as a user


@cache
def load(name: str) -> Dataset:
    """The data set `name`, downloaded if need be. Rows keep the order of the file."""
    # The code that downloads is slow to import, and a saved model needs none of it.
    import pyarrow

    from recbook.data.download import fetch
    from recbook.data.readers import READERS

    dataset = READERS[name](name, fetch(name))
    pyarrow.default_memory_pool().release_unused()  # parsing takes many times what it keeps
    return dataset
