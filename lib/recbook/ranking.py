"""What models and evaluation share: blocks of scores, directions, and picking the best few."""

from collections.abc import Iterator

import numpy as np

BLOCK_CELLS = 2**22  # scores held in memory at one time


def blocks(n_rows: int, n_items: int) -> Iterator[slice]:
    size = max(1, BLOCK_CELLS // n_items)
    return (slice(start, start + size) for start in range(0, n_rows, size))


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Each row scaled to length 1; a zero row stays zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def cosines(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The cosine of each of `rows` with every vector. A zero vector is like nothing: -inf."""
    directions = unit_rows(vectors)
    known = np.count_nonzero(directions, axis=1) > 0
    return np.where(known[rows, None] & known, directions[rows] @ directions.T, -np.inf)


def best_cells(scores: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The row and column of each row's `n` highest scores above -inf, best first.

    Equal scores go to the earlier column.
    """
    if np.isnan(scores).any():
        raise ValueError("The model gave NaN scores, which cannot be ranked.")
    n, columns = min(n, scores.shape[1]), []
    for row in scores:
        enough = np.flatnonzero((row >= np.partition(row, -n)[-n]) & (row > -np.inf))
        columns.append(enough[np.argsort(-row[enough], kind="stable")[:n]])
    return np.repeat(np.arange(len(scores)), list(map(len, columns))), np.concatenate(columns)
