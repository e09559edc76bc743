"""Choosing settings on validation data."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from numbers import Real
from typing import Any, Generic, NamedTuple, TypeVar, get_type_hints

import numpy as np

from recbook.evaluation.metrics import ERRORS
from recbook.models import Model

Settings = TypeVar("Settings", bound=Model)  # a model, untrained


class Choice(NamedTuple, Generic[Settings]):
    model: Settings
    at_edges: dict[str, float]  # its settings that lie at an end of the values tried


def variants(model: Settings, **choices: Sequence[Any]) -> list[Settings]:
    """`model` with every combination of the given settings."""
    return [replace(model, **dict(zip(choices, values))) for values in product(*choices.values())]


def search(
    candidates: Sequence[Settings],
    validate: Callable[[Sequence[Settings]], Sequence[float]],
    metric: str,
    widen: int = 0,
    most: Mapping[str, float] | None = None,
) -> Choice[Settings]:
    """The candidate with the best validation score; the first of equals.

    `validate` scores several in one call, so that it can spread the work or read records. One
    that failed scores NaN. While the best lies at an edge of the grid, the search steps past
    that edge, up to `widen` times. `most` gives the largest values that the data allow;
    there is nothing past those.
    """
    tried: list[Settings] = []
    scores, waiting = np.empty(0), list(candidates)
    for _ in range(1 + widen):
        tried, scores = [*tried, *waiting], np.append(scores, validate(waiting))
        if np.isnan(scores).all():
            raise ValueError("No candidate could be scored.")
        best = tried[(np.nanargmin if metric in ERRORS else np.nanargmax)(scores)]
        further = _past_the_edges(best, tried, most or {})
        if not (waiting := list(further.values())):
            break
    return Choice(best, {name: getattr(best, name) for name in further})


def _past_the_edges(
    best: Settings, tried: Sequence[Settings], most: Mapping[str, float]
) -> dict[str, Settings]:
    """For each number that the grid varies and `best` has at an end, `best` one step further."""
    found, rivals = {}, [model for model in tried if type(model) is type(best)]
    for name, value in best.settings().items():
        numbers = sorted({v for model in rivals if _is_number(v := getattr(model, name))})
        if len(numbers) > 1 and value in (numbers[0], numbers[-1]):
            inner = numbers[1] if value == numbers[0] else numbers[-2]
            if further := _step(best, name, inner, most.get(name, np.inf)):
                found[name] = further
    return found


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _step(model: Settings, name: str, inner: float, most: float) -> Settings | None:
    """The grid's last ratio again, or less if the model refuses that. Nothing lies beyond zero."""
    edge = getattr(model, name)
    whole = get_type_hints(type(model))[name] in (int, int | None)
    ratio = edge / inner if edge * inner > 0 else 2
    for share in (1, 1 / 2, 1 / 4, 1 / 8):
        value: Any = min(edge * ratio**share, most)
        value = round(value) if whole else float(f"{value:.3g}")
        with suppress(ValueError):
            if value != edge:
                return replace(model, **{name: value})
    return None
