"""The test of models that read order: given all that a user did so far, name the next item."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from recbook.data import Dataset, Interactions
from recbook.evaluation import metrics, splits
from recbook.evaluation.early_stopping import StopsEarly, fit_to_best_epoch
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.protocols import CUTOFF, VALIDATION_NDCG, Measurements

SITTING = 3600  # seconds: a row that follows another within this time is in the same sitting


@dataclass(frozen=True, kw_only=True)
class NextItem(StopsEarly):
    """Test on each user's last item, and choose the epoch on the item before it.

    For the test the model is shown that validation item too, without training on it, so it must
    be a `RowModel`. The split is the same for every seed; the seed draws the candidates.
    """

    negatives: int = 100
    patience: int = 3
    shuffle: bool = False  # the control: deal each user's times out again among their items
    moment: bool = False  # test on each user's first item after one moment; validate at another

    def __post_init__(self) -> None:
        if self.shuffle and self.moment:
            raise ValueError("Shuffled times have no one moment: choose shuffle or moment.")

    def split(self, dataset: Dataset) -> tuple[Interactions, ...]:
        """Training rows, validation rows, all that is shown for the test, and the test rows."""
        return _split(dataset, self.shuffle, self.moment)

    def measure(self, model: Any, dataset: Dataset, epochs: int | None = None) -> Measurements:
        train, validation, known, test = self.split(dataset)
        draw = metrics.sample_candidates
        candidates = draw(train, validation, self.negatives, [model.seed, 1])

        def validate(current: Any) -> Measurement:
            ranks = metrics.sampled_ranks(current.candidate_scores, validation, candidates)
            return metrics.hr_and_ndcg(validation, ranks, CUTOFF)["ndcg"]

        model, epochs = fit_to_best_epoch(
            model, train, dataset, lambda m: validate(m).value, self.patience, epochs
        )
        found = {"epochs": Measurement(epochs)} if epochs else {}
        if self.validation:
            return found | {"ndcg": validate(model)}
        if dataset.candidates is None or self.moment:
            offered = draw(known, test, self.negatives, [model.seed, 2])
        else:
            offered = dataset.candidates[test.users]
        found[VALIDATION_NDCG] = validate(model)
        listable = (train.item_counts > 0) | (not self.moment)  # a later item is never the answer

        def scorer(users: np.ndarray) -> np.ndarray:
            return np.where(listable, model.scores_from(known, users), -np.inf)

        return found | _tested(scorer, known, test, offered)


def _tested(
    scorer: metrics.Scorer, known: Interactions, test: Interactions, offered: np.ndarray
) -> Measurements:
    """Among the `offered` items and among all; for all users, and apart by sitting."""
    ranks = {
        "": metrics.sampled_ranks(
            lambda users, items: np.take_along_axis(scorer(users), items, axis=1), test, offered
        ),
        "full_": metrics.full_ranks(scorer, known, test),
    }
    same = test.times - splits.last_times(known)[test.users] <= SITTING
    found = {"same_sitting": Measurement(same.mean()), "users": Measurement(len(test))}
    groups = {"": np.ones_like(same), "same_": same, "later_": ~same}
    for (group, rows), (among, rank) in product(groups.items(), ranks.items()):
        if rows.any():
            scores = metrics.hr_and_ndcg(test[rows], rank[rows], CUTOFF)
            found |= {group + among + name: score for name, score in scores.items()}
    return found


@lru_cache(maxsize=1)
def _split(dataset: Dataset, shuffle: bool, moment: bool) -> tuple[Interactions, ...]:
    if dataset.interactions.times is None:
        raise ValueError(f"{dataset.name} has no times, so it has no next item.")
    if moment:  # validation too must ask across a pause, or it would tune for another task
        known, later = splits.at_one_moment(dataset.interactions)
        train, validation = splits.at_one_moment(known, 0.9)
        test = _firsts(later[train.item_counts[later.items] > 0])
        return train, _firsts(validation), known, test
    known, test = splits.leave_answer_out(dataset)
    held = (known.ages == 0) & (known.user_counts[known.users] > 1)
    known = _times_dealt_again(known) if shuffle else known
    return known[~held], known[held], known, test


def _firsts(rows: Interactions) -> Interactions:
    assert rows.times is not None
    return rows[splits.place_within_user(rows, rows.times, splits.random_keys(rows, 0)) == 0]


def _times_dealt_again(rows: Interactions) -> Interactions:
    assert rows.times is not None
    at_random = np.lexsort((splits.random_keys(rows, 2), rows.users))
    dealt = np.empty_like(rows.times)
    dealt[at_random] = rows.times[np.lexsort((rows.times, rows.users))]
    return replace(rows, times=dealt)
