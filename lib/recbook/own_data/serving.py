"""From what a reader hands over, data or a saved model, to a model that can be asked."""

import copy
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from recbook.errors import RecbookError
from recbook.evaluation.census import Facts
from recbook.models import Model, load_model
from recbook.models.archive import is_saved_model
from recbook.own_data.presets import for_similar_items, named_model, preset
from recbook.own_data.reading.read import Data, OwnData, read
from recbook.own_data.waiting import announce
from recbook.progress import Progress, notify


def read_aloud(data: Data, **options: Any) -> OwnData:
    own = read(data, **options)
    notify("\n".join(own.notices))
    return own


@dataclass(frozen=True)
class Serving:
    """A model and what it will learn from, so that a wrong question can fail before training."""

    asked: str | Model  # by its name, or itself
    data: OwnData | None = None  # None if the model is trained already
    settings: Mapping[str, Any] | None = None
    seed: int = 0
    device: str = "cpu"
    exclude: Sequence[Hashable] = ()  # what a trained model knows, but must not list

    @classmethod
    def of(
        cls,
        data: Data | Model,
        model: str | Model | None,
        *,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        device: str = "cpu",
        **options: Any,
    ) -> Self:
        if isinstance(data, Model) or _is_saved(data):
            options |= {"model": model, "set": settings or None, "seed": seed or None}
            return cls._trained(data, **options)
        if model is None:
            raise RecbookError("Name a model with --model, or give the file of a saved one.")
        if isinstance(model, str):
            preset(model)  # an unknown name fails before the reading
        elif settings:
            raise RecbookError("A model of your own takes its settings when it is made.")
        return cls(model, read_aloud(data, **options), settings, seed, device)

    @classmethod
    def _trained(cls, data: Any, exclude: Sequence[Hashable] | None = None, **others: Any) -> Self:
        if given := [name for name, value in others.items() if value is not None]:
            option = given[0].replace("_", "-")
            raise RecbookError(f"This model is trained already, so --{option} does not apply.")
        model = data if isinstance(data, Model) else load_model(data)
        return cls(model, exclude=() if exclude is None else exclude)

    @property
    def name(self) -> str:
        return self.asked if isinstance(self.asked, str) else type(self.asked).__name__

    @cached_property
    def model(self) -> Model:
        """The model, which is untrained if it has data to learn from."""
        if not isinstance(self.asked, str):
            return self.asked
        assert self.data
        facts = Facts.of(self.data.interactions, self.data.items)
        return named_model(self.asked, facts, self.settings, self.seed, self.device)

    def has(self, method: str) -> bool:
        return getattr(type(self.model), method) is not getattr(Model, method)

    def about_items(self) -> Self:
        """What answers `similar`: this itself, or a twin with other data or other settings."""
        if self.data is None:
            return replace(self, asked=self.model.for_similar or self.asked)
        twin, log = self, self.data.log
        if "order" in log.rows and (orders := log.by_order()).user_counts.max() > 1:
            notify(f"Learning what goes together in {orders.n_users:,} orders.")
            asked = copy.copy(self.asked)
            twin = replace(self, asked=asked, data=replace(self.data, interactions=orders))
        assert twin.data
        if advised := for_similar_items(self.asked, len(twin.data.interactions)):
            twin = replace(twin, settings=advised | dict(self.settings or {}))
        return twin

    def without_lone_items(self) -> Self:
        """The weights of an item that only one user has would spell out that user's other items."""
        if self.data is None:
            raise RecbookError("To leave out its users, train the model again from the data.")
        data, log = self.data.interactions, self.data.log
        shared = data.like_counts > 1
        if not shared.any():
            raise RecbookError("No two users like the same item, so nothing can be handed over.")
        if lone := int((data.like_counts == 1).sum()):
            notify(f"{lone:,} items that only one user likes are left out: they would show who.")
        log = log[shared[log.rows["item"].to_numpy()]]
        return replace(self, data=replace(self.data, interactions=log.merged(), log=log))

    def fitted(self) -> Model:
        model = self.model
        if self.data is None:
            return model
        announce(self.name, model, self.data.interactions)
        settings = model.settings()
        epochs = settings.get("epochs", 1) * settings.get("rounds", 1)
        with Progress(f"Training {self.name}", epochs) as progress:
            try:
                data, items = self.data.interactions, self.data.items
                return model.fit(data, items, lambda *_: progress.advance())
            except ValueError as error:  # a setting that this data cannot serve
                raise RecbookError(f"{self.name}: {error}") from error
            except RuntimeError as error:  # torch has no other class for this on a CPU
                if "memory" not in str(error):
                    raise
                raise RecbookError(f"{self.name} ran out of memory.") from error

    def allowed(self, model: Model, only: Sequence[Hashable] | None = None) -> np.ndarray:
        """Flags the items that the fitted `model` may list."""
        flags = ~model.known.item_flags(self.exclude)
        if only is not None and not (flags := flags & model.known.item_flags(only)).any():
            raise RecbookError("The model knows none of the items that --only allows.")
        return flags


def _is_saved(data: object) -> bool:
    """By its name too, so that a damaged model is reported as that."""
    if not isinstance(data, str | Path):
        return False
    return Path(data).suffix == ".recbook" or is_saved_model(Path(data).expanduser())
