"""A model's settings say in their types what they may be, and pydantic checks that."""

from collections.abc import Hashable
from dataclasses import fields
from functools import cache
from typing import Annotated, Any, cast

import numpy as np
from pydantic import ConfigDict, Field, PositiveInt, TypeAdapter, ValidationError

Share = Annotated[float, Field(ge=0, le=1)]
Dropout = Annotated[float, Field(ge=0, lt=1)]
Widths = Annotated[tuple[PositiveInt, ...], Field(min_length=1, strict=False)]


def check_settings(model: Any) -> None:
    """Raise a ValueError that names the first setting that does not fit its type."""
    for field in fields(model):
        value, kind = getattr(model, field.name), cast(Hashable, field.type)
        if not isinstance(kind, str):  # an annotation in quotes is taken on trust
            try:
                _checker(kind).validate_python((_plain(value),))
            except ValidationError as error:
                rule = error.errors()[0]["msg"].partition(" ")[2]
                raise ValueError(f"{field.name} {rule}, not {value!r}.") from None


@cache
def _checker(kind: Any) -> TypeAdapter:
    # In a tuple, because a bare dataclass would refuse the option.
    return TypeAdapter(tuple[kind], config=ConfigDict(arbitrary_types_allowed=True, strict=True))


def _plain(value: Any) -> object:
    """NumPy's numbers count as Python's."""
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value
