"""The one way to choose an epoch: train until the validation score has stopped rising."""

import copy
from collections.abc import Callable

import pandas as pd

from recbook.data import Interactions
from recbook.models import Model


def most_epochs(model: Model) -> int | None:
    """The model's cap on its epochs. With several rounds, `epochs` cannot name where to stop."""
    settings = model.settings()
    return settings.get("epochs") if settings.get("rounds", 1) == 1 else None


def fit_to_best_epoch(
    model: Model,
    train: Interactions,
    items: pd.DataFrame | None,
    score: Callable[[int, Model], float],
    patience: int,
) -> tuple[Model, int]:
    """The model as it was at its highest `score`, and that epoch (0 if it has no epochs).

    Training ends after `patience` epochs without a higher score.
    """
    best, best_epoch, best_score = model, 0, -float("inf")

    def on_epoch(epoch: int, current: Model) -> bool:
        nonlocal best, best_epoch, best_score
        if (value := score(epoch, current)) > best_score:
            data = current.known, current.train, current.items, current.lister
            best = copy.deepcopy(current, {id(shared): shared for shared in data})
            best_epoch, best_score = epoch, value
        return epoch - best_epoch >= patience

    model.fit(train, items, on_epoch)
    return best, best_epoch
