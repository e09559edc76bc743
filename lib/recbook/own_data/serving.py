"""From what a reader hands over, data or a saved model, to a model that can be asked."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from recbook.data import Dataset, Interactions
from recbook.errors import RecbookError
from recbook.models import Model, load_model
from recbook.models.saving import is_saved_model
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

    name: str
    model: Model
    dataset: Dataset | None = None  # None if the model is trained already
    exclude: Sequence[Hashable] = ()  # what a trained model knows, but must not list

    @classmethod
    def of(
        cls,
        data: Data | Model,
        model: str | Model | None,
        *,
        of_items: bool = False,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        device: str = "cpu",
        **options: Any,
    ) -> Self:
        """`of_items` says that the question will be about items, not about users."""
        if isinstance(data, Model) or _is_saved(data):
            options |= {"model": model, "set": settings or None, "seed": seed or None}
            return cls._trained(data, **options)
        if model is None:
            raise RecbookError("Name a model with --model, or give the file of a saved one.")
        if isinstance(model, str):
            preset(model)  # an unknown name fails before the reading
        elif settings:
            raise RecbookError("A model of your own takes its settings when it is made.")
        own = read_aloud(data, **options)
        orders = own.log.by_order() if of_items and "order" in own.log.rows else None
        if orders is not None and orders.user_counts.max() > 1:
            notify(f"Learning what goes together in {orders.n_users:,} orders.")
            own = replace(own, interactions=orders)
        if isinstance(model, str):
            settings = {**(for_similar_items(model, own) if of_items else {}), **(settings or {})}
            return cls(model, named_model(model, own, settings, seed, device), own)
        return cls(type(model).__name__, model, own)

    @classmethod
    def _trained(cls, data: Any, exclude: Sequence[Hashable] | None = None, **others: Any) -> Self:
        if given := [name for name, value in others.items() if value is not None]:
            option = given[0].replace("_", "-")
            raise RecbookError(f"This model is trained already, so --{option} does not apply.")
        model = data if isinstance(data, Model) else load_model(data)
        model.known.item_positions([] if exclude is None else exclude)
        return cls(type(model).__name__, model, None, [] if exclude is None else list(exclude))

    @property
    def known(self) -> Interactions:
        if self.dataset is None:
            return self.model.known
        return self.model.catalogue(self.dataset.interactions, self.dataset.items)

    def has(self, method: str) -> bool:
        return getattr(type(self.model), method) is not getattr(Model, method)

    def fitted(self) -> Model:
        if self.dataset is None:
            return self.model
        announce(self.name, self.model, self.dataset)
        settings = self.model.settings()
        epochs = settings.get("epochs", 1) * settings.get("rounds", 1)
        with Progress(f"Training {self.name}", epochs) as progress:
            try:
                data, items = self.dataset.interactions, self.dataset.items
                return self.model.fit(data, items, lambda *_: progress.advance())
            except ValueError as error:  # a setting that this data cannot serve
                raise RecbookError(f"{self.name}: {error}") from error


def _is_saved(data: object) -> bool:
    """By its name too, so that a damaged model is reported as that."""
    if not isinstance(data, str | Path):
        return False
    return Path(data).suffix == ".recbook" or is_saved_model(Path(data).expanduser())
