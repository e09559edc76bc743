"""Saying beforehand how long a training will take that has no epochs to count."""

from time import perf_counter

import numpy as np

from recbook.data import Interactions
from recbook.models import EASE, FuzzyCF, Model
from recbook.models.families import LARGEST_SQUARE
from recbook.models.neighbours import NeighbourModel
from recbook.progress import duration, notify

WORTH_SAYING = 20  # seconds
SPARSE_STEP = 300  # a step of a sparse product takes about as long as this many dense ones


def announce(name: str, model: Model, data: Interactions) -> None:
    """Warn of a long wait, unless the model is about to refuse the data."""
    users, items, steps = float(data.n_users), float(data.n_items), 0.0
    if isinstance(model, EASE) and min(users, items) <= LARGEST_SQUARE:
        steps = 1.5 * min(users, items) ** 3
    elif isinstance(model, FuzzyCF) and items <= LARGEST_SQUARE:
        steps = users * items**2
    elif isinstance(model, NeighbourModel):
        steps = SPARSE_STEP * float(np.square(data.user_counts).sum())
    if steps > 1e11 and (seconds := steps * _seconds_a_step()) > WORTH_SAYING:
        notify(f"Training {name} will take roughly {duration(seconds)} each time.")


def _seconds_a_step(size: int = 1500) -> float:
    matrix, start = np.ones((size, size), np.float32), perf_counter()
    matrix @ matrix
    return (perf_counter() - start) / (2 * size**3)
