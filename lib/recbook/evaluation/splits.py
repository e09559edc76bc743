"""Ways to hold rows out. Each returns (kept, held out), over the same users and items.

Every random choice is made in id order, so shuffling a file's rows changes nothing.
Only `standard_fold` depends on row order, by definition.
"""

import numpy as np

from recbook.data import Dataset, Interactions

Parts = tuple[Interactions, Interactions]
FOLDS = 5
LIKED = 4


def random_keys(data: Interactions, seed: int | list[int]) -> np.ndarray:
    """A uniform number in [0, 1) for each row."""
    keys = np.empty(len(data))
    keys[data.in_id_order()] = np.random.default_rng(seed).random(len(data))
    return keys


def place_within_user(data: Interactions, *keys: np.ndarray) -> np.ndarray:
    """Each row's place (0, 1, ...) among its user's rows, sorted by the first key, then on."""
    order = np.lexsort((*reversed(keys), data.users))
    first_row = np.cumsum(data.user_counts) - data.user_counts
    places = np.empty(len(data), dtype=int)
    places[order] = np.arange(len(data)) - first_row[data.users[order]]
    return places


def leave_latest_out(data: Interactions, seed: int = 0, ties: str = "random") -> Parts:
    """Hold out each user's latest row. A user with a single row is not tested.

    Among rows with the same latest time, `ties` picks a `random` one, or the one with the
    `smallest` or `largest` item id. Without times, all of a user's rows tie.
    """
    tie_keys = {"random": random_keys(data, seed), "smallest": data.items, "largest": -data.items}
    if ties not in tie_keys:
        raise ValueError(f"ties must be one of {list(tie_keys)}, not {ties!r}.")
    return leave_first_out(data, ~is_latest(data), tie_keys[ties])


def leave_answer_out(dataset: Dataset, ties: str = "random") -> Parts:
    """Hold out each user's latest row, or the answer of the data set's published test."""
    data = dataset.interactions
    if dataset.candidates is None:
        return leave_latest_out(data, ties=ties)
    held = data.items == dataset.candidates[data.users, 0]
    return data[~held], data[held]


def is_latest(data: Interactions) -> np.ndarray:
    """Whether each row has its user's latest time."""
    if data.times is None:
        return np.ones(len(data), dtype=bool)
    return data.times == last_times(data)[data.users]


def last_times(data: Interactions) -> np.ndarray:
    if data.times is None:
        raise ValueError("This split needs a column 'time'.")
    last = np.full(data.n_users, data.times.min())
    np.maximum.at(last, data.users, data.times)
    return last


def leave_first_out(data: Interactions, *keys: np.ndarray) -> Parts:
    """Hold out the row that sorts first by `keys`, for each user who has two or more."""
    held = (place_within_user(data, *keys) == 0) & (data.user_counts[data.users] > 1)
    return data[~held], data[held]


def holdout(data: Interactions, fraction: float, seed: int | list[int] = 0) -> Parts:
    """Hold out a random `fraction` of each user's rows, rounded down."""
    if not 0 < fraction < 1:
        raise ValueError(f"fraction must lie between 0 and 1, not {fraction}.")
    # The small offset keeps 0.29 × 100 from rounding down to 28.
    wanted = np.floor(fraction * data.user_counts + 1e-9)
    held = place_within_user(data, random_keys(data, seed)) < wanted[data.users]
    return data[~held], data[held]


def standard_fold(data: Interactions, fold: int) -> Parts:
    """Hold out the `fold`-th fifth of the file (0 to 4): ML-100K's published u1 to u5."""
    return _hold_fifth(data, np.arange(len(data)), fold)


def random_fold(data: Interactions, fold: int) -> Parts:
    """The same after one fixed shuffle, for files that are sorted by user."""
    return _hold_fifth(data, random_keys(data, 0).argsort().argsort(), fold)


def _hold_fifth(data: Interactions, line_numbers: np.ndarray, fold: int) -> Parts:
    if fold not in range(FOLDS):
        raise ValueError(f"fold must be 0 to {FOLDS - 1}, not {fold}.")
    held = line_numbers * FOLDS // len(data) == fold
    return data[~held], data[held]


def k_core(data: Interactions, per_user: int, per_item: int) -> Interactions:
    """The largest part in which every user and item has that many rows; the rest lose their ids."""
    while True:
        keep = data.user_counts[data.users] >= per_user
        keep &= data.item_counts[data.items] >= per_item
        if not keep.any():
            raise ValueError(f"Nothing is left with {per_user} rows a user and {per_item} an item.")
        if keep.all():
            return Interactions.from_frame(data.to_frame())
        data = data[keep]


def likes(data: Interactions, fewest: int = 5) -> Interactions:
    """The ratings of 4 and above, for the items that have the `fewest` allowed or more.

    Where there are no ratings, every row is a like.
    """
    liked = data[data.ratings >= LIKED] if np.ptp(data.ratings) else data
    return k_core(liked, per_user=1, per_item=fewest)
