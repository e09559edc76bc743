"""The interface that every model shares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt

from recbook.data import Interactions
from recbook.errors import NotFitted, RecbookError
from recbook.models import archive, steps
from recbook.models.listing import Lister
from recbook.models.settings import check_settings
from recbook.ranking import Cells, Scores

OnEpoch = Callable[[int, "Model"], bool | None]
Ids = Iterable[Hashable]


@dataclass(kw_only=True)
class Model(ABC):
    """A recommender. Its dataclass fields are its settings, which are checked when it is made.

    The methods that return tables, and `predict`, use the reader's own ids. Those that return
    arrays of scores take positions in `train.user_ids` and `train.item_ids`.
    """

    seed: NonNegativeInt = 0

    tolerance: ClassVar[float] = 0.0005  # how far another processor may move a recorded metric
    scores_new_items: ClassVar[bool] = False
    fills_by_popularity: ClassVar[bool] = True  # where it has no evidence about a user and an item
    learnt: ClassVar[tuple[str, ...]] = ()  # the attributes that `save` keeps
    shareable: ClassVar[tuple[str, ...]] = ()  # those of them that hold nothing about any one user

    limited = staticmethod(steps.limited)

    def __post_init__(self) -> None:
        check_settings(self)

    if not TYPE_CHECKING:  # or mypy would accept any misspelt attribute

        def __getattr__(self, name: str) -> Any:
            if "train" in vars(self) or name.startswith("_"):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}.")
            raise NotFitted(f"This {type(self).__name__} has no {name!r} yet: call fit first.")

    # What a model defines. Only the first two are needed.

    @abstractmethod
    def _fit(self) -> Iterator[None] | None:
        """Learn from `self.train`; a model with epochs yields after each."""

    @abstractmethod
    def scores(self, users: np.ndarray) -> np.ndarray:
        """Users × items; higher is better, and -inf means "never recommend"."""

    def scores_for(self, history: Interactions) -> np.ndarray:
        """The same for the one user of `history`, whom the model never saw."""
        raise RecbookError(f"{type(self).__name__} does not define scores_for.")

    def candidate_scores(self, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """The scores of one row of candidate items for each user."""
        return np.take_along_axis(self.scores(users), candidates, axis=1)

    def similarities(self, items: np.ndarray) -> Scores:
        """How much every item resembles each of `items`; -inf for those that are no neighbour."""
        raise RecbookError(f"{type(self).__name__} has no notion of similar items.")

    def contributions(self, items: np.ndarray) -> Scores | None:
        """If a score is a sum over the user's items: what each item adds to each of `items`."""
        return None

    @property
    def reads_ratings(self) -> bool:
        """If not, the model takes every row for a sign of interest, and is given no dislike."""
        return False

    # What every model then does.

    def settings(self) -> dict[str, Any]:
        """The settings that decide the result, other than the seed."""
        return {
            f.name: getattr(self, f.name) for f in fields(self) if f.compare and f.name != "seed"
        }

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
        if items is not None and self.scores_new_items:
            train = train.with_items(items.index)
        if not len(self._readable(train)):
            raise ValueError("There are no interactions to learn from, other than dislikes.")
        self._take(train, items)
        for epoch, _ in enumerate(self._fit() or (), start=1):
            if on_epoch and on_epoch(epoch, self):
                break
        return self

    def recommend(self, user: Hashable, n: int = 10, among: Ids | None = None) -> pd.DataFrame:
        """The user's `n` best unseen items, by rank, with their titles if `items` gave any.

        `among` names the only items allowed. A user whom the model never saw gets popular items.
        """
        return self.lister.table(self.top(self.known.find_users([user]), n, self._mask(among)))

    def recommend_for(
        self, items: Ids | Mapping[Hashable, float], n: int = 10, among: Ids | None = None
    ) -> pd.DataFrame:
        """The same for someone new who likes `items`, oldest first, without retraining.

        To give their ratings, pass a dict from items to ratings. Unknown items are passed over.
        """
        return self.lister.table(self.top_for(self.known.history(items), n, self._mask(among)))

    def similar(self, item: Hashable, n: int = 10, among: Ids | None = None) -> pd.DataFrame:
        """The `n` items most like `item`, in the same form."""
        model = self.for_similar or self
        items = model.known.item_positions([item])
        return model.lister.table(
            model.lister.for_items(model.similarities, items, n, model._mask(among))
        )

    def recommendations(
        self, users: Ids | None = None, n: int = 10, among: Ids | None = None
    ) -> pd.DataFrame:
        """`user, item, rank, score` for many users; by default, for all."""
        positions = self.known.find_users(users := None if users is None else pd.Index(users))
        ids = self.known.user_ids[positions] if (positions >= 0).all() else pd.Index(users)
        found = self.top(positions, n, self._mask(among))
        return self.lister.long_table(found, ids, "user", "item")

    def similar_items(
        self, items: Ids | None = None, n: int = 10, among: Ids | None = None
    ) -> pd.DataFrame:
        """`item, neighbour, rank, score` for many items; by default, for all."""
        model = self.for_similar or self
        known = model.known
        positions = np.arange(known.n_items) if items is None else known.item_positions(items)
        found = model.lister.for_items(model.similarities, positions, n, model._mask(among))
        return model.lister.long_table(found, known.item_ids[positions], "item", "neighbour")

    def top(self, users: np.ndarray, n: int, allowed: np.ndarray | None = None) -> Cells:
        """The lists by position, where -1 is an unknown user and `allowed` flags the items."""

        def score(block: np.ndarray) -> Scores:
            if (block >= 0).all():
                return self._scores_to_list(block)
            scores = np.zeros((len(block), self.known.n_items))
            if (block >= 0).any():
                scores[block >= 0] = self.scores(block[block >= 0])
            return scores

        return self.lister.for_users(score, users, self.known, self.train, n, allowed)

    def top_for(self, history: Interactions, n: int, allowed: np.ndarray | None = None) -> Cells:
        read = self._readable(history)
        scores = self.scores_for(read) if len(read) else np.zeros((1, read.n_items))
        return self.lister.for_users(lambda _: scores, np.arange(1), history, read, n, allowed)

    def save(self, path: Path | str) -> None:
        """Write the fitted model to one file, which `recbook.load_model` reads."""
        archive.write(self._stored(), Path(path).expanduser())

    def _take(self, known: Interactions, items: pd.DataFrame | None) -> None:
        """`known` is who has what; `train` is the part of it that the model learns from."""
        self.known, self.train, self.items = known, self._readable(known), items
        self.lister = Lister(
            known, self.train, items, self.scores_new_items, self.fills_by_popularity
        )
        self.for_similar: Model | None = None  # a twin that learnt what goes together in orders

    def _readable(self, rows: Interactions) -> Interactions:
        return (rows if self.reads_ratings else rows.liked).with_ratings_filled()

    def _mask(self, among: Ids | None) -> np.ndarray | None:
        return None if among is None else self.known.item_flags(among)

    def _scores_to_list(self, users: np.ndarray) -> Scores:
        """A model whose scores are mostly 0, and never below, may give them as a sparse matrix."""
        return self.scores(users)

    def _stored(self) -> archive.Stored:
        twin = self.for_similar._stored() if self.for_similar else None
        settings, kind = self.settings() | {"seed": self.seed}, type(self)
        return archive.Stored(
            kind.__name__, kind.__module__, settings, self.known, self.items, self._weights(), twin
        )

    def _weights(self, shared: bool = False) -> dict[str, Any]:
        """Numbers, arrays, sparse matrices or lists of them: all that answering needs."""
        if not self.learnt:
            raise RecbookError(f"To save a {type(self).__name__}, name its arrays in `learnt`.")
        names = self.learnt if self.known.n_users and not shared else self.shareable
        return {name: getattr(self, name) for name in names}

    def _restore(self, weights: dict[str, Any]) -> None:
        for name in self.learnt if self.known.n_users else self.shareable:
            setattr(self, name, weights[name])


@dataclass(kw_only=True)
class TorchModel(Model):
    """A model that trains with torch. It imports torch only then, so answering needs none."""

    device: str | None = field(default="cpu", compare=False)  # such as "cuda"
