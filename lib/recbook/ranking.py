"""The one ranker: each row's best few, for lists, for neighbours and for evaluation."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
from scipy import sparse
from threadpoolctl import ThreadpoolController

BLOCK_CELLS = 2**22  # scores that one thread holds at a time
GROUP = 32  # columns that are passed over together if even their best score is too low
Scores: TypeAlias = np.ndarray | sparse.csr_array  # if sparse, an empty cell is no candidate
Result = TypeVar("Result")


class Cells(NamedTuple):
    """Cells of a matrix of scores."""

    rows: np.ndarray
    columns: np.ndarray
    scores: np.ndarray

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts)))

    def only(self, kept: np.ndarray) -> Self:
        return type(self)(self.rows[kept], self.columns[kept], self.scores[kept])

    @property
    def places(self) -> np.ndarray:
        """Each cell's place in its row, from 0, if the cells are in the order of their rows."""
        counts = np.bincount(self.rows)
        return np.arange(len(self.rows)) - (counts.cumsum() - counts)[self.rows]


def blocks(n_rows: int, n_items: int) -> Iterator[slice]:
    size = max(1, BLOCK_CELLS // max(n_items, 1))
    return (slice(start, start + size) for start in range(0, n_rows, size))


def by_blocks(work: Callable[[slice], Result], n_rows: int, n_items: int) -> list[Result]:
    """`work` on each block of rows, in as many threads as matrix products are allowed."""
    parts = list(blocks(n_rows, n_items))
    if len(parts) <= 1:
        return [work(slice(0, n_rows))]
    products = ThreadpoolController().select(user_api="blas")
    threads = max((library["num_threads"] for library in products.info()), default=1)
    with products.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, parts))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1; a zero row stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def writable(scores: np.ndarray) -> np.ndarray:
    """A model's scores as floats that may be overwritten. They are copied only if they must be."""
    return np.require(scores, np.result_type(scores, np.float32), ["C", "W", "O"])


def best_cells(scores: Scores, n: int, order: np.ndarray | None = None) -> Cells:
    """Each row's `n` highest scores above -inf, row by row and best first.

    Equal scores go to the column that is earlier in `order`, which by default is their own.
    """
    order = np.arange(scores.shape[1]) if order is None else order
    if isinstance(scores, np.ndarray):
        cells = _contenders(scores, n, order)
    else:
        cells = reaching(scores, sparse_floors(scores, n))
    place_in_order = np.empty_like(order)
    place_in_order[order] = np.arange(len(order))
    cells = cells.only(np.lexsort((place_in_order[cells.columns], -cells.scores, cells.rows)))
    return cells.only(cells.places < n)


def floors(scores: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row, a score that its `n` best all reach; and the best score of each group.

    With g groups, the first holds the columns 0, g, 2g, ..., which makes the maxima one quick pass.
    """
    width = scores.shape[1]
    groups = max(width // GROUP, min(width, 8 * n))
    whole = width - width % groups
    maxima = scores[:, :whole].reshape(len(scores), whole // groups, groups).max(axis=1)
    np.maximum(maxima[:, : width - whole], scores[:, whole:], out=maxima[:, : width - whole])
    refuse_nan(maxima)
    nth = np.partition(maxima, -min(n, groups), axis=1)[:, -min(n, groups)]
    return np.maximum(nth, np.finfo(scores.dtype).min), maxima


def _contenders(scores: np.ndarray, n: int, order: np.ndarray) -> Cells:
    """Not many more cells than each row's `n` best, and those among them."""
    floor, maxima = floors(scores, n)
    promising, width = maxima >= floor[:, None], scores.shape[1]
    crowded = np.flatnonzero(promising.sum(axis=1) > 2 * n)
    promising[crowded] = False
    rows, groups = promising.nonzero()
    columns = groups[:, None] + np.arange(0, width, maxima.shape[1])
    found = scores.take(columns + width * rows[:, None], mode="clip")
    group, member = ((found >= floor[rows, None]) & (columns < width)).nonzero()
    parts = [Cells(rows[group], columns[group, member], found[group, member])]
    for row in crowded:  # many cells tie with the floor, and only the first few can count
        level = order[scores[row, order] == floor[row]][:n]
        kept = np.concatenate([np.flatnonzero(scores[row] > floor[row]), level])
        parts.append(Cells(np.full(len(kept), row), kept, scores[row, kept]))
    return Cells.join(parts)


def sparse_floors(scores: sparse.csr_array, n: int) -> np.ndarray:
    """Each row's `n`-th highest score, or the lowest finite one if it has no more."""
    refuse_nan(scores.data)
    found = np.full(scores.shape[0], np.finfo(scores.dtype).min)
    starts, values = scores.indptr.tolist(), scores.data.copy()
    for row in np.flatnonzero(np.diff(scores.indptr) > n).tolist():
        own = values[starts[row] : starts[row + 1]]
        own.partition(-n)
        found[row] = max(own[-n], found[row])
    return found


def reaching(scores: sparse.csr_array, floor: np.ndarray) -> Cells:
    """The filled cells that are no lower than their row's floor."""
    kept = np.flatnonzero(scores.data >= np.repeat(floor, np.diff(scores.indptr)))
    rows = np.repeat(np.arange(len(floor)), np.diff(kept.searchsorted(scores.indptr)))
    return Cells(rows, scores.indices[kept], scores.data[kept])


def refuse_nan(scores: np.ndarray) -> None:
    if np.isnan(scores).any():
        raise ValueError("The model gave NaN scores, which cannot be ranked.")
