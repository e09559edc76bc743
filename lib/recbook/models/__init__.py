"""The papers' models and the shared baselines, behind the interface of `Model`."""

from recbook.models.base import Model
from recbook.models.ease import EASE
from recbook.models.factor_baselines import BPR, IALS
from recbook.models.families import RatingModel
from recbook.models.fuzzy_cf import FuzzyCF
from recbook.models.loading import load_model
from recbook.models.neighbours import ItemKNN, Popularity, RP3Beta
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
    "RP3Beta",
    "RatingModel",
    "SlopeOne",
    "load_model",
]
