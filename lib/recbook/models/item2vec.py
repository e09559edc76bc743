"""item2vec (Barkan & Koenigstein, 2016): word vectors, with each user's items as a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy import sparse

from recbook.data import Interactions
from recbook.models.base import TorchModel
from recbook.models.families import LARGEST_SQUARE, ItemVectorModel
from recbook.models.steps import limited, step_limit
from recbook.ranking import unit_rows

if TYPE_CHECKING:
    from recbook.models.pair_loss import PairLoss

SMALL_CATALOGUE = 4000  # above this, "auto" samples windows, whose cost is linear
STEPS_AN_EPOCH = 3  # of the counts engine


@dataclass(kw_only=True)
class ItemVectors(ItemVectorModel):
    """A model that is one vector an item. An item scores its mean cosine to the user's items."""

    dimensions: PositiveInt = 40
    popularity: float = 0.06  # adds this times log(count); chosen on validation data
    recent: PositiveInt | None = None  # use only the user's latest items

    learnt = ("item_vectors", "directions", "profiles")
    shareable = ("item_vectors", "directions")

    def _index_profiles(self) -> None:
        self.profiles = self._profiles(self.train)

    def _store(self, vectors: np.ndarray) -> None:
        train = self.train  # an item that never has company has learnt nothing
        pairs = np.bincount(train.items, train.user_counts[train.users] - 1, train.n_items)
        self.item_vectors = vectors * (pairs > 0)[:, None]
        self.directions = unit_rows(self.item_vectors)

    def _row_weights(self, table: Interactions) -> np.ndarray:
        return np.ones(len(table))

    def _profiles(self, table: Interactions) -> sparse.csr_array:
        """Users × items: each item's share of its user's mean."""
        weights = self._row_weights(table)
        if self.recent is not None:
            order = _basket_order(table, "time", np.random.default_rng(self.seed))
            from_end = np.cumsum(table.user_counts)[table.users[order]] - np.arange(len(order))
            weights[order[from_end > self.recent]] = 0
        totals = np.bincount(table.users, weights, table.n_users)
        return table.matrix(weights / totals[table.users])

    def _score_profiles(self, profiles: sparse.csr_array) -> np.ndarray:
        mean_cosines = (profiles @ self.directions) @ self.directions.T
        mean_cosines += self.popularity * np.log1p(self.train.item_counts, dtype=np.float32)
        return mean_cosines

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self._score_profiles(self.profiles[users])

    def scores_for(self, history: Interactions) -> np.ndarray:
        return self._score_profiles(self._profiles(history))

    def contributions(self, items: np.ndarray) -> np.ndarray | None:
        if self.recent is not None or self.reads_ratings:  # the terms then have unequal weights
            return None
        return self.directions[items] @ self.directions.T

    def to_frame(self) -> pd.DataFrame:
        """The vectors by item id."""
        return pd.DataFrame(self.item_vectors, self.train.item_ids)


