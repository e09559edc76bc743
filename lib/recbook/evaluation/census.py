"""The size and kind of a data set, which can be recorded like any other measurement."""

from dataclasses import asdict, dataclass
from typing import Self

import pandas as pd

from recbook.data import Dataset, Interactions
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.protocols import Measurements, Protocol, Split
from recbook.models import Model


@dataclass(frozen=True)
class Facts:
    users: int
    items: int
    ratings: int
    rare_items: int  # with fewer than five rows
    genre_sets: int  # the distinct sets of genres; 0 without genres
    has_stars: bool
    has_times: bool
    has_text: bool

    @classmethod
    def of(cls, data: Interactions, items: pd.DataFrame | None) -> Self:
        items = pd.DataFrame() if items is None else items
        genres = set(map(frozenset, items.get("genres", [])))
        return cls(
            users=data.n_users,
            items=data.n_items,
            ratings=len(data),
            rare_items=int((data.item_counts < 5).sum()),
            genre_sets=len(genres) if any(genres) else 0,
            has_stars=len(set(data.with_ratings_filled().rating_range)) > 1,
            has_times=data.times is not None,
            has_text=data.texts is not None or "text" in items,
        )


@dataclass(frozen=True, kw_only=True)
class Census(Protocol):
    """Count the data, so that a page can show them without having them. It ignores the model."""

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        return Split(dataset.interactions, dataset.interactions[:0], dataset.items)

    def score(self, model: Model, split: Split) -> Measurements:
        facts = asdict(Facts.of(split.train, split.items))
        return {name: Measurement(int(count)) for name, count in facts.items()}
