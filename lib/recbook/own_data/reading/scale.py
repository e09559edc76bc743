"""What a column of ratings means: its scale, and so where the dislikes end."""

import numpy as np
import pandas as pd

from recbook.errors import RecbookError
from recbook.own_data.reading.tables import ENOUGH_ROWS

TOPS = (1, 3, 5, 7, 10, 20, 100)


def middle(rows: pd.DataFrame, heading: str) -> float | None:
    """The middle of the smallest usual scale that holds the ratings; None if they are all alike.

    A marker, a count or the code of an event would make false dislikes or likes, so is an error.
    """
    ratings = rows["rating"]
    shares = ratings.value_counts(normalize=True).sort_index()
    if len(shares) < 2:
        return None
    low, high = shares.index[0], shares.index[-1]
    many = ratings.count() >= ENOUGH_ROWS and len(shares) > 2
    if (marker := _marker(shares, many)) is not None:
        raise RecbookError(
            f"{shares[marker]:.0%} of {heading!r} is {marker:g}, which looks like a marker and no "
            f"rating. If it means 'seen but not rated', set --unrated={marker:g}; if 'never "
            f"seen', --unseen={marker:g}. If it is a rating, set --dislike-below."
        )
    top = next((top for top in TOPS if max(high, -low) <= top), None)
    long_tail = high > 10 and ratings.abs().median() < high / 8
    mostly_once = ratings.count() >= ENOUGH_ROWS and low == 1 and shares.iloc[0] > 0.5
    are_stars = high <= 5 and "star" in heading.lower()
    if top is None or long_tail or (mostly_once and not are_stars) or _often_changed(rows):
        raise RecbookError(
            f"{heading!r} runs from {low:,g} to {high:,g} with a median of {ratings.median():g}, "
            "which looks like counts, or codes of events such as view and buy. If so, add "
            f"count={heading},rating= to --columns, and --keep {heading}=VALUE for some events. "
            "If they are ratings, set --dislike-below."
        )
    bottom = -top if low < 0 else min(low, 1) if 1 < top <= 10 else 0
    return float(bottom + top) / 2


def _often_changed(rows: pd.DataFrame) -> bool:
    """Whether many pairs have several values. People seldom change a rating."""
    pairs = rows["user"].to_numpy() * (rows["item"].max() + 1) + rows["item"].to_numpy()
    if np.diff(np.sort(pairs)).all():
        return False
    changed = rows["rating"].groupby(pairs).nunique() > 1
    return changed.mean() > 0.1 and changed.sum() >= 5


def _marker(shares: pd.Series, many: bool) -> float | None:
    """A value that stands apart from the scale of all the others."""
    values = shares.index.to_numpy()
    if len(values) > 2 and values[-1] >= 99 and np.abs(values[:-1]).max() <= 10:
        return values[-1]
    if values[-1] > TOPS[-1]:
        return None
    lone_negative = values[0] < 0 <= values[1] and values[0].is_integer()
    if lone_negative and values[-1] not in (0, 1, -values[0]):
        return values[0]
    crowded = shares.iloc[0] >= 0.2 and shares.iloc[0] > 2 * shares.iloc[1]
    if values[-1] == 5:  # five stars seldom start at 0
        crowded |= shares.iloc[0] > 2 * shares.get(1, 0)
    return values[0] if many and values[0] == 0 and values[-1] > 1 and crowded else None
