"""The strict test, of the closing chapter and of `recbook compare` alike."""

import sys
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd

from recbook.data import Dataset, Interactions
from recbook.data.log import Log
from recbook.evaluation import metrics
from recbook.evaluation.early_stopping import most_epochs
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.metrics import Metric, Ranks
from recbook.evaluation.protocols import Measurements, Protocol, Split
from recbook.models import Model
from recbook.ranking import Cells

MOST_VALIDATED = 2000  # users
SITTING = 3600  # seconds: a row that follows another within this time is in the same sitting


@dataclass(frozen=True, eq=False, kw_only=True)
class LogSplit(Split):
    kept: Log  # the training rows as they happened
    hidden: Interactions  # the test rows, and those whose user had the item before

    @property
    def users(self) -> np.ndarray:
        return np.flatnonzero(self.test.user_counts)

    @property
    def repeats(self) -> float:
        """The share of the hidden rows whose user had the item before."""
        return 1 - len(self.test) / max(len(self.hidden), 1)


@dataclass(frozen=True, kw_only=True)
class LatestFifth(Protocol):
    """Hide each user's latest fifth, and look for it in the model's lists.

    An order or a moment is never cut, and without times the fifth is random. A hidden row counts
    if someone else liked its item, and it is no dislike and is rated at least at the median.
    Validation cuts the training rows in the same way. The split is the same for every seed.
    """

    most_users: int = 5000  # more would narrow the intervals little, and cost time
    moment: bool = False  # hide the latest fifth of all the rows instead, so none is trained on
    pause: bool = False  # never cut a sitting either, so that the users come back for their lists
    dislike_below: float | None = None  # in the place of the data's own

    def split(self, dataset: Dataset, seed: int = 0) -> LogSplit:
        return _split(self, dataset)

    def cut(self, log: Log, most_users: int, seed: int) -> tuple[Log, Log]:
        users, moments = log.rows["user"].to_numpy(), _moments(log.rows, seed)
        if self.moment:
            if "time" not in log.rows:
                raise ValueError("A split at one moment needs a column 'time'.")
            kept = moments <= np.quantile(moments, 0.8)
            held = ~kept & np.isin(users, users[kept])
        else:
            held = _latest_fifth(users, _sittings(users, moments) if self.pause else moments)
        tested = np.random.default_rng(seed).permutation(np.unique(users[held]))[:most_users]
        held &= np.isin(users, tested)
        return log[kept if self.moment else ~held], log[held]

    def fit(
        self, model: Model, split: Split, epochs: int | None = None
    ) -> tuple[Model, Measurements]:
        if most_epochs(model) is None:  # the test could not be told where to stop, so nor is this
            epochs = sys.maxsize
        return super().fit(model, split, epochs)

    def ranks(self, model: Model, split: Split) -> Ranks:
        return metrics.listed_ranks(self._lists(model, split, split.test), split.test)

    def score(self, model: Model, split: Split) -> Measurements:
        assert isinstance(split, LogSplit)
        lists = self._lists(model, split, split.hidden)
        found = self.measured(split.test, metrics.listed_ranks(lists, split.test))
        if split.repeats:
            ranks = metrics.listed_ranks(lists, split.hidden)
            found |= self.measured(split.hidden, ranks, "with_repeats_")
        shown = lists.only(lists.places < Metric.named(self.metric).cutoff)
        shown = shown.only(split.test.user_counts[shown.rows] > 0)
        return found | {"items_shown": Measurement(len(set(shown.columns)) / split.train.n_items)}

    def _lists(self, model: Model, split: Split, rows: Interactions) -> Cells:
        users, allowed = np.flatnonzero(rows.user_counts), np.zeros(model.known.n_items, bool)
        allowed[: rows.n_items] = split.allowed
        lists = model.top(users, self.depth, allowed)
        return lists._replace(rows=users[lists.rows])


@lru_cache(maxsize=2)
def _split(protocol: LatestFifth, dataset: Dataset) -> LogSplit:
    log = dataset.log or _as_log(dataset.interactions)
    if protocol.dislike_below is not None:
        log = replace(log, dislike_below=protocol.dislike_below)
    kept, held = protocol.cut(log, protocol.most_users, seed=0)
    if protocol.validation:
        kept, held = protocol.cut(kept, MOST_VALIDATED, seed=1)
    train, hidden = kept.merged(), held.merged()
    # An item that nobody liked in training may be in the catalogue only because it was hidden.
    # A model that favours such items would be rewarded for knowing how the test was made.
    allowed = train.like_counts > 0
    low = hidden.ratings < np.median(train.with_ratings_filled().ratings)
    hidden = hidden[~low & ~hidden.disliked & allowed[hidden.items]]
    had = np.isin(*(rows.users * train.n_items + rows.items for rows in (hidden, train)))
    split = LogSplit(train, hidden[~had], dataset.items, allowed=allowed, kept=kept, hidden=hidden)
    return split.choosing_the_epoch() if protocol.validation else split


def _as_log(data: Interactions) -> Log:
    rows = data.to_frame().assign(user=data.users, item=data.items)
    return Log(rows, data.user_ids, data.item_ids, data.dislike_below)


def _latest_fifth(users: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Flag the whole moments that come nearest to each user's latest fifth: one, but never all."""
    by_user = pd.Series(moments).groupby(users)
    # Counting from a user's latest row, where each row's moment starts and ends.
    start = by_user.rank("min", ascending=False).to_numpy() - 1
    end = by_user.rank("max", ascending=False).to_numpy()
    rows = np.bincount(users)[users]
    return (end < rows) & ((start == 0) | ((start + end) / 2 <= rows // 5))


def _moments(rows: pd.DataFrame, seed: int) -> np.ndarray:
    """When each row happened. An order has one time; without times, the sequence is random."""
    if "time" in rows:
        times = rows.groupby("order")["time"].transform("min") if "order" in rows else rows["time"]
        return times.to_numpy()
    groups = rows.groupby("order" if "order" in rows else ["user", "item"])
    return np.random.default_rng([seed, 1]).random(groups.ngroups)[groups.ngroup()]


def ticks_a_second(times: np.ndarray) -> float | None:
    """The unit of Unix times from 1973 to 2286. Other numbers, such as days, are no clock."""
    typical = np.median(times)
    return next((unit for unit in (1, 1e3, 1e6, 1e9) if 1e8 <= typical / unit < 1e10), None)


def _sittings(users: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """A number for each row's sitting, which rises with time. Without a clock, a moment is one."""
    order, longest_gap = np.lexsort((moments, users)), SITTING * (ticks_a_second(moments) or 0)
    numbers = np.zeros(len(users), int)
    numbers[order[1:]] = np.cumsum(np.diff(moments[order]) > longest_gap)
    return numbers
