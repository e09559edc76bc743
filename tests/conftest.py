import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from recbook.data import Dataset, Interactions, load

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def table():
    """Interactions from (user, item[, rating[, time]]) tuples."""

    def make(*rows):
        columns = ["user", "item", "rating", "time"][: len(rows[0])]
        return Interactions.from_frame(pd.DataFrame(list(map(tuple, rows)), columns=columns))

    return make


@pytest.fixture(scope="session")
def planted():
    """Users a0.. love the films A0.., users b0.. the films B0..; nearly all love "hit"."""
    rng = np.random.default_rng(0)
    rows = []
    for own, other in ("ab", "ba"):
        for n in range(40):
            user = f"{own}{n}"
            rows += [
                (user, f"{own.upper()}{i}", rng.integers(4, 6)) for i in rng.permutation(15)[:9]
            ]
            rows += [
                (user, f"{other.upper()}{i}", rng.integers(1, 3)) for i in rng.permutation(15)[:2]
            ]
            rows += [(user, "hit", 5)] * (n > 0)
    frame = pd.DataFrame(rows, columns=["user", "item", "rating"])
    data = Interactions.from_frame(frame.assign(time=rng.permutation(len(frame))))
    genres = [[item[0]] if item != "hit" else ["A", "B"] for item in data.item_ids]
    items = pd.DataFrame({"title": "Film " + data.item_ids, "genres": genres}, index=data.item_ids)
    items["text"] = [
        {"A": "fast cars", "B": "slow dances"}.get(i[0], "cars dances") for i in items.index
    ]
    return Dataset("planted", data, items)


@pytest.fixture(scope="session")
def ml_100k():
    return load("ml-100k")
