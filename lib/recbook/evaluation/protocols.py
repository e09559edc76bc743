"""A protocol is a test: how the data are split, and how a model that was fitted is scored."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from time import process_time
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from recbook.data import Dataset, Interactions
from recbook.evaluation import metrics
from recbook.evaluation.early_stopping import fit_to_best_epoch, most_epochs
from recbook.evaluation.intervals import Measurement
from recbook.evaluation.metrics import CUTOFF, Metric, Ranks
from recbook.models import Model

Measurements = dict[str, Measurement]
VALIDATED = "validated"  # the validation score of the epoch that was chosen


@dataclass(frozen=True, eq=False)
class Split:
    train: Interactions
    test: Interactions  # the rows to find
    items: pd.DataFrame | None = None  # the catalogue, as the model is given it
    known: Interactions | None = None  # what users have by the test, if that is more than `train`
    allowed: np.ndarray | None = None  # flags the only items that are ranked
    draw: Callable[[], np.ndarray] | None = None  # gives `candidates`
    validation: "Split | None" = None  # the rows that choose the epoch, if any do

    @property
    def had(self) -> Interactions:
        """The rows whose items are no candidates for their users."""
        return self.train if self.known is None else self.known

    @cached_property
    def candidates(self) -> np.ndarray | None:
        """In a sampled test, a row of items for each test row, with its own first."""
        return self.draw() if self.draw else None

    def choosing_the_epoch(self) -> Self:
        """The same rows as a validation run uses them: they choose the epoch too."""
        return replace(self, validation=self)


@dataclass(frozen=True, kw_only=True)
class Protocol(ABC):
    """A subclass defines `split`. It ranks the test rows' items, unless it defines `score` too."""

    validation: bool = False  # score rows taken from the training data; the test rows go unread
    metric: str = "ndcg"  # it chooses epochs and settings, and may have a cut-off: "recall@20"

    reported: ClassVar[tuple[str, ...]] = ("precision", "recall", "ndcg")
    # A test run trains just as a validation run does, and measures VALIDATED on its way.
    validates_too: ClassVar[bool] = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "metric", str(Metric.named(self.metric)))

    @abstractmethod
    def split(self, dataset: Dataset, seed: int = 0) -> Split:
        """The rows to train on and to find. A protocol with folds takes the seed for the fold."""

    def score(self, model: Model, split: Split) -> Measurements:
        found = self.measured(split.test, self.ranks(model, split))
        scorer, cutoff = self.scorer(model, split), Metric.named(self.metric).cutoff
        shown = metrics.catalogue_coverage(scorer, split.had, np.unique(split.test.users), cutoff)
        return found | {"items_shown": Measurement(shown)}

    def scorer(self, model: Model, split: Split) -> metrics.Scorer:
        return metrics.among(split.allowed, model.scores)

    def ranks(self, model: Model, split: Split) -> Ranks:
        if split.candidates is not None:
            return metrics.sampled_ranks(model.candidate_scores, split.test, split.candidates)
        return metrics.full_ranks(self.scorer(model, split), split.had, split.test, self.depth)

    @property
    def title(self) -> str:
        """The metric's name for people."""
        return metrics.title(self.metric)

    @property
    def depth(self) -> int:
        """How far down a list any of the metrics reads."""
        return max(CUTOFF, Metric.named(self.metric).cutoff)

    def measured(self, test: Interactions, ranks: Ranks, prefix: str = "") -> Measurements:
        """The usual metrics and the chosen one, at 10 and at the chosen cut-off."""
        chosen, found = Metric.named(self.metric), {}
        for cutoff in dict.fromkeys([CUTOFF, chosen.cutoff]):
            kinds = dict.fromkeys([*self.reported, chosen.kind])
            for kind, value in metrics.ranking_metrics(test, ranks, cutoff, kinds).items():
                found[f"{prefix}{Metric(kind, cutoff)}"] = value
        return found

    def waits(self, model: Model) -> int:
        """The epochs without progress after which training ends. Some models start on a plateau."""
        return max(3, (most_epochs(model) or 0) // 5)

    def watch(self, model: Model, split: Split, epoch: int, found: Measurements) -> None:  # noqa: B027
        """Called after each epoch, for a protocol that adds learning curves to `found`."""

    def fit(
        self, model: Model, split: Split, epochs: int | None = None
    ) -> tuple[Model, Measurements]:
        """The model at the epoch that validation chooses, or at `epochs`, and how that went."""
        found: Measurements = {}
        start, check = process_time(), split.validation

        def validate(epoch: int, current: Model) -> float:
            assert check is not None
            self.watch(current, split, epoch, found)
            return self._validated(current, check)

        if check is None:
            model.fit(split.train, split.items, lambda e, now: self.watch(now, split, e, found))
        elif epochs:
            model.fit(split.train, split.items, lambda epoch, _: epoch >= epochs)
        else:
            model, best = fit_to_best_epoch(
                model, split.train, split.items, validate, self.waits(model)
            )
            found |= {"epochs": Measurement(best)} if best else {}
        found["seconds"] = Measurement(process_time() - start)
        if check is not None:
            found[VALIDATED] = Measurement(self._validated(model, check))
        return model, found

    def _validated(self, model: Model, check: Split) -> float:
        kind, cutoff = Metric.named(self.metric)
        by_user = metrics.per_user_metrics(check.test, self.ranks(model, check), cutoff)
        return float(by_user[kind][check.test.user_counts > 0].mean())

    def measure(self, model: Model, dataset: Dataset, epochs: int | None = None) -> Measurements:
        """Split, fit and score. `epochs` replays an earlier run's choice of epoch."""
        split = self.split(dataset, model.seed)
        model, found = self.fit(model, split, epochs)
        if self.validation and VALIDATED in found:
            return found | {self.metric: found[VALIDATED]}
        scored = self.score(model, split)
        seconds = sum(part["seconds"].value for part in (found, scored) if "seconds" in part)
        return found | scored | {"seconds": Measurement(seconds)}

    def still_improving(self, model: Model, found: Measurements) -> bool:
        """Whether the model's epoch cap, and not the validation data, ended its training."""
        cap = most_epochs(model)
        return bool(cap and "epochs" in found and found["epochs"].value + self.waits(model) > cap)

    def changed(self) -> dict[str, object]:
        """The settings that are not the defaults."""
        values = {field: getattr(self, field.name) for field in fields(self)}
        return {field.name: value for field, value in values.items() if value != field.default}

    def __str__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.changed().items())
        return f"{type(self).__name__}({settings})"
