"""The protocol of the neural recommender papers: each user's latest item against sampled ones."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from recbook.data import Dataset, Interactions
from recbook.evaluation import metrics, splits
from recbook.evaluation.early_stopping import StopsEarly, fit_to_best_epoch
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.protocols import CUTOFF, VALIDATION_NDCG, Measurements

Contest = tuple[Interactions, np.ndarray]  # held-out rows, and a row of candidates for each


@dataclass(frozen=True, kw_only=True)
class LeaveOneOut(StopsEarly):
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

    def split(self, dataset: Dataset) -> tuple[Interactions, Interactions, Interactions]:
        """Training, validation and test rows."""
        return _split(dataset, self.ties)

    def measure(self, model: Any, dataset: Dataset, epochs: int | None = None) -> Measurements:
        train, validation, test = self.split(dataset)
        draw = metrics.sample_candidates
        validation_contest = validation, draw(train, validation, self.negatives, [model.seed, 1])
        known = dataset.interactions[~_rows_of(test, dataset.interactions)]
        if dataset.candidates is None:
            test_contest = test, draw(known, test, self.negatives, [model.seed, 2])
        else:
            test_contest = test, dataset.candidates[test.users]
        history: list[tuple[Measurements, ...]] = []

        def validate(current: Any) -> float:
            if self.curves or self.peek:
                contests = [test_contest]
                if self.peek:
                    seed = [model.seed, 3, len(history)]
                    contests.append((test, draw(known, test, self.negatives, seed)))
                history.append(tuple(_sampled(current, contest) for contest in contests))
            ranks = metrics.sampled_ranks(current.candidate_scores, *validation_contest)
            return metrics.per_user_metrics(validation, ranks, CUTOFF)["ndcg"].sum()

        model, epochs = fit_to_best_epoch(model, train, dataset, validate, self.patience, epochs)
        found = {"epochs": Measurement(epochs)} if epochs else {}
        validated = _sampled(model, validation_contest)
        if self.validation:
            return found | validated
        found[VALIDATION_NDCG] = validated["ndcg"]
        full = metrics.hr_and_ndcg(test, metrics.full_ranks(model.scores, known, test), CUTOFF)
        found |= _sampled(model, test_contest) | {f"full_{name}": m for name, m in full.items()}
        if self.cold:
            unrated = train.item_counts[test.items] == 0
            for name, rows in ("cold_hr", unrated), ("warm_hr", ~unrated):
                found[name] = _sampled(model, (test[rows], test_contest[1][rows]))["hr"]
        return found | self._from_history(history)

    def _from_history(self, history: list[tuple[Measurements, ...]]) -> Measurements:
        found: Measurements = {}
        if self.curves:
            for epoch, (fixed, *_) in enumerate(history, start=1):
                found |= {f"{name}/{epoch}": Measurement(m.value) for name, m in fixed.items()}
        if self.peek:
            for name, evaluations in zip(("peeked_hr", "peeked_redrawn_hr"), zip(*history)):
                found[name] = max((e["hr"] for e in evaluations), key=lambda m: m.value)
        return found


@lru_cache(maxsize=2)
def _split(dataset: Dataset, ties: str) -> tuple[Interactions, Interactions, Interactions]:
    data, test = dataset.interactions, splits.leave_answer_out(dataset, ties)[1]
    rest = ~_rows_of(test, data)
    # Validation avoids the latest rows, so that it is the same set under every tie rule.
    keys = splits.is_latest(data)[rest], splits.random_keys(data, 1)[rest]
    return *splits.leave_first_out(data[rest], *keys), test


def _rows_of(one_per_user: Interactions, data: Interactions) -> np.ndarray:
    held_item = np.full(data.n_users, -1)
    held_item[one_per_user.users] = one_per_user.items
    return data.items == held_item[data.users]


def _sampled(model: Any, contest: Contest) -> Measurements:
    ranks = metrics.sampled_ranks(model.candidate_scores, *contest)
    return metrics.hr_and_ndcg(contest[0], ranks, CUTOFF)
