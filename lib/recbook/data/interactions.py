"""The table of who rated what, which every model and split works on."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from recbook.errors import UnknownId


@dataclass(frozen=True, eq=False, repr=False)
class Interactions:
    """One row for each distinct (user, item) pair.

    `users` and `items` hold positions in `user_ids` and `item_ids`, so gaps in the ids
    create no phantom rows or columns. A subset keeps the ids, and so the same positions.
    """

    users: np.ndarray
    items: np.ndarray
    ratings: np.ndarray
    times: np.ndarray | None
    user_ids: pd.Index
    item_ids: pd.Index
    texts: np.ndarray | None = None  # a review belongs to its row, so it is held out with it

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        """Read the columns `user`, `item` and, if present, `rating` (else 1), `time` and `text`."""
        for column in ("user", "item"):
            if column not in frame:
                raise ValueError(f"The table needs a column '{column}'; it has {list(frame)}.")
        if frame.empty:
            raise ValueError("The table has no rows.")
        for column in frame.columns.intersection(["user", "item", "rating", "time"]):
            if (empty := frame[column].isna()).any():
                raise ValueError(f"Column '{column}' is empty in row {empty.idxmax()}.")
        if (repeated := frame.duplicated(["user", "item"])).any():
            user, item = (frame[column][repeated].iloc[0] for column in ("user", "item"))
            raise ValueError(f"User {user} and item {item} are in more than one row; keep one.")
        ratings = frame["rating"].to_numpy(float) if "rating" in frame else np.ones(len(frame))
        if not np.isfinite(ratings).all():
            raise ValueError("Ratings must be finite numbers.")
        times = None
        if "time" in frame:
            if pd.api.types.is_string_dtype(frame["time"]):
                raise ValueError("Column 'time' holds text; convert it with pandas.to_datetime.")
            times = pd.to_numeric(frame["time"]).to_numpy()
        users, user_ids = pd.factorize(frame["user"], sort=True)
        items, item_ids = pd.factorize(frame["item"], sort=True)
        texts = frame["text"].astype("str").fillna("").to_numpy(object) if "text" in frame else None
        return cls(users, items, ratings, times, pd.Index(user_ids), pd.Index(item_ids), texts)

    @classmethod
    def from_baskets(cls, baskets: Iterable[Iterable[Hashable]]) -> Self:
        """Each basket, a collection of item ids, becomes one of the users 0, 1, ..."""
        rows: list[tuple[int, Hashable]] = []
        for user, basket in enumerate(baskets):
            if isinstance(basket, str | bytes):
                raise TypeError(f"A basket must be a list of ids, not the string {basket!r}.")
            rows += [(user, item) for item in dict.fromkeys(basket)]
        return cls.from_frame(pd.DataFrame(rows, columns=["user", "item"]))

    def to_frame(self) -> pd.DataFrame:
        """The rows under their original ids."""
        columns = {
            "user": self.user_ids[self.users],
            "item": self.item_ids[self.items],
            "rating": self.ratings,
            "time": self.times,
            "text": self.texts,
        }
        return pd.DataFrame(
            {name: values for name, values in columns.items() if values is not None}
        )

    def __len__(self) -> int:
        return len(self.users)

    def __repr__(self) -> str:
        return f"Interactions({len(self):,} rows, {self.n_users:,} users, {self.n_items:,} items)"

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return replace(
            self,
            users=self.users[rows],
            items=self.items[rows],
            ratings=self.ratings[rows],
            times=None if self.times is None else self.times[rows],
            texts=None if self.texts is None else self.texts[rows],
        )

    @property
    def n_users(self) -> int:
        return len(self.user_ids)

    @property
    def n_items(self) -> int:
        return len(self.item_ids)

    @cached_property
    def user_counts(self) -> np.ndarray:
        return np.bincount(self.users, minlength=self.n_users)

    @cached_property
    def item_counts(self) -> np.ndarray:
        return np.bincount(self.items, minlength=self.n_items)

    @cached_property
    def seen(self) -> sparse.csr_array:
        """Users × items, 1 where there is a row."""
        return self.matrix(np.ones(len(self)))

    def matrix(self, values: np.ndarray | None = None) -> sparse.csr_array:
        """Users × items, holding each row's rating or its entry in `values`."""
        values = self.ratings if values is None else values
        cells = (self.users.astype(np.int32), self.items.astype(np.int32))
        return sparse.csr_array((values.astype(np.float32), cells), (self.n_users, self.n_items))

    def in_id_order(self) -> np.ndarray:
        """The row numbers sorted by user, then item: the same sequence for any file order."""
        return np.argsort(self.users * self.n_items + self.items)

    def with_items(self, item_ids: pd.Index) -> Self:
        """The same rows, with any of `item_ids` that are new appended to the catalogue."""
        return replace(self, item_ids=self.item_ids.append(item_ids.difference(self.item_ids)))

    def user_positions(self, ids: Iterable[object]) -> np.ndarray:
        return _positions(self.user_ids, ids, "user")

    def item_positions(self, ids: Iterable[object]) -> np.ndarray:
        return _positions(self.item_ids, ids, "item")


def _positions(known: pd.Index, ids: Iterable[object], kind: str) -> np.ndarray:
    if isinstance(ids, str):
        raise TypeError(f"Expected a list of {kind} ids, not the single string {ids!r}.")
    wanted = pd.Index(ids)
    positions = known.get_indexer(wanted)
    if (positions < 0).any():
        raise UnknownId(f"Unknown {kind} {wanted[positions < 0].tolist()[0]!r}.")
    return positions
