"""The model's settings, and how it answers. Training is in `training.py`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from recbook.data import Interactions
from recbook.models.base import TorchModel
from recbook.models.families import VectorModel, least_squares_user
from recbook.models.settings import require_choice, require_not_negative, require_positive

STARTS = ("autoencoder", "random", "zero", "k-means", "normalised-cut")


@dataclass(kw_only=True)
class MFMHNN(TorchModel, VectorModel):
    """Autoencoders give the starting factors, a CNN learns the items' factors from their text,
    and weighted matrix factorisation refines the factors, with the CNN's output as their prior."""

    factors: int = 32
    confidence: float = 30.0  # the weight of a check-in; an empty cell has 1
    user_penalty: float = 100.0
    item_penalty: float = 100.0
    optimiser: str = "gradient"  # or "als"
    learning_rate: float = 0.01
    epochs: int = 20  # of the factor loop, in each round

    start: str = "autoencoder"  # or "random", "zero", "k-means", "normalised-cut"
    start_size: float = 0.05  # every start is scaled to this root mean square
    layers: int = 1
    noise: float = 0.3
    pretraining_epochs: int = 25

    text: str = "cnn"  # or "bag", "none"
    widths: tuple[int, ...] = (1, 2, 3)
    word_vectors: str = "scratch"  # or "word2vec"
    max_words: int = 200
    text_epochs: int = 10
    scramble: str = "nothing"  # controls: the "words" of each text, or the texts among the "items"

    small_loss: float = 0.1  # a loop ends when its loss is this share of that of predicting zeros
    rounds: int = 1  # repeat both loops, as ConvMF does
    joint: float = 0.0  # above 0, the autoencoders train on, tied to the factors with this weight

    tolerance = 0.015  # the text network amplifies round-off a little
    scores_new_items = True
    learnt = (*VectorModel.learnt, "losses")

    def _check_settings(self) -> None:
        require_choice("optimiser", self.optimiser, "gradient", "als")
        require_choice("start", self.start, *STARTS)
        require_choice("text", self.text, "cnn", "bag", "none")
        require_choice("word_vectors", self.word_vectors, "scratch", "word2vec")
        require_choice("scramble", self.scramble, "nothing", "words", "items")
        if self.joint:
            require_choice("With joint, start", self.start, "autoencoder")
        counts = "factors", "epochs", "layers", "rounds", "text_epochs", "max_words"
        weights = "confidence", "user_penalty", "item_penalty", "start_size"
        require_positive(**{name: getattr(self, name) for name in counts + weights})
        require_positive(learning_rate=self.learning_rate, widths=min(self.widths, default=0))
        require_not_negative(joint=self.joint, pretraining_epochs=self.pretraining_epochs)
        if not 0 <= self.noise < 1:
            raise ValueError(f"noise must be from 0 to under 1, not {self.noise}.")

    def _fit(self) -> Iterator[None]:
        from recbook.models.mfm_hnn.training import Training

        self.training = Training(self)  # kept, so that its networks can be inspected
        for _ in self.training.epochs():
            self.user_vectors, self.item_vectors = self.training.learnt()
            self.losses = [self.training.losses["text"], self.training.losses["factors"]]
            yield

    def fold_in(self, history: Interactions) -> np.ndarray:
        weights = self.confidence, self.user_penalty
        return least_squares_user(self.item_vectors, history.items, *weights)

    def diagnostics(self) -> dict[str, float]:
        return {"text": self.losses[0], "factors": self.losses[1], "total": sum(self.losses)}
