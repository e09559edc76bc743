"""The papers' models and the shared baselines, behind the interface of `Model`."""

from recbook.models.base import Model, RatingModel
from recbook.models.fuzzy_cf import FuzzyCF
from recbook.models.ranking_baselines import BPR, EASE, IALS, ItemKNN, Popularity
from recbook.models.rating_baselines import Biases, Mean, SlopeOne

__all__ = [
    "BPR",
    "EASE",
    "IALS",
    "Biases",
    "FuzzyCF",
    "ItemKNN",
    "Mean",
    "Model",
    "Popularity",
    "RatingModel",
    "SlopeOne",
]
