"""The settings of MFM-HNN."""

from dataclasses import dataclass
from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from recbook.models.base import TorchModel
from recbook.models.settings import Dropout, Widths


@dataclass(kw_only=True)
class HybridSettings(TorchModel):
    factors: PositiveInt = 32
    confidence: PositiveFloat = 30.0  # the weight of a check-in; an empty cell has 1
    user_penalty: PositiveFloat = 100.0
    item_penalty: PositiveFloat = 100.0
    optimiser: Literal["gradient", "als"] = "gradient"
    learning_rate: PositiveFloat = 0.01
    epochs: PositiveInt = 20  # of the factor loop, in each round

    start: Literal["autoencoder", "random", "zero", "k-means", "normalised-cut"] = "autoencoder"
    start_size: PositiveFloat = 0.05  # every start is scaled to this root mean square
    layers: PositiveInt = 1
    noise: Dropout = 0.3
    pretraining_epochs: NonNegativeInt = 25

    text: Literal["cnn", "bag", "none"] = "cnn"
    widths: Widths = (1, 2, 3)
    word_vectors: Literal["scratch", "word2vec"] = "scratch"
    max_words: PositiveInt = 200
    text_epochs: PositiveInt = 10
    # Controls: shuffle the words of each text, or the texts among the items.
    scramble: Literal["nothing", "words", "items"] = "nothing"

    small_loss: float = 0.1  # a loop ends at this share of the loss of predicting zeros
    rounds: PositiveInt = 1  # repeat both loops, as ConvMF does
    joint: NonNegativeFloat = 0.0  # the autoencoders train on, tied to the factors with this weight
    corrupt_pairs: bool = False  # each epoch of the factor loop erases the `noise` share of them

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.joint and self.start != "autoencoder":
            raise ValueError(f"With joint, start must be 'autoencoder', not {self.start!r}.")
