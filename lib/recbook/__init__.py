"""Recommender papers, derived, implemented and checked against tuned baselines."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    """Load `recbook.recommend` and the like on first use, so that `--help` starts at once."""
    if name in ("compare", "read", "recommend", "similar"):
        return getattr(import_module("recbook.api"), name)
    raise AttributeError(f"module 'recbook' has no attribute {name!r}")
