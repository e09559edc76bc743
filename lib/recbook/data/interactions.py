"""The table of who rated what, which every model and split works on."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from recbook.data.ids import numbered, order
from recbook.data.lookup import Lookup

ONE_USER = pd.Index([0])


@dataclass(frozen=True, eq=False, repr=False)
class Interactions:
    """One row for each distinct (user, item) pair.

    `users` and `items` hold positions in `user_ids` and `item_ids`, so gaps in the ids
    create no phantom rows or columns. A subset keeps the ids, and so the same positions.
    """

    users: np.ndarray
    items: np.ndarray
    ratings: np.ndarray  # NaN where a row has none
    times: np.ndarray | None
    user_ids: pd.Index
    item_ids: pd.Index
    texts: np.ndarray | None = None  # a review belongs to its row, so it is held out with it
    dislike_below: float | None = None  # None: every row shows interest, as the papers assume

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, dislike_below: float | None = None) -> Self:
        """Read the columns `user`, `item` and, if present, `rating` (else 1), `time` and `text`.

        A row rated under `dislike_below` is no sign of interest. A rating may be empty.
        """
        for column in ("user", "item"):
            if column not in frame:
                raise ValueError(f"The table needs a column '{column}'; it has {list(frame)}.")
        if frame.empty:
            raise ValueError("The table has no rows.")
        for column in frame.columns.intersection(["user", "item", "time"]):
            if (empty := frame[column].isna()).any():
                raise ValueError(f"Column '{column}' is empty in row {empty.idxmax()}.")
        (users, user_ids), (items, item_ids) = (numbered(frame[c]) for c in ("user", "item"))
        pairs = np.sort(users * len(item_ids) + items)
        if len(repeated := pairs[1:][pairs[1:] == pairs[:-1]]):
            user, item = (
                user_ids[repeated[0] // len(item_ids)],
                item_ids[repeated[0] % len(item_ids)],
            )
            raise ValueError(f"User {user} and item {item} are in more than one row; keep one.")
        ratings = frame["rating"].to_numpy(float) if "rating" in frame else np.ones(len(frame))
        if np.isinf(ratings).any() or np.isnan(ratings).all():
            raise ValueError("Ratings must be finite numbers.")
        times = None
        if "time" in frame:
            if pd.api.types.is_string_dtype(frame["time"]):
                raise ValueError("Column 'time' holds text; convert it with pandas.to_datetime.")
            times = pd.to_numeric(frame["time"]).to_numpy()
        texts = frame["text"].astype("str").fillna("").to_numpy(object) if "text" in frame else None
        return cls(users, items, ratings, times, user_ids, item_ids, texts, dislike_below)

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
    def like_counts(self) -> np.ndarray:
        return np.bincount(self.items[~self.disliked], minlength=self.n_items)

    @cached_property
    def rating_range(self) -> tuple[float, float]:
        return float(np.nanmin(self.ratings)), float(np.nanmax(self.ratings))

    @cached_property
    def seen(self) -> sparse.csr_array:
        """Users × items, 1 where there is a row."""
        return self.matrix(np.ones(len(self)))

    @cached_property
    def rated(self) -> sparse.csr_array:
        """Users × items, holding the ratings."""
        return self.matrix()

    @cached_property
    def user_means(self) -> np.ndarray:
        return group_means(self.users, self.ratings, self.n_users)

    @cached_property
    def item_groups(self) -> np.ndarray:
        """A number for each item; two share it if a chain of shared users joins them."""
        size, edges = self.n_items + self.n_users, (self.items, self.n_items + self.users)
        graph = sparse.coo_array((np.ones(len(self), bool), edges), (size, size))
        return sparse.csgraph.connected_components(graph, directed=False)[1][: self.n_items]

    def cells_of(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns of `seen[users]`, without making it. The user -1 has none."""
        if self.n_users == len(users) == 1 and users[0] == 0:
            return self.users, self.items
        counts = np.where(users < 0, 0, self.user_counts[users])
        rows, shifts = np.arange(len(users)), self.seen.indptr[users] - (counts.cumsum() - counts)
        places = np.arange(counts.sum()) + np.repeat(shifts, counts)
        return np.repeat(rows, counts), self.seen.indices[places]

    def matrix(self, values: np.ndarray | None = None) -> sparse.csr_array:
        """Users × items, holding each row's rating or its entry in `values`."""
        values = self.ratings if values is None else values
        cells = (self.users.astype(np.int32), self.items.astype(np.int32))
        return sparse.csr_array((values.astype(np.float32), cells), (self.n_users, self.n_items))

    @property
    def disliked(self) -> np.ndarray:
        """Whether each row is a dislike."""
        return self.ratings < (-np.inf if self.dislike_below is None else self.dislike_below)

    @property
    def liked(self) -> Self:
        """The rows that are no dislike."""
        return self if self.dislike_below is None else self._without_dislikes

    @cached_property
    def _without_dislikes(self) -> Self:
        return self[~self.disliked]

    def with_ratings_filled(self) -> Self:
        """Each empty rating becomes its user's mean. Before a split, that would leak test rows."""
        if not (empty := np.isnan(self.ratings)).any():
            return self
        means = np.ones(self.n_users) if empty.all() else self[~empty].user_means
        return replace(self, ratings=np.where(empty, means[self.users], self.ratings))

    def in_id_order(self) -> np.ndarray:
        """The row numbers sorted by user, then item: the same sequence for any file order."""
        return np.argsort(self.users * self.n_items + self.items)

    def in_time_order(self, rng: np.random.Generator) -> np.ndarray:
        """The row numbers user by user, oldest first. Equal times are in random order."""
        if self.times is None:
            raise ValueError("Using the order of a user's items needs a column 'time'.")
        rows = self.in_id_order()
        return rows[np.lexsort((rng.random(len(rows)), self.times[rows], self.users[rows]))]

    @cached_property
    def ages(self) -> np.ndarray:
        """For each row, how many of its user's rows come after it."""
        rows, ages = self.in_time_order(np.random.default_rng(0)), np.empty(len(self), int)
        ages[rows] = np.cumsum(self.user_counts)[self.users[rows]] - 1 - np.arange(len(self))
        return ages

    def latest(self, n: int) -> np.ndarray:
        """Users × n: each user's items from the latest back, and -1 where they run out."""
        found, recent = np.full((self.n_users, n), -1), self.ages < n
        found[self.users[recent], self.ages[recent]] = self.items[recent]
        return found

    def with_items(self, item_ids: pd.Index) -> Self:
        """The same rows, with any of `item_ids` that are new appended to the catalogue."""
        new = item_ids.difference(self.item_ids, sort=False)
        return replace(self, item_ids=self.item_ids.append(new[order(new)]))

    def history(self, items: Iterable[Hashable] | Mapping[Hashable, float]) -> "Interactions":
        """One new user's rows, oldest first. An item without a rating gets the top one."""
        found = self.item_lookup.noting_unknown(items, "passed over")
        ratings = np.full(len(found), self.rating_range[1])
        if isinstance(items, Mapping):
            ratings = np.array(list(items.values()), dtype=float)
            if not np.isfinite(ratings).all():
                raise ValueError("Ratings must be finite numbers.")
        last_place = {item: place for place, item in enumerate(found.tolist()) if item >= 0}
        places = np.array(sorted(last_place.values()), dtype=int)
        rows = np.zeros(len(places), int), found[places], ratings[places], places
        return Interactions(*rows, ONE_USER, self.item_ids, None, self.dislike_below)

    @cached_property
    def user_lookup(self) -> Lookup:
        return Lookup(self.user_ids, "user")

    @cached_property
    def item_lookup(self) -> Lookup:
        return Lookup(self.item_ids, "item")

    def user_positions(self, ids: Iterable[object]) -> np.ndarray:
        return self.user_lookup.positions(ids)

    def item_positions(self, ids: Iterable[object]) -> np.ndarray:
        return self.item_lookup.positions(ids)

    def find_users(self, ids: Iterable[Hashable] | None) -> np.ndarray:
        """The positions of those who are to get a list, or of all; -1 for an unknown one."""
        if ids is None:
            return np.arange(self.n_users)
        return self.user_lookup.noting_unknown(ids, "given popular items")

    def item_flags(self, ids: Iterable[Hashable]) -> np.ndarray:
        """Whether each item is among `ids`."""
        found = self.item_lookup.noting_unknown(ids, "passed over")
        return np.bincount(found[found >= 0], minlength=self.n_items) > 0


def group_means(groups: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """The mean value in each of `size` groups; the overall mean for an empty one."""
    counts = np.bincount(groups, minlength=size)
    totals = np.bincount(groups, values, size)
    return np.where(counts > 0, totals / np.maximum(counts, 1), values.mean())
