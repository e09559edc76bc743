"""A few numbers that tell one model from another before round-off can spread.

The model trains on exactly what its protocol would give it, but each loop that it has wrapped in
`limited` ends after a few steps. The numbers summarise its scores,
or are its `first_losses` if round-off would reach the scores even so.
"""

from dataclasses import replace

import numpy as np

from recbook.data import Dataset
from recbook.evaluation.protocols import Protocol
from recbook.models.base import Model, TorchModel
from recbook.models.steps import cut_short

STEPS, USERS, PROJECTIONS = 3, 64, 3
TOLERANCE = 0.01  # of the first number, which is the scale of the others
LOSS_SCALE = 0.2  # so a loss may move by 0.2 %
FIRST_LOSS_WEIGHT = 20  # it comes before any update, and may move by 0.01 %


def take(model: Model, protocol: Protocol, dataset: Dataset) -> list[float]:
    """The scores' standard deviation, their mean, and a few sums under fixed random signs.

    Such a sum moves by about as much as a typical score does, whichever scores moved.
    """
    split = protocol.split(dataset, model.seed)
    short = replace(model, device="cpu") if isinstance(model, TorchModel) else replace(model)
    with cut_short(STEPS):
        train = short.fit(split.train, split.items).train
    if losses := getattr(short, "first_losses", None):
        return _rounded([LOSS_SCALE * max(losses), FIRST_LOSS_WEIGHT * losses[0], *losses[1:]])
    users = np.unique(np.linspace(0, train.n_users - 1, USERS).astype(int))
    scores = np.nan_to_num(np.asarray(short.scores(users), float).ravel(), neginf=0)
    signs = np.random.default_rng(0).choice([-1, 1], (PROJECTIONS, len(scores)))
    sums = signs @ (scores - scores.mean()) / len(scores) ** 0.5
    return _rounded([scores.std(), scores.mean(), *sums])


def _rounded(numbers: list[float]) -> list[float]:
    return [float(f"{number:.6g}") for number in numbers]


def gap(found: list[float], recorded: list[float]) -> float:
    """The largest difference, as a share of the recorded scale."""
    if len(found) != len(recorded):
        return np.inf
    scale = max(recorded[0], 1e-3 * abs(recorded[1]), 1e-12)  # the scores may all be equal
    return float(np.abs(np.subtract(found, recorded)).max() / scale)
