"""The checks that a model makes of its settings."""

import typing
from dataclasses import fields
from numbers import Integral, Real
from types import UnionType
from typing import Any

import numpy as np

KINDS = {int: Integral, float: Real, str: str, bool: bool | np.bool_, type(None): type(None)}


def require_positive(**settings: float) -> None:
    for name, value in settings.items():
        if not value > 0:
            raise ValueError(f"{name} must be greater than 0, not {value}.")


def require_not_negative(**settings: float) -> None:
    for name, value in settings.items():
        if not value >= 0:
            raise ValueError(f"{name} must be 0 or more, not {value}.")


def require_choice(name: str, value: object, *choices: object) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {list(choices)}, not {value!r}.")


def require_declared_types(model: Any) -> None:
    for field in fields(model):
        value, kind = getattr(model, field.name), field.type
        if not _fits(value, kind):
            name = kind.__name__ if isinstance(kind, type) else kind
            raise ValueError(f"{field.name} must be of type {name}, not {value!r}.")


def _fits(value: object, kind: Any) -> bool:
    """Any type that the book's own settings do not use is taken on trust."""
    parts = typing.get_args(kind)
    if isinstance(kind, UnionType):
        return any(_fits(value, part) for part in parts)
    if typing.get_origin(kind) is tuple and parts[-1] is Ellipsis:
        return isinstance(value, tuple | list) and all(_fits(v, parts[0]) for v in value)
    return isinstance(value, KINDS.get(kind, object))
