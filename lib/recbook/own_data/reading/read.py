"""A reader's own interactions and catalogue, cleaned by the rules of `book/your_files.md`."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from recbook.data.datasets import Dataset
from recbook.data.interactions import Interactions
from recbook.errors import RecbookError
from recbook.own_data.reading import files, values
from recbook.own_data.reading.columns import CATALOGUE_NAMES, INTERACTION_NAMES, Columns, Layout
from recbook.own_data.reading.tables import RawTable, from_frame

Source: TypeAlias = pd.DataFrame | Path | str


@dataclass(frozen=True, eq=False)
class OwnData(Dataset):
    notices: list[str] = field(default_factory=list)  # what was read, dropped and filled in


def read(
    source: Source,
    items: Source | None = None,
    *,
    columns: Columns = None,
    items_columns: Columns = None,
    unrated: object = None,
    date_format: str | None = None,
    encoding: str | None = None,
) -> OwnData:
    """Read a file or a DataFrame of interactions, and perhaps one of `items`.

    `columns` maps roles to headings, as in `{"user": "customer"}`, or lists the roles of a file
    with no header. `unrated` is the rating that means "none". The result's `notices` say what was
    read and dropped.
    """
    try:
        codecs.lookup(encoding or "utf-8")
        pd.to_datetime(["0"], format=date_format or "%S", errors="coerce")
    except (LookupError, ValueError, re.error) as error:
        raise RecbookError(f"Wrong option: {error}") from error
    notices: list[str] = []
    layout = Layout(INTERACTION_NAMES, "--columns", columns)
    with _opened(source, layout, encoding, notices) as table:
        data = _interactions(table, unrated, date_format, notices)
    catalogue = None
    if items is not None:
        layout = Layout(CATALOGUE_NAMES, "--items-columns", items_columns)
        with _opened(items, layout, encoding, notices) as table:
            catalogue = _catalogue(table, data.item_ids, notices)
    return OwnData(_name(source), data, catalogue, notices=notices)


def _name(source: Source) -> str:
    return "the table" if isinstance(source, pd.DataFrame) else Path(source).name


@contextmanager
def _opened(
    source: Source, layout: Layout, encoding: str | None, notices: list[str]
) -> Iterator[RawTable]:
    """The source's table. Any error, here or in the caller's block, names the source."""
    try:
        if isinstance(source, pd.DataFrame):
            table = from_frame(source, layout)
        else:
            table = files.read_table(Path(source).expanduser(), layout, encoding)
        roles = ", ".join(f"{role} from {name!r}" for role, name in table.headings.items())
        notices.append(f"Read {_name(source)} ({table.form}): {roles}.")
        if table.unused:
            notices.append(f"Not used: {', '.join(repr(name[:30]) for name in table.unused[:12])}.")
        if short := table.short_lines:
            notices.append(f"Lines that lack cells at their end: {len(short):,}, from {short[0]}.")
        yield table
    except RecbookError as error:
        raise RecbookError(f"{_name(source)}: {error}") from error


def _count(notices: list[str], rows: pd.Series, what: str) -> None:
    if rows.any():
        notices.append(f"{rows.sum():,} row{'s' * int(rows.sum() > 1)} {what}.")


def _labelled(table: RawTable, roles: list[str], notices: list[str]) -> pd.DataFrame:
    """The rows that have their ids. An id keeps everything but the spaces around it."""
    rows = table.cells.copy()
    for role in roles:
        ids = rows[role].astype(object) if rows[role].dtype == "category" else rows[role]
        if ids.dtype == object:
            odd = ids.map(lambda cell: isinstance(cell, list | dict | np.ndarray))
            _require(table, role, odd, "is no id")
            ids = ids.infer_objects()
        if pd.api.types.is_string_dtype(ids.dtype):
            ids = _one_spelling(ids.astype("str").str.strip().replace("", None))
            distinct = ids.dropna().drop_duplicates()
            loose = distinct.str.normalize("NFKC").str.casefold().str.rstrip(".")
            if (twins := loose[loose.duplicated()]).size:
                a, b, *_ = distinct[loose == twins.iloc[0]]
                notices.append(f"Ids that look alike stay separate, such as {a!r} and {b!r}.")
        rows[role] = ids
    empty = rows[roles].isna().any(axis=1)
    _count(notices, empty, f"had no {' or no '.join(roles)}: dropped")
    if empty.all():
        raise RecbookError(f"there is no row with {' and '.join(f'its {r}' for r in roles)}.")
    return rows[~empty]


def _one_spelling(ids: pd.Series) -> pd.Series:
    """Unicode has two ways to store an "é". Ids that differ only so take the first one's form."""
    accented = ids[ids.notna() & ~ids.str.isascii()]
    return ids.mask(
        ids.isin(accented), accented.groupby(accented.str.normalize("NFC")).transform("first")
    )


def _require(table: RawTable, role: str, bad: pd.Series, problem: str) -> None:
    if bad.any():
        raise _bad_value(table, role, bad.idxmax(), problem)


def _bad_value(table: RawTable, role: str, line: int, problem: str) -> RecbookError:
    value = str(table.cells[role][line])[:60]
    return RecbookError(
        f"{table.unit} {line}: {table.headings[role]!r} is {value!r}, which {problem}."
    )


