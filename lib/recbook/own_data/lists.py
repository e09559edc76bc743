"""A fitted model's lists as the commands give them: without some items, with reasons and titles."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from recbook.data import Interactions
from recbook.data.ids import label, labels
from recbook.errors import RecbookError
from recbook.models import Model
from recbook.progress import Progress, notify

Liked = Iterable[Hashable] | Mapping[Hashable, float]
CELLS_A_STEP = 2**25


def recommendations(
    model: Model, user: Hashable | None, n: int, exclude: Sequence[Hashable], why: bool
) -> pd.DataFrame:
    def some(users: pd.Index) -> pd.DataFrame:
        found = model.recommendations(users, n + len(exclude))
        found = _without(found, "item", exclude, n)
        return _explained(found, model, model.train) if why else found

    users = model.known.user_ids if user is None else pd.Index([user])
    return _finished(_in_steps(some, users, model), model)


def recommendations_for(
    model: Model, liked: Liked, n: int, exclude: Sequence[Hashable], why: bool
) -> pd.DataFrame:
    found = model.recommend_for(liked, n + len(exclude)).reset_index().assign(user=0)
    found = _without(found[["user", "item", "rank", "score"]], "item", exclude, n)
    found = _explained(found, model, model.known.history(liked).liked) if why else found
    return _finished(found.drop(columns="user"), model)


def neighbours(
    model: Model, item: Hashable | None, n: int, exclude: Sequence[Hashable]
) -> pd.DataFrame:
    def some(items: pd.Index) -> pd.DataFrame:
        return _without(model.similar_items(items, n + len(exclude)), "neighbour", exclude, n)

    items = model.known.item_ids if item is None else pd.Index([item])
    return with_titles(_in_steps(some, items, model), "neighbour", model)


def vectors(model: Any, exclude: Sequence[Hashable]) -> pd.DataFrame:
    """Only of the items about which the model has learnt something."""
    found = model.item_vectors[:, : model.settings().get("factors")]  # BPR appends a bias
    learnt = found.any(axis=1) & ((model.train.item_counts > 0) | model.scores_new_items)
    learnt[model.known.item_positions(exclude)] = False
    return pd.DataFrame(found, model.known.item_ids.rename("item"))[learnt]


def _in_steps(
    some: Callable[[pd.Index], pd.DataFrame], ids: pd.Index, model: Model
) -> pd.DataFrame:
    step, parts = max(1, CELLS_A_STEP // model.known.n_items), []
    with Progress("Listing", len(ids)) as progress:
        for part in (ids[start : start + step] for start in range(0, len(ids), step)):
            parts.append(some(part))
            progress.advance(len(part))
    return pd.concat(parts, ignore_index=True)


def _without(found: pd.DataFrame, column: str, exclude: Sequence[Hashable], n: int) -> pd.DataFrame:
    if not exclude:
        return found
    found = found[~labels(pd.Index(found[column])).isin(list(map(label, exclude)))]
    found = found.assign(rank=found.groupby(found.columns[0], sort=False).cumcount() + 1)
    return found[found["rank"] <= n].reset_index(drop=True)


def _explained(found: pd.DataFrame, model: Model, histories: Interactions) -> pd.DataFrame:
    """With the user's item that adds most to each score; none where nothing adds to it."""
    users, items = histories.user_positions(found["user"]), histories.item_positions(found["item"])
    because, seen = np.full(len(found), None), histories.seen
    for user, rows in found.groupby(users).indices.items():
        history = seen.indices[seen.indptr[user] : seen.indptr[user + 1]]
        if (terms := model.contributions(history, items[rows])) is None:
            raise cannot_say_why(model)
        if len(history):
            adds = (terms.max(axis=0) > 0) & (found["score"].to_numpy()[rows] != 0)
            because[rows[adds]] = histories.item_ids[history[terms.argmax(axis=0)[adds]]].tolist()
    found = found.assign(because=pd.array(because))
    return with_titles(found, "because", model, "because_title")


def cannot_say_why(model: Model) -> RecbookError:
    return RecbookError(
        f"This {type(model).__name__} cannot say why: its score is no sum over the user's items. "
        "Those of ease, item-knn and item2vec are."
    )


def _finished(found: pd.DataFrame, model: Model) -> pd.DataFrame:
    if model.fills_by_popularity and (filled := int((found["score"] == 0).sum())):
        notify(
            f"For {filled:,} of {len(found):,} rows the model has no evidence: "
            "they hold popular items, with a score of 0."
        )
    return with_titles(found, "item", model)


def titles_of(items: pd.DataFrame | None) -> dict:
    return {} if items is None or "title" not in items else items["title"].dropna().to_dict()


def with_titles(
    found: pd.DataFrame, column: str, model: Model, name: str = "title"
) -> pd.DataFrame:
    if not any((titles := titles_of(model.items)).values()):
        return found
    return found.assign(**{name: found[column].astype(object).map(titles).astype("str").fillna("")})
