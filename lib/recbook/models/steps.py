"""Cutting a training short, as a fingerprint does. A model that ignores this is trained whole."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

Step = TypeVar("Step")
_limit: ContextVar[int | None] = ContextVar("step_limit", default=None)


def step_limit() -> int | None:
    return _limit.get()


def limited(loop: Iterable[Step]) -> Iterator[Step]:
    """A loop of a slow training, which a fingerprint may end after a few steps."""
    return islice(loop, step_limit())


@contextmanager
def cut_short(steps: int) -> Iterator[None]:
    token = _limit.set(steps)
    try:
        yield
    finally:
        _limit.reset(token)
