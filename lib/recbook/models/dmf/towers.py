"""How the two-tower models answer, which needs no torch."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from recbook.data import Interactions
from recbook.models.dmf.tower_settings import PairSettings, SoftmaxSettings, TowerSettings
from recbook.models.families import VectorModel
from recbook.ranking import unit_rows

if TYPE_CHECKING:
    from recbook.models.dmf.tower_training import Training


@dataclass(kw_only=True)
class TwoTowers(TowerSettings, VectorModel):
    """A user's row and an item's column each pass through a tower; the score is their cosine."""

    tolerance = 0.04  # training amplifies round-off
    learnt = (*VectorModel.learnt, "user_layers")
    shareable = (*VectorModel.shareable, "user_layers")

    def _run(self, training: "Training") -> Iterator[None]:
        for _ in training.epochs():
            self.user_vectors, self.item_vectors, self.user_layers = training.learnt()
            yield

    def _through_user_tower(self, items: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The tower's output for a row that holds `values` at `items`, and zeros elsewhere."""
        depth = len(self.widths)
        (first, *later), biases = self.user_layers[:depth], self.user_layers[depth:]
        if self.start == "paper":  # its first layer has no bias
            biases = [np.zeros(1, np.float32), *biases]
        layer = values
        for weights, bias, rectified in zip([first[items], *later], biases, self.rectified):
            layer = layer @ weights + bias
            layer = np.maximum(layer, 0) if rectified else layer
        return unit_rows(layer[None])[0]


@dataclass(kw_only=True)
class DMF(PairSettings, TwoTowers):
    """The paper's model. Each step encodes a user or an item once, then looks up the pairs.

    Large batches are therefore cheap.
    """

    @property
    def reads_ratings(self) -> bool:
        """Under ce every rated cell has the target 1, so a dislike would be learnt as a like."""
        return self.loss != "ce"

    def _fit(self) -> Iterator[None]:
        from recbook.models.dmf.tower_training import PairTraining

        training = PairTraining(self, self._on_positive_scale(self.train))
        self.first_losses = training.first_losses
        return self._run(training)

    def fold_in(self, history: Interactions) -> np.ndarray:
        if not self.reads_rows:
            return super().fold_in(history)
        ratings = self._on_positive_scale(history).ratings
        values = np.ones(len(history)) if self.inputs == "binary" else ratings
        return self._through_user_tower(history.items, values)

    def _on_positive_scale(self, rows: Interactions) -> Interactions:
        """DMF reads 0 as "not rated", so a scale that reaches 0 is moved up to start at 1."""
        lowest = self.train.rating_range[0]
        return rows if lowest > 0 else replace(rows, ratings=rows.ratings - lowest + 1)


@dataclass(kw_only=True)
class SoftmaxTowers(SoftmaxSettings, TwoTowers):
    """Our variant: hide part of each user's row, and pick the hidden items out of the catalogue."""

    def _fit(self) -> Iterator[None]:
        from recbook.models.dmf.tower_training import SoftmaxTraining

        return self._run(SoftmaxTraining(self, self.train))

    def fold_in(self, history: Interactions) -> np.ndarray:
        return self._through_user_tower(history.items, np.full(len(history), len(history) ** -0.5))
