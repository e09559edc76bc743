"""Generated interactions with a long tail. They serve for timing, never for a result."""

import numpy as np
import pandas as pd


def interactions(rows: int, users: int, items: int) -> pd.DataFrame:
    """Exactly `rows` distinct pairs, in which every user and every item occurs."""
    rng, cover = np.random.default_rng(0), np.arange(max(users, items))
    drawn = [(size * rng.random(int(1.2 * rows)) ** 2).astype(int) for size in (users, items)]
    pairs = np.concatenate([cover % users * items + cover % items, drawn[0] * items + drawn[1]])
    user, item = np.divmod(pd.unique(pairs)[:rows], items)
    return pd.DataFrame({"user": user, "item": item, "rating": rng.integers(1, 6, rows)})
