"""Rankers that keep a few weights for each item. They use only who has what, not the ratings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import NonNegativeFloat, PositiveInt
from scipy import sparse

from recbook.data import Interactions
from recbook.models.families import RowModel
from recbook.ranking import Cells, by_blocks, reaching, sparse_floors

MOST_TIES = 2000


@dataclass(kw_only=True)
class Popularity(RowModel):
    """Everyone gets the items with the most interactions."""

    fills_by_popularity = False
    learnt = shareable = ("counts",)

    def _fit(self) -> None:
        self.counts = self.train.item_counts.astype(float)

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        return np.tile(self.counts.astype(np.float32), (len(users), 1))


@dataclass(kw_only=True)
class NeighbourModel(RowModel):
    """Each item keeps weights for its `neighbours` nearest, in its row of `nearest`."""

    neighbours: PositiveInt = 100

    # The last bit of a weight can decide which of two items is the last neighbour.
    tolerance = 0.002
    learnt = shareable = ("nearest",)

    def _keep_nearest(self, weights: Callable[[slice], sparse.csr_array]) -> None:
        """`weights` gives a block of items' rows, with all the items that share a user."""

        def strongest(block: slice) -> Cells:
            found = weights(block)
            lengths, own = np.diff(found.indptr), np.arange(size, dtype=np.int32)[block]
            found.data[found.indices == np.repeat(own, lengths)] = -np.inf
            floor = sparse_floors(found, self.neighbours)
            # Ties with the last neighbour stay or go together, so that ids decide nothing.
            # Thousands of them come from one user who has everything, and say nothing.
            for row in np.flatnonzero(lengths > MOST_TIES):
                values = found.data[found.indptr[row] : found.indptr[row + 1]]
                if np.count_nonzero(values == floor[row]) > MOST_TIES:
                    floor[row] = np.nextafter(floor[row], np.inf)
            cells = reaching(found, floor)
            return cells._replace(rows=cells.rows + block.start)

        size = self.train.n_items
        cells = Cells.join(by_blocks(strongest, size, size))
        places = cells.rows.astype(np.int32), cells.columns
        self.nearest = sparse.csr_array((cells.scores.astype(np.float32), places), (size, size))
        vars(self).pop("transposed", None)

    @cached_property
    def transposed(self) -> sparse.csr_array:
        return self.nearest.T.tocsr()

    @property
    def weights(self) -> sparse.csr_array:
        """What having the item of each row adds to the score of the item of each column."""
        return self.nearest

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        return (table.seen[users] @ self.weights).toarray()

    def _scores_to_list(self, users: np.ndarray) -> sparse.csr_array:
        return self.train.seen[users] @ self.weights

    def similarities(self, items: np.ndarray) -> sparse.csr_array:
        return self.nearest[items]


@dataclass(kw_only=True)
class ItemKNN(NeighbourModel):
    """An item scores its summed cosine to those of its nearest `neighbours` that the user has.

    `shrinkage` is added to the cosine's denominator, which discounts pairs of rare items.
    """

    shrinkage: NonNegativeFloat = 10.0

    def _fit(self) -> None:
        seen, lengths = self.train.seen, np.sqrt(self.train.item_counts)
        by_item = seen.T.tocsr()

        def cosines(block: slice) -> sparse.csr_array:
            shared = by_item[block] @ seen
            divisors = np.repeat(lengths[block], np.diff(shared.indptr))
            divisors *= lengths.take(shared.indices)
            divisors += self.shrinkage
            shared.data = np.divide(shared.data, divisors, out=divisors)
            return shared

        self._keep_nearest(cosines)

    @property
    def weights(self) -> sparse.csr_array:
        return self.transposed

    def contributions(self, items: np.ndarray) -> sparse.csr_array:
        return self.nearest[items]


@dataclass(kw_only=True)
class RP3Beta(NeighbourModel):
    """A random walk from an item to one of its users, and on to another item (Paudel et al., 2016).

    Each step's chance is raised to the power `alpha`. Where the walk ends, it is divided by that
    item's popularity to the power `beta`.
    """

    alpha: NonNegativeFloat = 1.0
    beta: NonNegativeFloat = 0.5

    def _fit(self) -> None:
        train = self.train
        of_item, of_user = train.item_counts[train.items], train.user_counts[train.users]
        to_users = train.matrix(1 / of_item**self.alpha).T.tocsr()
        to_items = train.matrix(1 / of_user**self.alpha / of_item**self.beta)
        self._keep_nearest(lambda block: to_users[block] @ to_items)

    def contributions(self, items: np.ndarray) -> sparse.csr_array:
        return self.transposed[items]
