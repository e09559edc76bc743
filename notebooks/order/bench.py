"""This chapter's test, as `recbook split` and `recbook score` offer it."""

from next_item import NextItem

from recbook.data import Dataset

EXPERIMENTS = ["steps", "four-sets"]
ABOUT = """
Each user's last item is hidden. It must stand out among that user's rows of
`candidates.csv`, whose other items the user does not have.

- Train on `train.csv` alone. `items.csv` lists every item, since some have no row there.
- Choose settings and the epoch on `validation.csv`, which holds each user's item before
  the last. Our rivals for it are in `validation_candidates.csv`.
- For the test, show the model each user's rows of both files, without training on more.
- Write `user,item,score` for every row of `candidates.csv`. A higher score is better.
- To be ranked among all items too, add the ten best items of each user in `users.csv`,
  of those that the user has in neither file.
"""


def protocol(dataset: Dataset) -> NextItem:
    return NextItem()
