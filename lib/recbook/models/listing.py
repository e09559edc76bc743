"""From scores to the lists that people see. `book/library.md` gives the rules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from recbook.data import Interactions
from recbook.ranking import Cells, Scores, best_cells, by_blocks, writable


@dataclass(eq=False)
class Lister:
    """All that a list needs to know besides the scores."""

    known: Interactions  # who has what
    train: Interactions  # the part that the model learnt from
    items: pd.DataFrame | None
    reads_content: bool  # the model can judge an item that nobody has
    fills_by_popularity: bool

    @cached_property
    def order(self) -> np.ndarray:
        """Equal scores go to the item that more users liked."""
        return np.argsort(-self.known.like_counts, kind="stable")

    @cached_property
    def listable(self) -> np.ndarray:
        return (self.known.like_counts > 0) | (self.reads_content & (self.known.item_counts == 0))

    @cached_property
    def titles(self) -> pd.api.extensions.ExtensionArray | None:
        if self.items is None or "title" not in self.items:
            return None
        return self.items["title"].reindex(self.known.item_ids).array

    def for_users(
        self,
        score: Callable[[np.ndarray], Scores],
        users: np.ndarray,
        known: Interactions,
        read: Interactions,
        n: int,
        allowed: np.ndarray | None = None,
    ) -> Cells:
        """The best `n` items that `users` lack in `known`. The model saw their rows in `read`."""
        allowed = self.listable if allowed is None else self.listable & allowed

        def best(block: np.ndarray) -> Cells:
            scores, had = score(block), known.cells_of(block)
            if isinstance(scores, np.ndarray):
                scores = writable(scores)
                if self.fills_by_popularity:
                    self._blank_unlinked(scores, read.cells_of(block), 0)
                return self._best_dense(scores, had, allowed, n)
            found = self._best_sparse(scores, had, allowed, n)
            # An empty cell is a score of 0 here, so popular items fill the lists that are short.
            short = np.bincount(found.rows, minlength=len(block)) < n
            if len(rows := np.flatnonzero(short)):
                whole = scores[rows].toarray()
                filled = self._best_dense(whole, known.cells_of(block[rows]), allowed, n)
                filled = filled._replace(rows=rows[filled.rows])
                found = Cells.join([found.only(~short[found.rows]), filled])
            return found.only(found.rows.argsort(kind="stable"))

        return self._by_blocks(best, users, n)

    def for_items(
        self,
        similarities: Callable[[np.ndarray], Scores],
        items: np.ndarray,
        n: int,
        allowed: np.ndarray | None = None,
    ) -> Cells:
        """The `n` nearest others of each of `items`."""
        allowed = np.ones(self.known.n_items, bool) if allowed is None else allowed

        def best(block: np.ndarray) -> Cells:
            scores, itself = similarities(block), (np.arange(len(block)), block)
            if not isinstance(scores, np.ndarray):
                return self._best_sparse(scores, itself, allowed, n)
            self._blank_unlinked(scores := writable(scores), itself, -np.inf)
            return self._best_dense(scores, itself, allowed, n)

        return self._by_blocks(best, items, n)

    def table(self, found: Cells) -> pd.DataFrame:
        """One list, by rank."""
        columns = {"item": self.known.item_ids.array.take(found.columns)}
        if self.titles is not None:
            columns["title"] = self.titles.take(found.columns)
        ranks = pd.RangeIndex(1, len(found.rows) + 1, name="rank")
        return pd.DataFrame(columns | {"score": found.scores.astype(float)}, ranks, copy=False)

    def long_table(self, found: Cells, owners: pd.Index, whose: str, what: str) -> pd.DataFrame:
        """Many lists, one under the other."""
        ids = {whose: owners[found.rows], what: self.known.item_ids[found.columns]}
        return pd.DataFrame(ids | {"rank": found.places + 1, "score": found.scores.astype(float)})

    def _by_blocks(self, best: Callable[[np.ndarray], Cells], owners: np.ndarray, n: int) -> Cells:
        if n < 1 or not len(owners):
            raise ValueError("A list needs n of 1 or more, and at least one id.")

        def work(block: slice) -> Cells:
            found = best(owners[block])
            return found._replace(rows=found.rows + block.start)

        return Cells.join(by_blocks(work, len(owners), self.known.n_items))

    def _best_dense(self, scores: np.ndarray, had: tuple, allowed: np.ndarray, n: int) -> Cells:
        if not allowed.all():
            np.minimum(scores, np.where(allowed, np.inf, -np.inf).astype(scores.dtype), out=scores)
        scores[had] = -np.inf
        return best_cells(scores, n, self.order)

    def _best_sparse(
        self, scores: sparse.csr_array, had: tuple, allowed: np.ndarray, n: int
    ) -> Cells:
        banned = np.zeros(scores.shape, bool)
        banned[had] = True
        starts = np.repeat(np.arange(len(banned)) * len(allowed), np.diff(scores.indptr))
        scores.data[banned.take(starts + scores.indices)] = -np.inf
        if not allowed.all():
            scores.data[~allowed.take(scores.indices)] = -np.inf
        return best_cells(scores, n, self.order)

    @cached_property
    def _islands(self) -> tuple[int, np.ndarray]:
        """The largest group of linked items, and the items outside it."""
        groups = self.train.item_groups
        mainland = int(np.bincount(groups).argmax())
        return mainland, np.flatnonzero(groups != mainland)

    def _blank_unlinked(self, scores: np.ndarray, histories: tuple, blank: float) -> None:
        """Where no chain of shared users joins a history to an item, nothing was learnt.

        A score there is only what is left of the random start.
        """
        rows, items = histories
        if self.reads_content:
            groups, mainland, islands = np.zeros(scores.shape[1], int), 0, np.arange(0)
        else:
            groups, (mainland, islands) = self.train.item_groups, self._islands
        reached = np.zeros((len(scores), groups.max() + 1), bool)
        reached[rows, groups[items]] = True
        for row in np.flatnonzero(~reached[:, mainland]):
            scores[row, (groups == mainland) & (scores[row] > -np.inf)] = blank
        if len(islands):
            part = scores[:, islands]
            part[~reached[:, groups[islands]] & (part > -np.inf)] = blank
            scores[:, islands] = part
