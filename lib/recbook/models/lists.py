"""From a fitted model's scores to the lists that people see."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from recbook.data import Interactions
from recbook.models.settings import require_positive
from recbook.ranking import best_cells, blocks

if TYPE_CHECKING:
    from recbook.models.base import Model

NUDGE = 1e-200  # times a count, this orders the zeros and stays below any true score


def for_listing(model: "Model", scores: np.ndarray, histories: sparse.csr_array) -> np.ndarray:
    """`scores`, with popularity deciding wherever the model has no evidence.

    An item that nobody liked gets -inf, unless it is new and the model can judge it by content.
    """
    known, likes = model.known, model.known.liked.item_counts
    scores = np.array(scores, dtype=float)
    if model.fills_by_popularity:
        blank = (scores == 0) | (~_linked(model, histories) & (scores > -np.inf))
        np.copyto(scores, NUDGE * likes, where=blank)
    new = (known.item_counts == 0) & model.scores_new_items
    scores[:, (likes == 0) & ~new] = -np.inf
    return scores


def _linked(model: "Model", histories: sparse.csr_array) -> np.ndarray:
    """Histories × items: whether any chain of shared users joins the two, or content does.

    Where none does, a score is only what is left of the random start.
    """
    n_items = model.train.n_items
    groups = np.zeros(n_items, int) if model.scores_new_items else model.train.item_groups
    reached = np.zeros((histories.shape[0], groups.max() + 1), dtype=bool)
    rows, items = histories.nonzero()
    reached[rows, groups[items]] = True
    return reached[:, groups]


def for_users(model: "Model", users: np.ndarray, n: int) -> pd.DataFrame:
    found = _best(model, model.list_scores, users, model.known.seen, n)
    return found.assign(user=model.known.user_ids[found["row"]])[["user", "item", "rank", "score"]]


def for_history(model: "Model", history: Interactions, read: Interactions, n: int) -> pd.DataFrame:
    """`read` is the part of `history` that the model is shown; none of `history` is listed."""
    nothing_to_go_on = model.fills_by_popularity and not len(read)
    scores = np.zeros((1, read.n_items)) if nothing_to_go_on else model.scores_for(read)
    listed = for_listing(model, scores, read.seen)
    return _best(model, lambda _: listed, np.arange(1), history.seen, n)


def for_items(model: "Model", items: np.ndarray, n: int) -> pd.DataFrame:
    itself = sparse.eye_array(model.known.n_items, format="csr")

    def linked_similarities(block: np.ndarray) -> np.ndarray:
        return np.where(_linked(model, itself[block]), model.similarities(block), -np.inf)

    found = _best(model, linked_similarities, items, itself, n)
    found = found.assign(neighbour=found["item"], item=model.known.item_ids[found["row"]])
    return found[["item", "neighbour", "rank", "score"]]


def _best(
    model: "Model", score: Callable, positions: np.ndarray, excluded: sparse.csr_array, n: int
) -> pd.DataFrame:
    """Equal scores go to the item that more users liked."""
    require_positive(n=n, ids=len(positions))
    by_likes, parts = np.argsort(-model.known.liked.item_counts, kind="stable"), []
    for block in blocks(len(positions), len(by_likes)):
        scores = score(positions[block]).astype(float, copy=False)
        scores[excluded[positions[block]].nonzero()] = -np.inf
        rows, columns = best_cells(scores.take(by_likes, axis=1), n)
        ranks, items = 1 + np.arange(len(rows)) - np.searchsorted(rows, rows), by_likes[columns]
        parts.append((positions[block][rows], items, ranks, scores[rows, items]))
    rows, items, ranks, scores = map(np.concatenate, zip(*parts))
    scores[np.abs(scores) < NUDGE**0.5] = 0
    ids = model.known.item_ids[items]
    return pd.DataFrame({"row": rows, "item": ids, "rank": ranks, "score": scores})


def titled(found: pd.DataFrame, items: pd.DataFrame | None) -> pd.DataFrame:
    top = found.set_index("rank")[["item", "score"]]
    if items is not None and "title" in items:
        top.insert(1, "title", top["item"].map(items["title"]))
    return top