def _parsed(
    table: RawTable, role: str, text: pd.Series, parse: Callable, problem: str
) -> pd.Series:
    try:
        parsed = parse(text) if len(text) else text.astype(float)
    except values.Ambiguous as doubt:
        raise _bad_value(table, role, doubt.args[0], f"is ambiguous: {doubt.args[1]}") from None
    _require(table, role, parsed.isna(), problem)
    return parsed


def _interactions(
    table: RawTable, unrated: object, date_format: str | None, notices: list[str]
) -> Interactions:
    rows = _labelled(table, ["user", "item"], notices)
    for role, option in ("rating", unrated), ("time", date_format):
        if option is not None and role not in rows:
            raise RecbookError(f"there is no {role} column for {option!r}. Name it with --columns.")
    if "rating" in rows:
        text, marker = values.tidy(rows["rating"]), pd.Series([str(unrated).strip()])
        text = text[text.str.lower() != marker[0].lower()]
        hint = "is no number. If it means 'not rated', name it with --unrated"
        ratings = _parsed(table, "rating", text, values.numbers, hint)
        rows["rating"] = ratings[ratings != pd.to_numeric(marker, errors="coerce")[0]]
    if "time" in rows:
        text = values.tidy(rows["time"])
        hint = "does not fit the column's dates. Mend it, or set --date-format"
        rows["time"] = _parsed(table, "time", text, lambda t: values.times(t, date_format), hint)
        if len(text):
            first, last = text[rows["time"].idxmin()], text[rows["time"].idxmax()]
            notices.append(f"Times run from {first!r} to {last!r}.")
    if "text" in rows:
        rows["text"] = rows["text"].astype("str").str.strip().replace("", None)
    for role in rows.columns[rows.isna().all()]:
        notices.append(f"The {role} column is empty: ignored.")
        rows = rows.drop(columns=role)
    rows = _one_row_a_pair(rows, notices)
    if "rating" in rows and (empty := rows["rating"].isna()).any():
        _count(notices, empty, "had no rating: kept, with the user's mean rating")
        means = rows.groupby("user")["rating"].transform("mean")
        rows["rating"] = rows["rating"].fillna(means).fillna(rows["rating"].mean())
    if "time" in rows:
        _count(notices, rows["time"].isna(), "had no time: kept, as the earliest")
        rows["time"] = rows["time"].fillna(-np.inf)
    data = Interactions.from_frame(rows)
    scale = f", rated {data.ratings.min():g} to {data.ratings.max():g}" * ("rating" in rows)
    notices.append(
        f"Kept {len(data):,} rows of {data.n_users:,} users and {data.n_items:,} items{scale}."
    )
    return data


def _one_row_a_pair(rows: pd.DataFrame, notices: list[str]) -> pd.DataFrame:
    repeated = rows.duplicated(["user", "item"])
    _count(notices, repeated, "repeated a user and item: merged, keeping the latest values")
    if not repeated.any():
        return rows
    if "time" in rows:
        rows = rows.sort_values("time", kind="stable", na_position="first")
    return rows.groupby(["user", "item"], as_index=False, sort=False).last()


def _catalogue(table: RawTable, used: pd.Index, notices: list[str]) -> pd.DataFrame:
    rows = _labelled(table, ["item"], notices)
    if pd.api.types.is_string_dtype(used):  # a file's ids are text, a DataFrame's may be numbers
        both = pd.concat([used.to_series(), rows["item"]], ignore_index=True).astype("str")
        rows["item"] = _one_spelling(both).to_numpy()[len(used) :]
    elif pd.api.types.is_string_dtype(rows["item"]):
        as_given = dict(zip(used.astype("str"), used))
        rows["item"] = rows["item"].map(lambda label: as_given.get(label, label))
        rows = rows[rows["item"].isin(used)]  # the others would mix text with numbers
    repeated = rows.duplicated("item", keep="last")
    _count(notices, repeated, "repeated an item: the last is kept")
    catalogue = rows[~repeated].set_index("item")
    absent = used.difference(catalogue.index)
    if len(absent) == len(used):
        theirs, ours = table.cells["item"].tolist()[0], used.tolist()[0]
        raise RecbookError(
            f"none of its ids, such as {theirs!r}, matches an item, such as {ours!r}."
        )
    if len(absent):
        notices.append(f"Items that it does not describe: {len(absent):,}.")
    catalogue = catalogue.reindex(catalogue.index.append(absent))
    for role in catalogue.columns:
        cells = catalogue[role]
        catalogue[role] = cells.map(_genres) if role == "genres" else cells.map(_words)
    described = catalogue.map(len).any(axis=1)
    return catalogue[described | catalogue.index.isin(used)]


def _words(cell: object) -> str:
    if isinstance(cell, list | tuple | np.ndarray):
        return " ".join(map(_words, cell))
    return "" if pd.isna(cell) else str(cell).strip()


def _genres(cell: object) -> list[str]:
    if isinstance(cell, dict):
        return _genres(cell.get("name"))
    if isinstance(cell, str) and cell.startswith("[{"):  # such objects, written into a CSV cell
        return _genres(re.findall(r"""name["']: *["'](.*?)["'] *[,}]""", cell))
    if isinstance(cell, list | tuple | np.ndarray):
        return [genre for part in cell for genre in _genres(part)]
    parts = [] if pd.isna(cell) else re.split(r"[|;,]", str(cell).casefold())
    names = (part.strip(" []'\"") for part in parts)
    return [name for name in names if name not in (*values.NO_VALUE, "(no genres listed)")]
