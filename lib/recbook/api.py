"""What the commands `recommend`, `similar` and `compare` do, for use from Python."""

import sys
import unicodedata
from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from recbook.errors import RecbookError
from recbook.models import Model
from recbook.own_data import comparison
from recbook.own_data.presets import named_model
from recbook.own_data.reading.read import FileOrFrame, OwnData, read
from recbook.progress import epoch_bar


def recommend(
    data: FileOrFrame,
    model: str,
    *,
    user: Hashable | None = None,
    n: int = 10,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """The `n` best unseen items of `user`, or of every user, as `user, item, rank, score`.

    `data` is a DataFrame or a file. `options` are those of `read`, such as `items`.
    """
    own = read_aloud(data, **options)
    users = None if user is None else [_as_in(own.interactions.user_ids, user)]
    own.interactions.user_positions(users or [])  # an unknown id fails before the training
    return _fit(named_model(model, own, seed), own).recommendations(users, n)


def similar(
    data: FileOrFrame,
    model: str,
    *,
    item: Hashable | None = None,
    n: int = 10,
    seed: int = 0,
    **options: Any,
) -> pd.DataFrame:
    """The `n` items most like `item`, or like each item, as `item, neighbour, rank, score`."""
    own = read_aloud(data, **options)
    untrained = named_model(model, own, seed)
    if type(untrained).similarities is Model.similarities:
        raise RecbookError(f"{model} has no notion of similar items. Try item-knn or item2vec.")
    items = None if item is None else [_as_in(own.interactions.item_ids, item)]
    untrained.catalogue(own.interactions, own.items).item_positions(items or [])
    return _fit(untrained, own).similar_items(items, n)


def compare(
    data: FileOrFrame, *, models: Sequence[str] | None = None, seed: int = 0, **options: Any
) -> comparison.Comparison:
    """Test every model that the data allow. See the result's `to_frame` and `conclusion`."""
    return comparison.compare(read_aloud(data, **options), models, seed)


def read_aloud(data: FileOrFrame, **options: Any) -> OwnData:
    own = read(data, **options)
    print(*own.notices, sep="\n", file=sys.stderr)
    return own


def _as_in(ids: pd.Index, wanted: Hashable) -> Hashable:
    """A file's ids are text, so `user=7` means "7" there."""
    if not pd.api.types.is_string_dtype(ids):
        return wanted
    label = str(wanted).strip()
    return next(iter(ids[ids.str.normalize("NFC") == unicodedata.normalize("NFC", label)]), label)


def _fit(model: Model, own: OwnData) -> Model:
    return model.fit(own.interactions, own.items, epoch_bar(only_on_terminal=True))
