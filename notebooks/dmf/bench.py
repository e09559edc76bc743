"""This chapter's test, as `recbook split` and `recbook score` offer it."""

from recbook.data import Dataset
from recbook.evaluation.leave_one_out import LeaveOneOut

EXPERIMENTS = ["table-2", "strict", "softmax-towers", "ncf-split"]
ABOUT = """
Each user's latest item is hidden. It must stand out among that user's rows of
`candidates.csv`, whose other items the user never rated.

- Train on `train.csv` alone. `items.csv` lists every item, since some have no row there.
- Choose settings and the epoch on `validation.csv`, which holds one random other item
  of each user. Our rivals for it are in `validation_candidates.csv`.
- Write `user,item,score` for every row of `candidates.csv`. A higher score is better.
- To be ranked among all items too, add the ten best items of each user in `users.csv`,
  of those that the user has in neither `train.csv` nor `validation.csv`.
"""


def protocol(dataset: Dataset) -> LeaveOneOut:
    return LeaveOneOut()
