"""RecBole's DMF behind our interface.

Only its network and loss are timed: it gets our samples and none of its own data loading, which
is in its favour. It scores by dot product, so it is a peer for speed, not for results.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from recbole.model.general_recommender.dmf import DMF
from scipy import sparse

from recbook.models import Model
from recbook.models.neural import with_negatives


class AsRecBoleDataset:
    def __init__(self, matrix: sparse.csr_array) -> None:
        self.matrix = matrix

    def num(self, field: str) -> int:
        return self.matrix.shape[field == "item_id"]

    def inter_matrix(self, **_: str) -> sparse.csr_matrix:
        return sparse.csr_matrix(self.matrix)

    def history_item_matrix(self, **_: str) -> tuple:
        return _padded(self.matrix)

    def history_user_matrix(self, **_: str) -> tuple:
        return _padded(self.matrix.T.tocsr())


def _padded(matrix: sparse.csr_array) -> tuple:
    """Each row's columns and values, padded with zeros to the longest row."""
    lengths = np.diff(matrix.indptr)
    filled = np.arange(lengths.max()) < lengths[:, None]
    ids, values = np.zeros(filled.shape, np.int64), np.zeros(filled.shape, np.float32)
    ids[filled], values[filled] = matrix.indices, matrix.data
    return torch.as_tensor(ids), torch.as_tensor(values), lengths


@dataclass(kw_only=True)
class RecBoleDMF(Model):
    batch_size: int = 8192
    learning_rate: float = 1e-3
    inputs: str = "rating"  # or its default, "01"
    negatives: int = 7
    epochs: int = 1
    steps: int | None = None  # cut each epoch short

    def _fit(self) -> Iterator[None]:
        config: dict = defaultdict(str, device="cpu", inter_matrix_type=self.inputs)
        config.update(USER_ID_FIELD="user_id", ITEM_ID_FIELD="item_id")
        config.update(LABEL_FIELD="label", RATING_FIELD="rating")
        for side in ("user", "item"):
            config.update({f"{side}_embedding_size": 128, f"{side}_hidden_size_list": [64]})
        matrix = self.train.seen if self.inputs == "01" else self.train.matrix()
        torch.manual_seed(self.seed)
        self.network = DMF(config, AsRecBoleDataset(matrix))
        optimiser = torch.optim.Adam(self.network.parameters(), self.learning_rate, fused=True)
        rng = np.random.default_rng(self.seed)
        samples = [
            torch.as_tensor(part) for part in with_negatives(self.train, self.negatives, rng)
        ]
        for _ in range(self.epochs):
            for batch in torch.randperm(len(samples[0])).split(self.batch_size)[: self.steps]:
                users, items, ratings = (part[batch] for part in samples)
                rows = {"user_id": users, "item_id": items, "rating": ratings}
                optimiser.zero_grad()
                self.network.calculate_loss(rows | {"label": ratings.sign()}).backward()
                optimiser.step()
            yield

    @torch.no_grad()
    def scores(self, users: np.ndarray) -> np.ndarray:
        scores = self.network.full_sort_predict({"user_id": torch.as_tensor(users)})
        return scores.view(len(users), -1).numpy()
