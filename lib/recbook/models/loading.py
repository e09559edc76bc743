"""From a saved file, or from a fitted model, to a model that can be asked."""

import zipfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import numpy as np

from recbook.data.totals import Totals
from recbook.errors import RecbookError
from recbook.models import archive
from recbook.models.base import Model

# What a cut or altered archive raises, depending on where the fault lies.
DAMAGE = zipfile.BadZipFile, EOFError, OSError, LookupError, ValueError, TypeError, RuntimeError


def load_model(path: Path | str) -> Model:
    """The model that `model.save(path)` wrote, ready to be asked. No code in the file is run."""
    path = Path(path).expanduser()
    with path.open("rb") as file:
        try:
            return _rebuilt(archive.read(file))
        except DAMAGE as error:
            raise RecbookError(f"{path.name} is damaged, or is no saved model: {error}") from error


def _rebuilt(stored: archive.Stored) -> Model:
    model = _class_named(stored.model, stored.module)(**stored.settings)
    known = stored.known
    for name in ("user_vectors", "profiles", "faded"):  # format 1 has no other count of its users
        if name in stored.weights and np.shape(stored.weights[name])[0] != known.n_users:
            raise ValueError("its ids were changed")
    model._take(known, stored.items)
    model._restore(stored.weights)
    model.for_similar = _rebuilt(stored.for_similar) if stored.for_similar else None
    return model


def without_users(model: Model) -> Model:
    """A copy of a fitted model that keeps only what it knows about the items."""
    if not model.shareable:
        raise RecbookError(
            f"To hand over a {type(model).__name__}, name its arrays about items in `shareable`."
        )
    known, train, copy = model.known, model.train, replace(model)
    totals = [known.item_counts, known.like_counts, train.item_groups, train.rating_range]
    items = None if model.items is None else model.items.filter(archive.CATALOGUE)
    copy._take(Totals.of(known.item_ids, known.dislike_below, totals), items)
    copy._restore(model._weights(shared=True))
    copy.for_similar = without_users(model.for_similar) if model.for_similar else None
    return copy


def _class_named(name: str, module: str) -> type[Model]:
    """A file chooses among the library's models and those already imported, and nothing else."""
    for part in iter_modules([str(Path(__file__).parent)], "recbook.models."):
        if f"{module}.".startswith(f"{part.name}."):
            import_module(part.name)
    found = [kind for kind in subclasses(Model) if kind.__name__ == name]
    if not found:
        raise RecbookError(f"This file holds a {name}. Import that class before you load it.")
    # The same name may stand in two modules, or have been defined anew in a notebook.
    return max(reversed(found), key=lambda kind: kind.__module__ == module)


def subclasses(base: type) -> list[Any]:
    """Every imported class below `base`, oldest first."""
    children: list[type] = base.__subclasses__()
    return list(dict.fromkeys(kind for child in children for kind in (child, *subclasses(child))))
