"""Choose the epoch on validation data."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from recbook.data import Dataset, Interactions
from recbook.evaluation.protocols import Measurements, Protocol


@dataclass(frozen=True, kw_only=True)
class StopsEarly(Protocol):
    """A protocol under which validation rows choose the epoch, in a test run too."""

    validates_too = True

    if TYPE_CHECKING:  # each protocol declares it, since records name fields in their own order
        patience: int = 0

    def still_improving(self, model: Any, found: Measurements) -> bool:
        if "epochs" not in found or not hasattr(model, "epochs"):
            return False
        return found["epochs"].value + self.patience > model.epochs


def fit_to_best_epoch(
    model: Any,
    train: Interactions,
    dataset: Dataset,
    score: Callable[[Any], float],
    patience: int,
    epochs: int | None = None,
) -> tuple[Any, int]:
    """The model as it was at its best `score`, and that epoch (0 if it has no epochs).

    Training ends after `patience` epochs without a better score. Given `epochs`, it simply
    ends there, which replays an earlier choice.
    """
    if epochs is not None:
        return model.fit(train, dataset.items, lambda epoch, _: epoch >= epochs), epochs
    best, best_epoch, best_score = model, 0, -float("inf")

    def on_epoch(epoch: int, current: Any) -> bool:
        nonlocal best, best_epoch, best_score
        if (value := score(current)) > best_score:
            shared = {id(data): data for data in (current.known, current.train, current.items)}
            best, best_epoch, best_score = copy.deepcopy(current, shared), epoch, value
        return epoch - best_epoch >= patience

    model.fit(train, dataset.items, on_epoch)
    return best, best_epoch
