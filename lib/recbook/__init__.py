"""Recommender papers, derived, implemented and checked against tuned baselines."""

import warnings
from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# In a notebook, importing pooch or implicit asks for widgets, for bars that we never show.
warnings.filterwarnings("ignore", "IProgress not found")

HOMES = {
    **dict.fromkeys(["compare", "recommend", "similar", "train", "vectors"], "recbook.api"),
    "read": "recbook.own_data.reading.read",
    "Comparison": "recbook.own_data.comparison",
    "load_model": "recbook.models",
}


def __getattr__(name: str) -> Any:
    """Load `recbook.recommend` and the like on first use, so that `--help` starts at once."""
    if name == "plots":
        return import_module("recbook.pages.plots")
    if name in HOMES:
        return getattr(import_module(HOMES[name]), name)
    raise AttributeError(f"module 'recbook' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *HOMES])
