"""The protocol of the neural recommender papers: each user's latest item against sampled ones."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from recbook.data import Dataset, Interactions
from recbook.evaluation import splits
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.metrics import sample_candidates
from recbook.evaluation.protocols import Measurements, Protocol, Split
from recbook.models import Model


@dataclass(frozen=True, kw_only=True)
class LeaveOneOut(Protocol):
    """Test on each user's latest item; choose the epoch on one random other item.

    The split is the same for every seed, so tuning under one seed cannot see another's test
    items. The seed draws the candidates. A data set with published candidates uses those.
    """

    negatives: int = 100
    ties: str = "random"
    patience: int = 5
    curves: bool = False  # also record the test metrics after every epoch
    peek: bool = False  # also record the mistake of keeping the best test score of all epochs
    cold: bool = False  # also record HR apart for test items with and without training rows

    reported = ("hr", "ndcg")
    validates_too = True

    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        train, held, known, test = _rows(dataset, self.ties)
        draw = partial(sample_candidates, train, held, self.negatives, [seed, 1])
        validation = Split(train, held, dataset.items, draw=draw)
        if self.validation:
            return validation.choosing_the_epoch()
        draw = partial(answer_and_rivals, dataset.candidates, known, test, self.negatives, seed)
        return Split(train, test, dataset.items, known, draw=draw, validation=validation)

    def waits(self, model: Model) -> int:
        return self.patience

    def score(self, model: Model, split: Split) -> Measurements:
        test, ranks = split.test, self.ranks(model, split)
        among_all = self.ranks(model, replace(split, draw=None))
        found = self.measured(test, ranks) | self.measured(test, among_all, "full_")
        if self.cold:
            unrated = split.train.item_counts[test.items] == 0
            for name, rows in ("cold_hr", unrated), ("warm_hr", ~unrated):
                found[name] = self.measured(test[rows], ranks[rows])["hr"]
        return found

    def watch(self, model: Model, split: Split, epoch: int, found: Measurements) -> None:
        if not (self.curves or self.peek):
            return
        now = self.measured(split.test, self.ranks(model, split))
        if self.curves:
            found |= {f"{name}/{epoch}": Measurement(m.value) for name, m in now.items()}
        if self.peek:
            seed = [model.seed, 3, epoch - 1]
            draw = partial(sample_candidates, split.had, split.test, self.negatives, seed)
            redrawn = self.measured(split.test, self.ranks(model, replace(split, draw=draw)))
            for name, hr in ("peeked_hr", now["hr"]), ("peeked_redrawn_hr", redrawn["hr"]):
                found[name] = max(found.get(name, hr), hr, key=lambda m: m.value)


def answer_and_rivals(
    published: np.ndarray | None, known: Interactions, test: Interactions, negatives: int, seed: int
) -> np.ndarray:
    """Each test row's candidates: the published ones, where there are any."""
    if published is None:
        return sample_candidates(known, test, negatives, [seed, 2])
    return published[test.users]


@lru_cache(maxsize=2)
def _rows(dataset: Dataset, ties: str) -> tuple[Interactions, ...]:
    """The training rows, the validation rows, both together, and the test rows."""
    data, (known, test) = dataset.interactions, splits.leave_answer_out(dataset, ties)
    answers = np.full(data.n_users, -1)
    answers[test.users] = test.items
    rest = data.items != answers[data.users]
    # Validation avoids the latest rows, so that it is the same set under every tie rule.
    keys = splits.is_latest(data)[rest], splits.random_keys(data, 1)[rest]
    return *splits.leave_first_out(known, *keys), known, test
