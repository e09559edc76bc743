"""Causal attention: how it answers, which needs no torch."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from recbook.data import Interactions
from recbook.models.families import ItemVectorModel, RowModel
from recbook.models.order.attention_settings import AttentionSettings
from recbook.ranking import blocks, unit_rows


@dataclass(kw_only=True)
class Attention(AttentionSettings, RowModel, ItemVectorModel):
    """Predicts the next item from the last `window`, in the manner of SASRec.

    Unlike SASRec it learns a bias for each distance in the place of a vector for each position,
    and trains by a softmax over the answer and `negatives` random items.
    """

    tolerance = 0.02  # training amplifies round-off
    shareable = ("item_vectors", "item_biases", "distance_biases", "layer")
    learnt = (*shareable, "user_vectors")

    def _fit(self) -> Iterator[None]:
        from recbook.models.order.network import epochs

        latest = self.train.latest(self.window)
        for weights in epochs(self):
            self.item_vectors, self.item_biases, self.distance_biases, *self.layer = weights
            parts = blocks(len(latest), self.window * self.width)
            self.user_vectors = np.concatenate([self.attend(latest[part])[0] for part in parts])
            yield

    def attend(self, latest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From rows of `Interactions.latest`: users' vectors, and each head's share of each age."""
        vectors = self._derived("levelled", lambda: _levelled(self.item_vectors))[latest]
        for first in range(0, len(self.layer), 6):
            # Of the last layer, only the latest place is needed.
            asking = 1 if first + 6 == len(self.layer) else latest.shape[1]
            vectors, shares = self._block(vectors, latest, asking, *self.layer[first : first + 6])
        return vectors[:, 0] * (latest[:, :1] >= 0), shares[:, :, 0]

    def _block(
        self, inputs: np.ndarray, latest: np.ndarray, asking: int, *matrices: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """One layer's output at the `asking` latest places, and their shares."""
        query, key, value, merge, expand, contract = matrices
        own, by_head = inputs[:, :asking], (len(inputs), -1, self.heads, self.width // self.heads)
        queries, keys, values = (
            (side @ weights).reshape(by_head).swapaxes(1, 2)
            for side, weights in ((own, query), (inputs, key), (inputs, value))
        )
        distances = np.arange(latest.shape[1]) - np.arange(asking)[:, None]
        logits = queries @ keys.swapaxes(2, 3) / queries.shape[-1] ** 0.5
        logits += self.distance_biases[:, np.maximum(distances, 0)]
        logits = np.where((distances < 0) | (latest[:, None, None] < 0), -1e9, logits)
        shares = scipy.special.softmax(logits, axis=-1)
        mixed = own + (shares @ values).swapaxes(1, 2).reshape(own.shape) @ merge
        return _levelled(mixed + np.maximum(_levelled(mixed) @ expand, 0) @ contract), shares

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        if table is self.train:
            vectors = self.user_vectors[users]
        else:
            vectors = self.attend(table.latest(self.window)[users])[0]
        return vectors @ self.item_vectors.T + self.item_biases


def _levelled(vectors: np.ndarray) -> np.ndarray:
    """Each row scaled to a root mean square of 1."""
    width = vectors.shape[-1]
    return unit_rows(vectors.reshape(-1, width)).reshape(vectors.shape) * width**0.5