@dataclass(kw_only=True)
class Item2Vec(ItemVectors, TorchModel):
    """Trains on all pairs through their `counts`, or on sampled `windows` through gensim."""

    engine: Literal["auto", "counts", "windows"] = "auto"
    epochs: PositiveInt = 20
    negatives: PositiveInt = 15
    exponent: float = 0.75  # negatives are drawn by frequency to this power
    subsample: PositiveFloat | None = 1e-3  # the paper's ρ
    vectors: Literal["input", "output", "sum", "concatenation"] = "input"
    strength: NonNegativeFloat = 0.0  # each star below the top divides a row's weight by 2 ** this
    # Divide each pair's count by its basket's size: the paper's 1/K. A window does so by itself.
    per_basket: bool = False
    # These need the windows engine:
    window: PositiveInt = 5
    order: Literal["shuffled", "time"] = "shuffled"
    cbow: bool = False

    tolerance = 0.012  # one film is 0.003 of the smallest band

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.engine == "counts" and not self._sets_only:
            raise ValueError("The engine 'counts' allows no order and no CBOW: use windows.")

    @property
    def _sets_only(self) -> bool:
        return self.order == "shuffled" and not self.cbow

    @property
    def reads_ratings(self) -> bool:
        return self.strength > 0

    def _fit(self) -> Iterator[None]:
        self._index_profiles()
        present = np.flatnonzero(self.train.item_counts)
        if self.engine == "counts" and len(present) > LARGEST_SQUARE:
            raise ValueError(f"Counts allow at most {LARGEST_SQUARE:,} items: use windows.")
        small = self.engine == "auto" and self._sets_only and len(present) <= SMALL_CATALOGUE
        epochs = self._from_counts if self.engine == "counts" or small else self._from_windows
        self.inputs, self.outputs = np.zeros((2, self.train.n_items, self.dimensions), np.float32)
        for inputs, outputs in limited(epochs(present)):
            self.inputs[present], self.outputs[present] = inputs, outputs
            self._store(self.vector_choices()[self.vectors])
            yield

    def vector_choices(self) -> dict[str, np.ndarray]:
        u, v = self.inputs, self.outputs
        return {"input": u, "output": v, "sum": u + v, "concatenation": np.hstack([u, v])}

    def _row_weights(self, table: Interactions) -> np.ndarray:
        return 2 ** (self.strength * (table.ratings - self.train.rating_range[1]))

    def _kept_share(self) -> np.ndarray:
        """The chance that each row takes part in an epoch: the paper's formula, not gensim's."""
        if self.subsample is None:
            return self._row_weights(self.train)
        frequency = self.train.item_counts[self.train.items] / len(self.train)
        return self._row_weights(self.train) * np.minimum(1, np.sqrt(self.subsample / frequency))

    def pair_loss(self, present: np.ndarray) -> "PairLoss":
        from recbook.models.neural import on_device, usable_device
        from recbook.models.pair_loss import PairLoss, pair_counts

        weights = self._kept_share()
        if self.per_basket:  # a pair counts as the product of its two weights
            weights = weights / np.sqrt(np.bincount(self.train.users, weights))[self.train.users]
        counts = pair_counts(self.train.matrix(weights)[:, present])
        noise = (self.train.item_counts[present] ** self.exponent).astype(np.float32)
        device = usable_device(self.device)
        shares = on_device(noise / noise.sum(), device)
        return PairLoss(on_device(counts, device), shares, self.negatives)

    def _from_counts(self, present: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        steps = self.pair_loss(present).descend(self.dimensions, self.seed)
        for _ in range(self.epochs):
            *_, (inputs, outputs) = islice(steps, STEPS_AN_EPOCH)
            yield inputs.cpu().numpy(), outputs.cpu().numpy()

    def _from_windows(self, present: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        from recbook.models import word2vec

        train, rng = self.train, np.random.default_rng(self.seed)
        words, kept_share = np.searchsorted(present, train.items), self._kept_share()

        def draw_baskets() -> list[np.ndarray]:
            rows = _basket_order(train, self.order, rng)
            rows = rows[rng.random(len(rows)) < kept_share[rows]]
            baskets = np.split(words[rows], np.flatnonzero(np.diff(train.users[rows])) + 1)
            order = rng.permutation(len(baskets))
            if steps := step_limit():  # ten baskets a step, so that more than a few vectors move
                order = order[: 10 * steps]
            return [baskets[n] for n in order]

        model = word2vec.engine(
            train.item_counts[present], dimensions=self.dimensions, window=self.window,
            negatives=self.negatives, exponent=self.exponent, seed=self.seed, cbow=self.cbow,
        )  # fmt: skip
        return word2vec.train(model, draw_baskets, self.epochs)


def _basket_order(train: Interactions, order: str, rng: np.random.Generator) -> np.ndarray:
    """Row numbers, user by user. Equal times are in random order, never in the file's."""
    if order == "time":
        return train.in_time_order(rng)
    rows = train.in_id_order()
    return rows[np.lexsort((rng.random(len(rows)), train.users[rows]))]
