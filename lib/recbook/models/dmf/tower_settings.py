"""The settings of the two-tower models."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from recbook.models.base import TorchModel
from recbook.models.settings import Widths


@dataclass(kw_only=True)
class TowerSettings(TorchModel):
    widths: Widths = (128, 64)
    # The paper's equations have a ReLU after every layer but the first; the release, but the last.
    activations: Literal["paper", "release", "every", "none"] = "paper"
    # The paper draws N(0, 0.01²) and has no first bias; the release draws by Xavier's rule.
    start: Literal["paper", "release"] = "paper"
    learning_rate: PositiveFloat = 1e-3
    clip: PositiveFloat | None = None  # hold the gradient's norm to this times its running mean
    epochs: PositiveInt = 30

    @property
    def rectified(self) -> list[bool]:
        """For each layer, whether a ReLU follows it."""
        last = len(self.widths) - 1
        return [
            {"paper": n > 0, "release": n < last, "every": True, "none": False}[self.activations]
            for n in range(last + 1)
        ]


@dataclass(kw_only=True)
class PairSettings(TowerSettings):
    loss: Literal["nce", "ce", "squared"] = "nce"
    # The last three are controls: latent factors, fixed random vectors, and misplaced ratings.
    inputs: Literal["ratings", "binary", "ids", "random", "scrambled"] = "ratings"
    negatives: PositiveInt = 7
    # Draw the negatives once, or afresh each epoch; "uniform" draws their users afresh too.
    sampling: Literal["once", "epoch", "uniform"] = "once"
    remove_cell: bool = False  # hide the predicted rating from both towers while training
    keep_only_cell: bool = False  # but not from a row or a column that has no other
    batch_size: PositiveInt | None = None  # None: a hundredth of the samples

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.remove_cell and not self.reads_rows:
            raise ValueError(f"With remove_cell, inputs cannot be {self.inputs!r}.")

    @property
    def reads_rows(self) -> bool:
        return self.inputs in ("ratings", "binary")


@dataclass(kw_only=True)
class SoftmaxSettings(TowerSettings):
    widths: Widths = (256,)
    activations: Literal["paper", "release", "every", "none"] = "release"
    learning_rate: PositiveFloat = 5e-4
    epochs: PositiveInt = 100
    temperature: PositiveFloat = 0.07
    hidden_share: Annotated[float, Field(gt=0, lt=1)] = 0.5
    batch_users: PositiveInt = 256
