"""A few numbers that tell one model from another before round-off can spread.

The model trains on exactly what its protocol would give it, but every loop of the training ends
after a few steps. A model without steps is simply fitted. The numbers summarise its scores.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np

from recbook.data import Dataset
from recbook.evaluation.protocols import Protocol
from recbook.models.base import Model, TorchModel

STEPS, USERS, PROJECTIONS = 3, 64, 3
TOLERANCE = 1e-3  # of the scores' standard deviation


def take(model: Model, protocol: Protocol, dataset: Dataset) -> list[float]:
    """The scores' standard deviation, their mean, and a few sums under fixed random signs.

    Such a sum moves by about as much as a typical score does, whichever scores moved.
    """
    if not (inputs := given(protocol, dataset, model.seed)):
        return []
    short = replace(model, device="cpu") if isinstance(model, TorchModel) else replace(model)
    short.step_limit = STEPS
    train = short.fit(*inputs).train
    users = np.unique(np.linspace(0, train.n_users - 1, USERS).astype(int))
    scores = np.nan_to_num(np.asarray(short.scores(users), float).ravel(), neginf=0)
    signs = np.random.default_rng(0).choice([-1, 1], (PROJECTIONS, len(scores)))
    sums = signs @ (scores - scores.mean()) / len(scores) ** 0.5
    return [float(f"{number:.7g}") for number in (scores.std(), scores.mean(), *sums)]


def gap(found: list[float], recorded: list[float]) -> float:
    """The largest difference, as a share of the recorded standard deviation."""
    if len(found) != len(recorded):
        return np.inf
    scale = max(recorded[0], 1e-3 * abs(recorded[1]), 1e-12)  # the scores may all be equal
    return float(np.abs(np.subtract(found, recorded)).max() / scale)


class _Intercepted(Exception):
    pass


@dataclass
class _Listener:
    seed: int

    def fit(self, train: Any, items: Any = None, on_epoch: Any = None) -> NoReturn:
        raise _Intercepted(train, items)


@lru_cache(maxsize=4)
def given(protocol: Protocol, dataset: Dataset, seed: int) -> tuple:
    """The rows and the catalogue that `protocol` hands to a model; empty if it trains none."""
    try:
        protocol.measure(_Listener(seed), dataset)
    except _Intercepted as call:
        return call.args
    return ()
