"""A reader's rows as they happened. Unlike in `Interactions`, a user may have an item often."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from recbook.data.interactions import Interactions


@dataclass(frozen=True, eq=False)
class Log:
    """`rows` has positions in `user` and `item`, and perhaps `rating`, `time`, `text`, `order`."""

    rows: pd.DataFrame
    user_ids: pd.Index
    item_ids: pd.Index
    dislike_below: float | None = None

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(self, rows=self.rows[rows])

    def merged(self) -> Interactions:
        """One row a pair, with the latest value of each column."""
        rows = self.rows
        pairs = np.sort(rows["user"].to_numpy() * len(self.item_ids) + rows["item"].to_numpy())
        if (pairs[1:] == pairs[:-1]).any():
            if "time" in rows:
                rows = rows.sort_values("time", kind="stable")
            rows = rows.groupby(["user", "item"], as_index=False, sort=False).last()
        return Interactions(
            users=rows["user"].to_numpy(),
            items=rows["item"].to_numpy(),
            ratings=rows["rating"].to_numpy() if "rating" in rows else np.ones(len(rows)),
            times=rows["time"].to_numpy() if "time" in rows else None,
            user_ids=self.user_ids,
            item_ids=self.item_ids,
            texts=rows["text"].fillna("").to_numpy(object) if "text" in rows else None,
            dislike_below=self.dislike_below,
        )

    def by_order(self) -> Interactions:
        """The same with each order as a user, from which a model learns what goes together."""
        orders = pd.RangeIndex(self.rows["order"].max() + 1)
        return replace(
            self, rows=self.rows.assign(user=self.rows["order"]), user_ids=orders
        ).merged()
