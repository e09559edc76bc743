"""A fitted model as one file. The format is described in `book/library.md`."""

import io
import json
import zipfile
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

import recbook.models
from recbook.atomic import replacing
from recbook.data import Interactions
from recbook.data.ids import label
from recbook.errors import RecbookError
from recbook.models.base import Model

FORMAT = 1
ABOUT = "recbook-model.json"
CATALOGUE = ["title", "genres"]  # never `text`, which may hold reviews
# What a cut or altered archive raises, depending on where the fault lies.
DAMAGE = zipfile.BadZipFile, EOFError, OSError, LookupError, ValueError, TypeError, RuntimeError


def save_model(model: Model, path: Path) -> None:
    known = model.known[model.known.in_id_order()]
    rows = [known.users.astype(np.int32), known.items.astype(np.int32), known.ratings]
    items = pd.DataFrame() if model.items is None else model.items.filter(CATALOGUE)
    items = items.reindex(known.item_ids.intersection(items.index)).astype(object)
    weights = model._weights()
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        about = {
            "format": FORMAT,
            "model": type(model).__name__,
            "module": type(model).__module__,
            "settings": model.settings() | {"seed": model.seed},
            "user_ids": known.user_ids.tolist(),
            "item_ids": known.item_ids.tolist(),
            "dislike_below": known.dislike_below,
            "described": known.item_positions(items.index).tolist(),
            "items": items.where(items.notna(), None).to_dict("list"),
            "rows": _store(rows, archive),
            "weights": {name: _store(value, archive) for name, value in weights.items()},
        }
        archive.writestr(ABOUT, json.dumps(about, default=_as_json))


def _as_json(value: object) -> object:
    """An id of another type than text or a number is kept as its label, which still finds it."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else label(value)


def _store(value: Any, archive: zipfile.ZipFile) -> Any:
    """What stands for `value` in the JSON. Arrays become members of the archive."""
    if isinstance(value, list | tuple):
        return [_store(part, archive) for part in value]
    if sparse.issparse(value):
        value = value.tocsr()
        parts = [value.data, value.indices, value.indptr]
        return {"csr": _store(parts, archive), "shape": value.shape}
    if isinstance(value, np.ndarray):
        name = f"{len(archive.filelist)}.npy"
        with archive.open(name, "w", force_zip64=True) as member:
            np.lib.format.write_array(member, value, allow_pickle=False)
        return {"array": name}
    if not isinstance(value, int | float | str | np.generic | None):
        raise RecbookError(f"A saved model holds numbers and arrays, not {type(value).__name__}.")
    return value


def _fetch(stored: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(stored, list):
        return [_fetch(part, archive) for part in stored]
    if not isinstance(stored, dict):
        return stored
    if "csr" in stored:
        matrix = sparse.csr_array(tuple(_fetch(stored["csr"], archive)), tuple(stored["shape"]))
        matrix.check_format()
        return matrix
    return np.load(io.BytesIO(archive.read(stored["array"])), allow_pickle=False)


def is_saved_model(path: Path) -> bool:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return ABOUT in archive.namelist()


def load_model(path: Path | str) -> Model:
    """The model that `model.save(path)` wrote, ready to be asked. No code in the file is run."""
    path = Path(path).expanduser()
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            if any(member.compress_type for member in archive.filelist):  # so none can balloon
                raise ValueError("it is compressed")
            about = json.loads(archive.read(ABOUT))
            if about["format"] > FORMAT:
                raise RecbookError(f"{path.name} was saved by a later recbook. Upgrade to open it.")
            return _rebuild(about, archive)
        except DAMAGE as error:
            raise RecbookError(f"{path.name} is damaged, or is no saved model: {error}") from error


def _rebuild(about: dict, archive: zipfile.ZipFile) -> Model:
    settings: dict = {
        k: tuple(v) if isinstance(v, list) else v for k, v in about["settings"].items()
    }
    model = _class_named(about["model"], about["module"])(**settings)
    users, items, ratings = _fetch(about["rows"], archive)
    ids = pd.Index(about["user_ids"]), pd.Index(about["item_ids"])
    known = Interactions(
        users.astype(int), items.astype(int), ratings, None, *ids, None, about["dislike_below"]
    )
    catalogue = pd.DataFrame(about["items"], ids[1][about["described"]]) if about["items"] else None
    model._take(known, catalogue)
    model._restore({name: _fetch(value, archive) for name, value in about["weights"].items()})
    return model


def _class_named(name: str, module: str) -> type[Model]:
    """A file chooses among the library's models and those already imported, and nothing else."""
    for part in iter_modules(recbook.models.__path__, "recbook.models."):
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
