"""A fitted model's lists as the commands give them: with notices, reasons and titles."""

from collections.abc import Callable, Hashable, Iterable, Mapping

import numpy as np
import pandas as pd

from recbook.data import Interactions
from recbook.errors import RecbookError
from recbook.models import Model
from recbook.models.families import ItemVectorModel
from recbook.progress import Progress, notify
from recbook.ranking import Cells, by_blocks

Liked = Iterable[Hashable] | Mapping[Hashable, float]
CELLS_A_STEP = 2**29  # between two moves of the progress bar


def recommendations(
    model: Model, user: Hashable | None, n: int, allowed: np.ndarray, why: bool
) -> pd.DataFrame:
    users = model.known.find_users(None if user is None else [user])
    found = _in_steps(lambda some: model.top(some, n, allowed), users, model)
    ids = model.known.user_ids[users] if (users >= 0).all() else pd.Index([user])
    table = model.lister.long_table(found, ids, "user", "item")
    if why:
        table = _explained(table, found._replace(rows=users[found.rows]), model, model.train)
    return _finished(table, found, model)


def recommendations_for(
    model: Model, liked: Liked, n: int, allowed: np.ndarray, why: bool
) -> pd.DataFrame:
    history = model.known.history(liked)
    found = model.top_for(history, n, allowed)
    table = model.lister.long_table(found, history.user_ids, "user", "item").drop(columns="user")
    table = _explained(table, found, model, history.liked) if why else table
    return _finished(table, found, model)


def neighbours(model: Model, item: Hashable | None, n: int, allowed: np.ndarray) -> pd.DataFrame:
    known, lister = model.known, model.lister
    items = np.arange(known.n_items) if item is None else known.item_positions([item])
    found = _in_steps(
        lambda some: lister.for_items(model.similarities, some, n, allowed), items, model
    )
    table = lister.long_table(found, known.item_ids[items], "item", "neighbour")
    return _with_titles(table, "title", found.columns, model)


def vectors(model: ItemVectorModel, allowed: np.ndarray) -> pd.DataFrame:
    """Only of the items about which the model has learnt something."""
    found = model.compared_vectors()
    learnt = found.any(axis=1) & ((model.train.item_counts > 0) | model.scores_new_items)
    return pd.DataFrame(found, model.known.item_ids.rename("item"))[learnt & allowed]


def _in_steps(best: Callable[[np.ndarray], Cells], owners: np.ndarray, model: Model) -> Cells:
    step, parts = max(1, CELLS_A_STEP // model.known.n_items), []
    with Progress("Listing", len(owners)) as progress:
        for start in range(0, len(owners), step):
            found = best(owners[start : start + step])
            parts.append(found._replace(rows=found.rows + start))
            progress.advance(step)
    return Cells.join(parts)


def _explained(
    table: pd.DataFrame, found: Cells, model: Model, histories: Interactions
) -> pd.DataFrame:
    """With the user's item that adds most to each score; none where nothing adds to it."""
    because = np.full(len(table), -1)
    by_item = np.flatnonzero(found.scores != 0)
    by_item = by_item[found.columns[by_item].argsort(kind="stable")]
    items, starts = np.unique(found.columns[by_item], return_index=True)
    starts = np.append(starts, len(by_item))

    def explain(block: slice) -> None:
        if (terms := model.contributions(items[block])) is None:
            raise cannot_say_why(model)
        terms = terms if isinstance(terms, np.ndarray) else terms.toarray()
        for own, start, stop in zip(terms, starts[block], starts[1:][block]):
            entries = by_item[start:stop]
            because[entries] = _largest_terms(own, histories, found.rows[entries])

    by_blocks(explain, len(items), histories.n_items)
    ids = pd.array(histories.item_ids.tolist())
    table = table.assign(because=ids.take(because, allow_fill=True))
    return _with_titles(table, "because_title", because, model)


def _largest_terms(terms: np.ndarray, histories: Interactions, users: np.ndarray) -> np.ndarray:
    """Each user's item with the largest of `terms`, or -1 if none is above zero."""
    rows, items = histories.cells_of(users)
    values, largest = terms[items], np.zeros(len(users), terms.dtype)
    np.maximum.at(largest, rows, values)
    best = np.flatnonzero((values == largest[rows]) & (values > 0))[::-1]  # the first of equals
    found = np.full(len(users), -1)
    found[rows[best]] = items[best]
    return found


def cannot_say_why(model: Model) -> RecbookError:
    return RecbookError(
        f"This {type(model).__name__} cannot say why: its score is no sum over the user's items. "
        "Those of ease, item-knn, rp3beta and item2vec are."
    )


def _finished(table: pd.DataFrame, found: Cells, model: Model) -> pd.DataFrame:
    if model.fills_by_popularity and (filled := int((found.scores == 0).sum())):
        notify(
            f"For {filled:,} of {len(table):,} rows the model has no evidence: "
            "they hold popular items, with a score of 0."
        )
    return _with_titles(table, "title", found.columns, model)


def _with_titles(table: pd.DataFrame, name: str, items: np.ndarray, model: Model) -> pd.DataFrame:
    if model.lister.titles is None:
        return table
    titles = pd.Series(model.lister.titles).astype("str").fillna("")
    if not titles.any():
        return table
    return table.assign(**{name: titles.array.take(items, allow_fill=True, fill_value="")})
