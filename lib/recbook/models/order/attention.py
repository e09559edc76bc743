"""One layer of causal attention: how it answers, which needs no torch."""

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

    Unlike SASRec it has one layer, learns a bias for each distance in the place of a vector for
    each position, and trains by a softmax over the answer and `negatives` random items.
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


def _levelled(vectors: np.ndarray) -> np.ndarray:
    """Each row scaled to a root mean square of 1."""
    return unit_rows(vectors) * vectors.shape[1] ** 0.5
