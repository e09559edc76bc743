"""The settings of the two-tower models, and how they answer. Training is in `training.py`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from recbook.data import Interactions
from recbook.models.base import TorchModel
from recbook.models.families import VectorModel
from recbook.models.settings import require_choice, require_positive
from recbook.ranking import unit_rows

if TYPE_CHECKING:
    from recbook.models.dmf.training import Training


@dataclass(kw_only=True)
class TwoTowers(TorchModel, VectorModel):
    """A user's row and an item's column each pass through a tower; the score is their cosine."""

    widths: tuple[int, ...] = (128, 64)
    activations: str = "paper"  # ReLU after every layer but the first; "release": but the last
    learning_rate: float = 1e-3
    epochs: int = 30

    tolerance = 0.04  # training amplifies round-off
    learnt = (*VectorModel.learnt, "user_layers")

    def _check_settings(self) -> None:
        require_choice("activations", self.activations, "paper", "release")
        require_positive(epochs=self.epochs, widths=min(self.widths, default=0))
        require_positive(learning_rate=self.learning_rate)

    def _run(self, training: "Training") -> Iterator[None]:
        for _ in training.epochs():
            self.user_vectors, self.item_vectors, self.user_layers = training.learnt()
            yield

    def _through_user_tower(self, items: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The tower's output for a row that holds `values` at `items`, and zeros elsewhere."""
        depth = len(self.widths)
        layer = values @ self.user_layers[0][items]
        for weights, bias in zip(self.user_layers[1:depth], self.user_layers[depth:]):
            if self.activations == "paper":
                layer = np.maximum(layer @ weights + bias, 0)
            else:
                layer = np.maximum(layer, 0) @ weights + bias
        return unit_rows(layer[None])[0]


@dataclass(kw_only=True)
class DMF(TwoTowers):
    """The paper's model. Each step encodes a user or an item once, then looks up the pairs.

    Large batches are therefore cheap.
    """

    loss: str = "nce"  # or "ce", "squared"
    inputs: str = "ratings"  # or "binary", "ids" (the latent factor model), "scrambled"
    negatives: int = 7
    sampling: str = "once"  # or afresh each "epoch"; "uniform" draws the users afresh too
    remove_cell: bool = False  # hide the predicted rating from both towers while training
    batch_size: int | None = None  # None: a hundredth of the samples, which keeps an epoch linear

    def _check_settings(self) -> None:
        super()._check_settings()
        require_choice("loss", self.loss, "nce", "ce", "squared")
        require_choice("inputs", self.inputs, "ratings", "binary", "ids", "scrambled")
        require_choice("sampling", self.sampling, "once", "epoch", "uniform")
        if self.remove_cell:
            require_choice("With remove_cell, inputs", self.inputs, "ratings", "binary")
        require_positive(negatives=self.negatives)
        if self.batch_size is not None:
            require_positive(batch_size=self.batch_size)

    @property
    def reads_ratings(self) -> bool:
        """Under ce every rated cell has the target 1, so a dislike would be learnt as a like."""
        return self.loss != "ce"

    def _fit(self) -> Iterator[None]:
        from recbook.models.dmf.training import PairTraining

        training = PairTraining(self, self._on_positive_scale(self.train))
        self.first_losses = training.first_losses
        return self._run(training)

    def fold_in(self, history: Interactions) -> np.ndarray:
        if self.inputs in ("ids", "scrambled"):  # these towers cannot read a new user's row
            return super().fold_in(history)
        ratings = self._on_positive_scale(history).ratings
        values = np.ones(len(history)) if self.inputs == "binary" else ratings
        return self._through_user_tower(history.items, values)

    def _on_positive_scale(self, rows: Interactions) -> Interactions:
        """DMF reads 0 as "not rated", so a scale that reaches 0 is moved up to start at 1."""
        lowest = self.train.ratings.min()
        return rows if lowest > 0 else replace(rows, ratings=rows.ratings - lowest + 1)


@dataclass(kw_only=True)
class SoftmaxTowers(TwoTowers):
    """Our variant: hide part of each user's row, and pick the hidden items out of the catalogue."""

    widths: tuple[int, ...] = (256,)
    activations: str = "release"
    learning_rate: float = 5e-4
    epochs: int = 100
    temperature: float = 0.07
    hidden_share: float = 0.5
    batch_users: int = 256

    def _check_settings(self) -> None:
        super()._check_settings()
        require_positive(temperature=self.temperature, batch_users=self.batch_users)
        if not 0 < self.hidden_share < 1:
            raise ValueError(f"hidden_share must lie between 0 and 1, not {self.hidden_share}.")

    def _fit(self) -> Iterator[None]:
        from recbook.models.dmf.training import SoftmaxTraining

        return self._run(SoftmaxTraining(self, self.train))

    def fold_in(self, history: Interactions) -> np.ndarray:
        return self._through_user_tower(history.items, np.full(len(history), len(history) ** -0.5))
