"""What is known about the items."""

import pandas as pd

from recbook.data.interactions import Interactions
from recbook.errors import RecbookError


def genre_flags(items: pd.DataFrame | None) -> pd.DataFrame:
    """Items × genres, 1 where the item has the genre."""
    if items is None or "genres" not in items:
        raise RecbookError("This needs `items` with a column 'genres'.")
    if any(isinstance(genres, str) for genres in items["genres"]):
        raise TypeError("Each item's genres must be a list, such as ['Drama'], not a string.")
    pairs = items["genres"].explode().dropna()
    flags = pd.get_dummies(pairs).groupby(level=0).max()
    return flags.reindex(items.index, fill_value=False).astype(float)


def item_texts(rows: Interactions) -> pd.DataFrame:
    """The reviews of `rows`, joined into one `text` for each item that has any."""
    reviews = rows[rows.in_id_order()].to_frame().query("text != ''")
    return reviews.groupby("item")[["text"]].agg(" ".join)
