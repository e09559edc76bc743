"""The large set of places: its test, and the models that read the map."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat
from scipy.spatial.distance import cdist

from recbook.data import Dataset, Interactions
from recbook.evaluation import splits
from recbook.evaluation.protocols import Protocol, Split
from recbook.models import IALS, Model
from recbook.reproduction.lab import Lab

PLACES, EARTH_RADIUS = "foursquare-us", 6371  # km


@dataclass(frozen=True, kw_only=True)
class LaterVisits(Protocol):
    """Find the rows of each user's latest time. In the large set, a time is one of its parts."""

    most_users: int = 1500

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        train = dataset.interactions
        for _ in range(1 + self.validation):
            latest = splits.is_latest(train)
            train, test = train[~latest], train[latest]
        tested = np.random.default_rng(0).permutation(train.n_users)[
            : self.most_users
        ]
        return Split(train, test[np.isin(test.users, tested)], dataset.items)


def tuned_factors(lab: Lab, factors: int = 32) -> IALS:
    weights = [(10, 30), (30, 30), (30, 100), (100, 100), (100, 300)]
    grid = [
        IALS(factors=factors, confidence=c, regularisation=p) for c, p in weights
    ]
    best = lab.tune(PLACES, LaterVisits(), grid, "ndcg", seeds=1)[0]
    assert isinstance(best, IALS)
    return best


def in_space(places: pd.DataFrame) -> np.ndarray:
    """Points on the globe, in km. Within a city, a straight line is as long as the arc."""
    north, east = np.radians(places[["latitude", "longitude"]].to_numpy().T)
    parts = (
        np.cos(north) * np.cos(east),
        np.cos(north) * np.sin(east),
        np.sin(north),
    )
    return EARTH_RADIUS * np.stack(parts, axis=1)


def nearness(
    train: Interactions, points: np.ndarray, users: np.ndarray
) -> np.ndarray:
    """Users × places: the mean of 1 / (1 + km) to the user's own places."""
    found = np.zeros((len(users), train.n_items), np.float32)
    for row, own in zip(found, train.seen[users]):
        if own.nnz:
            row[:] = (1 / (1 + cdist(points[own.nonzero()[-1]], points))).mean(
                axis=0
            )
    return found


def _points(model: Model) -> np.ndarray:
    if model.items is None or "latitude" not in model.items:
        raise ValueError(
            "This model needs `items` with a latitude and a longitude."
        )
    return in_space(model.items.loc[model.train.item_ids])


@dataclass(kw_only=True)
class Nearness(Model):
    """A place scores its nearness, times its number of visitors to the power `popularity`."""

    popularity: NonNegativeFloat = 0.0

    learnt = ("points",)

    def _fit(self) -> None:
        self.points = _points(self)

    def scores(self, users: np.ndarray) -> np.ndarray:
        weights = self.train.item_counts**self.popularity
        return nearness(self.train, self.points, users) * weights


@dataclass(kw_only=True)
class NearFactors(IALS):
    """iALS's score, times nearness to a `power`."""

    power: NonNegativeFloat = 0.25

    def scores(self, users: np.ndarray) -> np.ndarray:
        near = nearness(self.train, _points(self), users)
        return np.maximum(super().scores(users), 0) * near**self.power
