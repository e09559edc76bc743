"""A first-order Markov chain: the next item depends on the last one alone."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat
from scipy import sparse

from recbook.data import Interactions
from recbook.models.families import RowModel


@dataclass(kw_only=True)
class MarkovChain(RowModel):
    """Counts which item follows which, with `smoothing` made-up steps that follow popularity."""

    smoothing: PositiveFloat = 100.0

    learnt = ("steps", "last")

    def _fit(self) -> None:
        train = self.train
        rows = train.in_time_order(np.random.default_rng(self.seed))
        items, same_user = train.items[rows], np.diff(train.users[rows]) == 0
        pairs = items[:-1][same_user], items[1:][same_user]
        shape = train.n_items, train.n_items
        self.steps = sparse.csr_array((np.ones(same_user.sum()), pairs), shape)
        self.last = train.latest(1)[:, 0]

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        last = (self.last if table is self.train else table.latest(1)[:, 0])[users]
        counts = self.steps[last].toarray() * (last >= 0)[:, None]
        counts += self.smoothing * self.train.item_counts / len(self.train)
        return counts / counts.sum(axis=1, keepdims=True)
