"""The book's strict test, for data in which several rows may share an order or a moment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recbook.data import Interactions
from recbook.data.log import Log

FEWEST_USERS = 10
# More users would narrow the intervals little, and cost time.
MOST_TESTED, MOST_VALIDATED = 5000, 2000


@dataclass(frozen=True, eq=False)
class Split:
    train: Interactions
    hidden: Interactions  # the hidden rows that count, also those on an item that the user has
    new: Interactions  # those on an item that is new to the user

    @classmethod
    def of(cls, kept: Log, held: Log) -> "Split":
        """A row counts if someone else liked its item, and it is rated at least at the median."""
        train, hidden = kept.merged(), held.merged()
        low = hidden.ratings < np.median(train.with_ratings_filled().ratings)
        hidden = hidden[~low & ~hidden.disliked & (train.liked.item_counts[hidden.items] > 0)]
        had = np.isin(*(rows.users * train.n_items + rows.items for rows in (hidden, train)))
        return cls(train, hidden, hidden[~had])

    @property
    def users(self) -> np.ndarray:
        return np.flatnonzero(self.new.user_counts)

    @property
    def repeats(self) -> float:
        """The share of the hidden rows whose user had the item before."""
        return 1 - len(self.new) / max(len(self.hidden), 1)


def hide_latest(log: Log, most_users: int, seed: int = 0) -> tuple[Log, Log]:
    """Hide the whole moments that come nearest to each user's latest fifth: one, but never all."""
    users = log.rows["user"].to_numpy()
    by_user = pd.Series(_moments(log.rows, seed)).groupby(users)
    # Counting from a user's latest row, where each row's moment starts and ends.
    start = by_user.rank("min", ascending=False).to_numpy() - 1
    end = by_user.rank("max", ascending=False).to_numpy()
    rows = np.bincount(users)[users]
    held = (end < rows) & ((start == 0) | ((start + end) / 2 <= rows // 5))
    tested = np.random.default_rng(seed).permutation(np.unique(users[held]))[:most_users]
    held &= np.isin(users, tested)
    return log[~held], log[held]


def _moments(rows: pd.DataFrame, seed: int) -> np.ndarray:
    """When each row happened. An order has one time; without times, the sequence is random."""
    if "time" in rows:
        times = rows.groupby("order")["time"].transform("min") if "order" in rows else rows["time"]
        return times.to_numpy()
    groups = rows.groupby("order" if "order" in rows else ["user", "item"])
    return np.random.default_rng([seed, 1]).random(groups.ngroups)[groups.ngroup()]
