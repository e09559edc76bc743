"""What a page checks: that its prose fits its results, and its hand-derived gradients."""

import inspect
import linecache
import os
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

STEP, TOLERANCE = 1e-6, 1e-6
NOTE = "*The text here describes the recorded run. Some of it does not hold for yours.*"


def expect(condition: object) -> None:
    """State what the prose says of a result. What must hold in any run is an `assert` instead.

    If it is false, the published run fails. A reader's own run gets a note, and goes on.
    """
    if condition:
        return
    from IPython import get_ipython  # here, since a reader's browser has NumPy alone

    from recbook.progress import AS_PUBLISHED

    if os.environ.get(AS_PUBLISHED):
        caller = inspect.stack(0)[1]
        last = caller.positions and caller.positions.end_lineno
        lines = linecache.getlines(caller.filename)[caller.lineno - 1 : last]
        raise AssertionError(f"The prose no longer fits: {' '.join(map(str.strip, lines))}")
    _note_once(getattr(get_ipython(), "execution_count", None))


@cache
def _note_once(cell: int | None) -> None:
    from IPython.display import Markdown, display

    display(Markdown(NOTE))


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
