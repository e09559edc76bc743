"""One layer of causal attention: its settings, and how it answers. See also `training.py`."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from recbook.data import Interactions
from recbook.models.base import TorchModel
from recbook.models.families import RowModel
from recbook.models.settings import require_positive
from recbook.ranking import blocks, cosines, unit_rows

LONGEST_WINDOW = 500  # a row costs time in proportion to the window


@dataclass(kw_only=True)
class Attention(TorchModel, RowModel):
    """Predicts the next item from the last `window`, in the manner of SASRec.

    Unlike SASRec it has one layer, learns a bias for each distance in the place of a vector for
    each position, and trains by a softmax over the answer and `negatives` random items.
    """

    width: int = 64
    heads: int = 2
    window: int = 50
    dropout: float = 0.1
    negatives: int = 256
    learning_rate: float = 6e-3
    epochs: int = 15

    tolerance = 0.02  # training amplifies round-off
    learnt = ("item_vectors", "item_biases", "distance_biases", "layer", "user_vectors")

    def _check_settings(self) -> None:
        counts = "width", "heads", "window", "negatives", "learning_rate", "epochs"
        require_positive(**{name: getattr(self, name) for name in counts})
        if self.width % self.heads:
            raise ValueError(f"heads must divide the width of {self.width}, not be {self.heads}.")
        if self.window > LONGEST_WINDOW:
            raise ValueError(f"window must be at most {LONGEST_WINDOW}, not {self.window}.")
        if not 0 <= self.dropout < 1:
            raise ValueError(f"dropout must be from 0 to under 1, not {self.dropout}.")

    def _fit(self) -> Iterator[None]:
        from recbook.models.order.training import epochs

        latest = self.train.latest(self.window)
        for weights in epochs(self):
            self.item_vectors, self.item_biases, self.distance_biases, *self.layer = weights
            parts = blocks(len(latest), self.window * self.width)
            self.user_vectors = np.concatenate([self.attend(latest[part])[0] for part in parts])
            yield

    def attend(self, latest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From rows of `Interactions.latest`: users' vectors, and each head's share of each age."""
        query, key, value, merge, expand, contract = self.layer
        used, places = np.unique(latest, return_inverse=True)
        inputs, by_head = _levelled(self.item_vectors[used]), (*latest.shape, self.heads, -1)
        keys, values = ((inputs @ weights)[places].reshape(by_head) for weights in (key, value))
        own = inputs[places[:, 0]]
        queries = (own @ query).reshape(len(own), self.heads, -1)
        logits = np.einsum("uhd,uahd->uha", queries, keys) / queries.shape[-1] ** 0.5
        logits = np.where(latest[:, None] < 0, -1e9, logits + self.distance_biases)
        shares = scipy.special.softmax(logits, axis=-1)
        mixed = own + np.einsum("uha,uahd->uhd", shares, values).reshape(own.shape) @ merge
        users = _levelled(mixed + np.maximum(_levelled(mixed) @ expand, 0) @ contract)
        return users * (latest[:, :1] >= 0), shares

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        if table is self.train:
            vectors = self.user_vectors[users]
        else:
            vectors = self.attend(table.latest(self.window)[users])[0]
        return vectors @ self.item_vectors.T + self.item_biases

    def similarities(self, items: np.ndarray) -> np.ndarray:
        return cosines(self.item_vectors, items)


def _levelled(vectors: np.ndarray) -> np.ndarray:
    """Each row scaled to a root mean square of 1."""
    return unit_rows(vectors) * vectors.shape[1] ** 0.5
