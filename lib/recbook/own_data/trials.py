"""One training of one model: on validation data to choose it, or on the test to measure it."""

import copy
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np
import pandas as pd

from recbook.evaluation import metrics
from recbook.evaluation.intervals import Measurement
from recbook.models import Model
from recbook.own_data.measuring import list_scorer, mean_score, measure
from recbook.own_data.split import Split

# Each look at the validation score comes this much later than the last, so that few are needed.
LOOK_GROWTH, PATIENCE = 1.3, 3
WARM_UP = 0.2  # this share of the epochs always runs: BPR, for one, starts on a plateau
WORTH_EPOCHS = 0.003  # a smaller relative gain is no reason to train longer
SAMPLE_USERS, SAMPLE_ITEMS = 3, 5


@dataclass(frozen=True)
class Validated:
    score: float
    epochs: int | None = None  # the best number, if it was chosen by stopping early
    held_back: bool = False  # the last epoch allowed was the best


@dataclass(frozen=True)
class Tested:
    new: dict[str, Measurement]
    whole: dict[str, Measurement] = field(default_factory=dict)  # with the repeated items too
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)


def stops_early(model: Model) -> bool:
    """With several rounds, `epochs` counts within each, so it cannot name the point to stop at."""
    settings = model.settings()
    return "epochs" in settings and settings.get("rounds", 1) == 1


def validate(
    model: Model, split: Split, items: pd.DataFrame | None, metric: str, cutoff: int
) -> Validated:
    model, most, looks = copy.deepcopy(model), model.settings().get("epochs", 0), {0: -np.inf}

    def look(epoch: int, current: Model) -> bool:
        if epoch >= LOOK_GROWTH * max(looks) or epoch == most:
            looks[epoch] = mean_score(current, split, metric, cutoff)
        since_best = sum(later > _best_epoch(looks) for later in looks)
        return since_best >= PATIENCE and epoch >= WARM_UP * most

    model.fit(split.train, items, look if stops_early(model) else None)
    if best := _best_epoch(looks):
        return Validated(looks[best], best, held_back=best == most)
    return Validated(mean_score(model, split, metric, cutoff))


def _best_epoch(looks: dict[int, float]) -> int:
    enough = (1 - WORTH_EPOCHS) * max(looks.values())
    return next(epoch for epoch, score in looks.items() if score >= enough)


def test(model: Model, split: Split, items: pd.DataFrame | None, cutoff: int) -> Tested:
    start = perf_counter()
    model = copy.deepcopy(model).fit(split.train, items)
    seconds, scorer = perf_counter() - start, list_scorer(model, split.train)
    shown = metrics.catalogue_coverage(scorer, split.train, split.users, cutoff)
    facts = {"items_shown": Measurement(shown), "seconds": Measurement(seconds)}
    return Tested(
        measure(scorer, split.new, cutoff) | facts,
        measure(scorer, split.hidden, cutoff) if split.repeats else {},
        model.recommendations(sample_users(split), SAMPLE_ITEMS),
    )


def sample_users(split: Split) -> pd.Index:
    places = np.linspace(0, len(split.users) - 1, SAMPLE_USERS).astype(int)
    return split.train.user_ids[split.users[places]]
