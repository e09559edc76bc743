"""A fitted model as one file. The format is described in `book/library.md`."""

import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from recbook.atomic import replacing
from recbook.data import Interactions
from recbook.data.ids import label
from recbook.data.totals import Totals
from recbook.errors import RecbookError

FORMAT = 2
ABOUT = "recbook-model.json"
CATALOGUE = ["title", "genres"]  # never `text`, which may hold reviews


@dataclass
class Stored:
    model: str
    module: str
    settings: dict[str, Any]
    known: Interactions
    items: pd.DataFrame | None
    weights: dict[str, Any]
    for_similar: "Stored | None"


def write(stored: Stored, path: Path) -> None:
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        about = {"format": FORMAT} | _described(stored, archive)
        archive.writestr(ABOUT, json.dumps(about, default=_as_json))


def _described(stored: Stored, archive: zipfile.ZipFile) -> dict[str, Any]:
    known = stored.known
    items = pd.DataFrame() if stored.items is None else stored.items.filter(CATALOGUE)
    items = items.reindex(known.item_ids.intersection(items.index)).astype(object)
    data: dict[str, list]
    if isinstance(known, Totals):
        data = {"totals": [known.item_counts, known.like_counts, known.item_groups]}
        data["totals"].append(known.rating_range)
    else:
        rows = known[known.in_id_order()]
        data = {"rows": [rows.users.astype(np.int32), rows.items.astype(np.int32), rows.ratings]}
    return {
        "model": stored.model,
        "module": stored.module,
        "settings": stored.settings,
        "shape": [known.n_users, known.n_items],
        "user_ids": known.user_ids.tolist(),
        "item_ids": known.item_ids.tolist(),
        "dislike_below": known.dislike_below,
        "described": known.item_positions(items.index).tolist(),
        "items": items.where(items.notna(), None).to_dict("list"),
        **{name: _store(value, archive) for name, value in data.items()},
        "weights": {name: _store(value, archive) for name, value in stored.weights.items()},
        "for_similar": stored.for_similar and _described(stored.for_similar, archive),
    }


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


def is_saved_model(path: Path) -> bool:
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return ABOUT in archive.namelist()


def read(file: io.BufferedReader) -> Stored:
    archive = zipfile.ZipFile(file)
    if any(member.compress_type for member in archive.filelist):  # so none can balloon
        raise ValueError("it is compressed")
    about = json.loads(archive.read(ABOUT))
    if about["format"] > FORMAT:
        name = Path(file.name).name
        raise RecbookError(f"{name} was saved by a later recbook. Upgrade to open it.")
    return _stored(about, archive)


def _stored(about: dict, archive: zipfile.ZipFile) -> Stored:
    user_ids, item_ids = pd.Index(about["user_ids"]), pd.Index(about["item_ids"])
    shape = [len(user_ids), len(item_ids)]
    if about.get("shape", shape) != shape or user_ids.has_duplicates or item_ids.has_duplicates:
        raise ValueError("its ids were changed")
    known: Interactions
    if "totals" in about:
        known = Totals.of(item_ids, about["dislike_below"], _fetch(about["totals"], archive))
    else:
        users, items, ratings = _fetch(about["rows"], archive)
        rows = users.astype(int), items.astype(int), ratings
        known = Interactions(*rows, None, user_ids, item_ids, None, about["dislike_below"])
    if [len(known.user_counts), len(known.item_counts)] != shape:
        raise ValueError("it has rows for more ids than it lists")
    # Ratings may be empty, but none of our models learns a NaN.
    ours = about["module"].startswith("recbook.")
    return Stored(
        about["model"],
        about["module"],
        {k: tuple(v) if isinstance(v, list) else v for k, v in about["settings"].items()},
        known,
        pd.DataFrame(about["items"], item_ids[about["described"]]) if about["items"] else None,
        {name: _fetch(value, archive, finite=ours) for name, value in about["weights"].items()},
        _stored(about["for_similar"], archive) if about.get("for_similar") else None,
    )


def _fetch(stored: Any, archive: zipfile.ZipFile, finite: bool = False) -> Any:
    if isinstance(stored, list):
        return [_fetch(part, archive, finite) for part in stored]
    if not isinstance(stored, dict):
        return stored
    if "csr" in stored:
        parts = _fetch(stored["csr"], archive, finite)
        matrix = sparse.csr_array(tuple(parts), tuple(stored["shape"]))
        matrix.check_format()
        return matrix
    array = np.load(io.BytesIO(archive.read(stored["array"])), allow_pickle=False)
    if finite and not np.isfinite(array.sum(dtype=float)):
        raise ValueError("some of its weights are no numbers")
    return array
