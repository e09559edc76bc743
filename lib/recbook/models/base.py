"""The interface that every model shares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from recbook.data import Interactions
from recbook.errors import NotFitted, RecbookError
from recbook.models import lists
from recbook.models.settings import require_declared_types, require_not_negative

OnEpoch = Callable[[int, "Model"], bool | None]
Step = TypeVar("Step")
MAX_SQUARE_ITEMS = 20_000  # one float32 items × items matrix is then 1.6 GB


@dataclass(kw_only=True)
class Model(ABC):
    """A recommender. Its dataclass fields are its settings, which are checked when it is made.

    The methods that return tables, and `predict`, use the reader's own ids. Those that return
    arrays of scores take positions in `train.user_ids` and `train.item_ids`.
    """

    seed: int = 0
    # These two are no settings. A search notes each choice that lay at the edge of its grid.
    at_edges: tuple[tuple[str, float], ...] = field(default=(), compare=False, repr=False)
    # A fingerprint ends every loop of the training after this many steps.
    step_limit: int | None = field(default=None, init=False, compare=False, repr=False)

    tolerance: ClassVar[float] = 0.0005  # how far another processor may move a recorded metric
    scores_new_items: ClassVar[bool] = False
    fills_by_popularity: ClassVar[bool] = True  # where it has no evidence about a user and an item
    item_limit: ClassVar[float] = np.inf
    learnt: ClassVar[tuple[str, ...]] = ()  # the attributes that `save` keeps

    def __post_init__(self) -> None:
        require_declared_types(self)
        require_not_negative(seed=self.seed)
        self._check_settings()

    if not TYPE_CHECKING:  # or mypy would accept any misspelt attribute

        def __getattr__(self, name: str) -> Any:
            if "train" in vars(self) or name.startswith("_"):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}.")
            raise NotFitted(f"This {type(self).__name__} has no {name!r} yet: call fit first.")

    def _check_settings(self) -> None:  # noqa: B027
        """Raise a ValueError that names any setting that cannot work."""

    def settings(self) -> dict[str, Any]:
        """The settings that decide the result, other than the seed."""
        return {
            f.name: getattr(self, f.name) for f in fields(self) if f.compare and f.name != "seed"
        }

    @property
    def reads_ratings(self) -> bool:
        """If not, the model takes every row for a sign of interest, and is given no dislike."""
        return False

    def fit(
        self,
        train: Interactions,
        items: pd.DataFrame | None = None,
        on_epoch: OnEpoch | None = None,
    ) -> Self:
        """Learn from `train`. `items`, indexed by item id, may give `title`, `genres`, `text`.

        A model that trains in epochs calls `on_epoch(epoch, model)` after each one, counting
        from 1, and stops if that returns True.
        """
        known = self.catalogue(train, items)
        self._check_size(known.n_items)
        if not len(self._readable(known)):
            raise ValueError("There are no interactions to learn from, other than dislikes.")
        self._take(known, items)
        for epoch, _ in enumerate(self._fit() or (), start=1):
            if on_epoch and on_epoch(epoch, self):
                break
        return self

    def catalogue(self, train: Interactions, items: pd.DataFrame | None) -> Interactions:
        """`train`, with the items that only `items` knows if this model can score them."""
        return (
            train.with_items(items.index) if items is not None and self.scores_new_items else train
        )

    def _take(self, known: Interactions, items: pd.DataFrame | None) -> None:
        """`known` is who has what; `train` is the part of it that the model learns from."""
        self.known, self.train, self.items = known, self._readable(known), items

    def _readable(self, rows: Interactions) -> Interactions:
        return (rows if self.reads_ratings else rows.liked).with_ratings_filled()

    @abstractmethod
    def _fit(self) -> Iterator[None] | None:
        """Learn from `self.train`; a model with epochs yields after each."""

    def limited(self, loop: Iterable[Step]) -> Iterator[Step]:
        """Wrap each loop of a training in this, so that a fingerprint can cut it short."""
        return islice(loop, self.step_limit)

    @abstractmethod
    def scores(self, users: np.ndarray) -> np.ndarray:
        """Users × items; higher is better, and -inf means "never recommend"."""

    def scores_for(self, history: Interactions) -> np.ndarray:
        """The same for the one user of `history`, whom the model never saw."""
        raise RecbookError(f"{type(self).__name__} does not define scores_for.")

    def candidate_scores(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """The scores of one row of candidate items for each user."""
        return np.take_along_axis(self.scores(users), candidates, axis=1)

    def list_scores(self, users: np.ndarray) -> np.ndarray:
        """`scores` as the lists use them: see `lists.for_listing`."""
        return lists.for_listing(self, self.scores(users), self.train.seen[users])

    def similarities(self, items: np.ndarray) -> np.ndarray:
        """How much every item resembles each of `items`; -inf for those that are no neighbour."""
        raise RecbookError(f"{type(self).__name__} has no notion of similar items.")

    def contributions(self, history: np.ndarray, items: np.ndarray) -> np.ndarray | None:
        """History × items: the terms of each score, if it is a sum over the user's items."""
        return None

    def diagnostics(self) -> dict[str, float]:
        """Facts about the fitted model that are worth recording beside its metrics."""
        return {}

    def recommend(self, user: Hashable, n: int = 10) -> pd.DataFrame:
        """The user's `n` best unseen items, by rank, with their titles if `items` gave any."""
        return lists.titled(self.recommendations([user], n), self.items)

    def recommend_for(
        self, items: Iterable[Hashable] | Mapping[Hashable, float], n: int = 10
    ) -> pd.DataFrame:
        """The same for someone new who likes `items`, oldest first, without retraining.

        To give their ratings, pass a dict from items to ratings.
        """
        history = self.known.history(items)
        return lists.titled(
            lists.for_history(self, history, self._readable(history), n), self.items
        )

    def similar(self, item: Hashable, n: int = 10) -> pd.DataFrame:
        """The `n` items most like `item`, in the same form."""
        found = self.similar_items([item], n)
        return lists.titled(found.assign(item=found["neighbour"]), self.items)

    def recommendations(self, users: Iterable[Hashable] | None = None, n: int = 10) -> pd.DataFrame:
        """`user, item, rank, score` for many users; by default, for all."""
        known = self.known
        positions = np.arange(known.n_users) if users is None else known.user_positions(users)
        return lists.for_users(self, positions, n)

    def similar_items(self, items: Iterable[Hashable] | None = None, n: int = 10) -> pd.DataFrame:
        """`item, neighbour, rank, score` for many items; by default, for all."""
        known = self.known
        positions = np.arange(known.n_items) if items is None else known.item_positions(items)
        return lists.for_items(self, positions, n)

    def save(self, path: Path | str) -> None:
        """Write the fitted model to one file, which `recbook.load_model` reads."""
        from recbook.models.saving import save_model

        save_model(self, Path(path).expanduser())

    def _weights(self) -> dict[str, Any]:
        """Numbers, arrays, sparse matrices or lists of them: all that answering needs."""
        if not self.learnt:
            raise RecbookError(f"To save a {type(self).__name__}, name its arrays in `learnt`.")
        return {name: getattr(self, name) for name in self.learnt}

    def _restore(self, weights: dict[str, Any]) -> None:
        for name in self.learnt:
            setattr(self, name, weights[name])

    def _check_size(self, n_items: int) -> None:
        if n_items > self.item_limit:
            raise RecbookError(
                f"{type(self).__name__} keeps an items × items matrix and takes at most "
                f"{self.item_limit:,} items, not {n_items:,}. The model ials has no such limit."
            )


@dataclass(kw_only=True)
class TorchModel(Model):
    """A model that trains with torch. It imports torch only then, so answering needs none."""

    device: str | None = field(default="cpu", compare=False)  # such as "cuda"
