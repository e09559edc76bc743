"""The papers' models and the shared baselines, behind the interface of `Model`."""

from recbook.models.base import Model
from recbook.models.factor_baselines import BPR, IALS
from recbook.models.families import RatingModel
from recbook.models.fuzzy_cf import FuzzyCF
from recbook.models.ranking_baselines import EASE, ItemKNN, Popularity
from recbook.models.rating_baselines import Biases, Mean, SlopeOne
from recbook.models.saving import load_model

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
    "load_model",
]
