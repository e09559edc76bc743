"""The numerical check that the math pages apply to each hand-derived gradient."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

STEP, TOLERANCE = 1e-6, 1e-6


def check_gradient(
    name: str, loss: Callable[[np.ndarray], float], point: np.ndarray, derived: ArrayLike
) -> None:
    """Nudge each entry of `point` up and down, and compare the change in `loss` with `derived`."""
    nudges = STEP * np.eye(point.size).reshape(-1, *point.shape)
    slopes = np.array([(loss(point + h) - loss(point - h)) / (2 * STEP) for h in nudges])
    gap, size = np.abs(slopes.reshape(point.shape) - derived).max(), np.abs(slopes).max()
    if not gap <= TOLERANCE * max(1, size):
        raise AssertionError(f"{name}: the derived gradient is off by {gap:.2g}.")
    print(f"{name}: entries up to {size:.2g}, equal to finite differences within {gap:.0e}")
