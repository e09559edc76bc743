"""Choosing settings on validation data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, TypeVar

Settings = TypeVar("Settings", bound=Any)  # a model, untrained
ERRORS = ("mae", "rmse")  # the metrics for which less is better


def variants(model: Settings, **choices: Sequence[Any]) -> list[Settings]:
    """`model` with every combination of the given settings."""
    return [replace(model, **dict(zip(choices, values))) for values in product(*choices.values())]


def search(
    candidates: Sequence[Settings],
    validate: Callable[[Sequence[Settings]], Sequence[float]],
    metric: str,
) -> Settings:
    """The candidate with the best validation score; the first of equals.

    `validate` scores all of them in one call, so that it can spread the work or read records.
    A candidate that failed scores NaN.
    """
    sign = -1 if metric in ERRORS else 1
    scored = [(sign * score, -n) for n, score in enumerate(validate(candidates)) if score == score]
    if not scored:
        raise ValueError("No candidate could be scored.")
    return candidates[-max(scored)[1]]
