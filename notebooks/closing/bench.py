"""This chapter's test, as its page, `recbook split` and `recbook score` use it."""

from recbook.data import Dataset
from recbook.evaluation.census import Facts
from recbook.evaluation.latest_fifth import LatestFifth

EXPERIMENTS = ["all-models"]
ABOUT = """
The latest fifth of the rows of each user in `users.csv` is hidden. Those that are rated
at least at the median should reach the user's top ten, among all items.

- To choose settings and the epoch, take the rows of `validation.csv` out of `train.csv`,
  with any later rows of their users, and look for them.
- Then train on all of `train.csv`. Where there are stars, we take fewer than three for a
  dislike, which is no sign of interest.
- Write `user,item,score` for each user's ten best items, or more. A higher score is better.
  Items that the user has, or that nobody likes in `train.csv`, are passed over.
"""


def strict(facts: Facts, moment: bool = False) -> LatestFifth:
    """Fewer than three stars are a dislike, as they are in a reader's file."""
    return LatestFifth(moment=moment, dislike_below=3 if facts.has_stars else None)


def protocol(dataset: Dataset) -> LatestFifth:
    return strict(Facts.of(dataset.interactions, dataset.items))
