"""From files to the `Interactions` table."""

from recbook.data.datasets import Dataset
from recbook.data.interactions import Interactions

__all__ = ["Dataset", "Interactions", "load"]


def load(name: str) -> Dataset:
    """The data set `name`, downloaded if need be. Rows keep the order of the file."""
    from recbook.data import readers  # slow to import, and a saved model needs none of it

    return readers.load(name)
