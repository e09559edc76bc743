"""The test of models that read order: given all that a user did so far, name the next item."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import product

import numpy as np

from recbook.data import Dataset, Interactions
from recbook.evaluation import metrics, splits
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.latest_fifth import SITTING
from recbook.evaluation.leave_one_out import answer_and_rivals
from recbook.evaluation.protocols import Measurements, Protocol, Split
from recbook.models import Model
from recbook.models.families import RowModel


@dataclass(frozen=True, kw_only=True)
class NextItem(Protocol):
    """Test on each user's last item, and choose the epoch on the item before it.

    For the test the model is shown that validation item too, without training on it, so it must
    be a `RowModel`. The split is the same for every seed; the seed draws the candidates.
    """

    negatives: int = 100
    patience: int = 3
    shuffle: bool = (
        False  # the control: deal each user's times out again among their items
    )
    moment: bool = False  # test on each user's first item after one moment; validate at another

    reported = ("hr", "ndcg")
    validates_too = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.shuffle and self.moment:
            raise ValueError(
                "Shuffled times have no one moment: choose shuffle or moment."
            )

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        train, held, known, test = _rows(dataset, self.shuffle, self.moment)
        draw = partial(
            metrics.sample_candidates, train, held, self.negatives, [seed, 1]
        )
        validation = Split(train, held, dataset.items, draw=draw)
        if self.validation:
            return validation.choosing_the_epoch()
        published = None if self.moment else dataset.candidates
        draw = partial(
            answer_and_rivals, published, known, test, self.negatives, seed
        )
        # At one moment, an item that came later is never the answer.
        allowed = train.item_counts > 0 if self.moment else None
        return Split(train, test, dataset.items, known, allowed, draw, validation)

    def waits(self, model: Model) -> int:
        return self.patience

    def scorer(self, model: Model, split: Split) -> metrics.Scorer:
        assert isinstance(model, RowModel), "The model must read a user's row."
        return metrics.among(split.allowed, partial(model.scores_from, split.had))

    def score(self, model: Model, split: Split) -> Measurements:
        """Among the candidates and among all; for all users, and apart by sitting."""
        test, scorer = split.test, self.scorer(model, split)

        def offered(users: np.ndarray, items: np.ndarray) -> np.ndarray:
            return np.take_along_axis(scorer(users), items, axis=1)

        assert split.candidates is not None
        ranks = {
            "": metrics.sampled_ranks(offered, test, split.candidates),
            "full_": self.ranks(model, replace(split, draw=None)),
        }
        same = test.times - splits.last_times(split.had)[test.users] <= SITTING
        found = {
            "same_sitting": Measurement(same.mean()),
            "users": Measurement(len(test)),
        }
        groups = {"": np.ones_like(same), "same_": same, "later_": ~same}
        for (group, rows), (among, rank) in product(groups.items(), ranks.items()):
            if rows.any():
                found |= self.measured(test[rows], rank[rows], group + among)
        return found


@lru_cache(maxsize=1)
def _rows(
    dataset: Dataset, shuffle: bool, moment: bool
) -> tuple[Interactions, ...]:
    """Training rows, validation rows, all that the test shows, and the test rows."""
    if dataset.interactions.times is None:
        raise ValueError(f"{dataset.name} has no times, so it has no next item.")
    if (
        moment
    ):  # validation too must ask across a pause, or it would tune for another task
        known, later = at_one_moment(dataset.interactions)
        train, validation = at_one_moment(known, 0.9)
        test = _firsts(later[train.item_counts[later.items] > 0])
        return train, _firsts(validation), known, test
    known, test = splits.leave_answer_out(dataset)
    held = (known.ages == 0) & (known.user_counts[known.users] > 1)
    known = _times_dealt_again(known) if shuffle else known
    return known[~held], known[held], known, test


def at_one_moment(data: Interactions, share: float = 0.8) -> splits.Parts:
    """The rows up to one moment, and the later ones of known users and items."""
    assert data.times is not None
    before = data[early := data.times <= np.quantile(data.times, share)]
    known = (before.user_counts[data.users] > 0) & (
        before.item_counts[data.items] > 0
    )
    return before, data[~early & known]


def _firsts(rows: Interactions) -> Interactions:
    assert rows.times is not None
    return rows[
        splits.place_within_user(rows, rows.times, splits.random_keys(rows, 0)) == 0
    ]


def _times_dealt_again(rows: Interactions) -> Interactions:
    assert rows.times is not None
    at_random = np.lexsort((splits.random_keys(rows, 2), rows.users))
    dealt = np.empty_like(rows.times)
    dealt[at_random] = rows.times[np.lexsort((rows.times, rows.users))]
    return replace(rows, times=dealt)
