"""The settings of the attention model."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from recbook.models.base import TorchModel
from recbook.models.settings import Dropout

LONGEST_WINDOW = 500  # a row costs time in proportion to the window


@dataclass(kw_only=True)
class AttentionSettings(TorchModel):
    width: PositiveInt = 64
    layers: PositiveInt = 1
    heads: PositiveInt = 2
    window: Annotated[int, Field(gt=0, le=LONGEST_WINDOW)] = 50
    dropout: Dropout = 0.1
    negatives: PositiveInt = 256
    learning_rate: PositiveFloat = 6e-3
    epochs: PositiveInt = 15

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % self.heads:
            raise ValueError(f"heads must divide the width of {self.width}, not be {self.heads}.")
