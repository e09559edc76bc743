"""From files to the `Interactions` table."""

from recbook.data.datasets import Dataset, load
from recbook.data.interactions import Interactions

__all__ = ["Dataset", "Interactions", "load"]
