"""A reader's own interactions and catalogue, as a data set."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from recbook.data import Dataset, Interactions
from recbook.data.ids import label, labels
from recbook.data.log import Log
from recbook.errors import RecbookError
from recbook.own_data.reading.columns import (
    CATALOGUE_NAMES,
    INTERACTION_NAMES,
    Columns,
    Layout,
    listed,
)
from recbook.own_data.reading.item_file import read_catalogue, titles_of
from recbook.own_data.reading.other_columns import date_hint
from recbook.own_data.reading.rows import Meanings, read_log
from recbook.own_data.reading.tables import RawTable, from_frame

FileOrFrame: TypeAlias = pd.DataFrame | Path | str
Data: TypeAlias = FileOrFrame | Dataset


@dataclass(frozen=True, eq=False, kw_only=True)
class OwnData(Dataset):
    log: Log  # the rows before those of one pair were merged
    notices: list[str]  # what was read, dropped and merged
    options: dict[str, object]  # the arguments of `read` that were given
    time_hint: str = ""  # if no times were read but a column holds dates, how to use it


def read(
    source: Data,
    items: FileOrFrame | None = None,
    *,
    columns: Columns = None,
    items_columns: Columns = None,
    unrated: object = None,
    unseen: object = None,
    dislike_below: float | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    items_encoding: str | None = None,
    exclude: Sequence[Hashable] | None = None,
    keep: Mapping[str, object] | None = None,
    guest: object = None,
) -> OwnData:
    """Read a file or a DataFrame of interactions, and perhaps one of `items`; or a book's data set.

    `columns` maps roles to headings, as in `{"user": "customer"}`, or lists the roles of a file
    with no header. `unrated` is the rating that means "seen, but not rated", and `unseen` the one
    that means "never seen". A rating under `dislike_below`, by default the middle of the scale, is
    no sign of interest. The items in `exclude` are left out. `keep` maps a heading to the value, or
    the list of values, whose rows are kept. `guest` is the user id that stands for any guest. The
    result's `notices` say what was read and dropped.
    """
    options = {name: value for name, value in locals().items() if value is not None}
    if isinstance(source, OwnData):
        if len(options) > 1:
            raise RecbookError("This data was read already. Give its options to recbook.read.")
        return source
    kept = {heading: _joined(wanted) for heading, wanted in (keep or {}).items()}
    guests = None if guest is None else _joined(guest)
    options |= {name: v for name, v in (("keep", kept), ("guest", guests)) if name in options}
    if isinstance(exclude, str):
        raise TypeError(f"Expected a list of item ids, not the single string {exclude!r}.")
    name = source.name if isinstance(source, Dataset) else _name(source)
    if isinstance(source, Dataset):
        if items is None and source.items is not None:
            items = source.items.rename_axis("item")
        if dislike_below is None:
            dislike_below = source.interactions.dislike_below
        source = source.interactions.to_frame()
    try:
        for codec in filter(None, (encoding, items_encoding)):
            b"0000".decode(codec, "ignore")
        pd.to_datetime(["0"], format=date_format or "%S", errors="coerce")
        if np.isnan(dislike_below or 0):
            raise ValueError("--dislike-below must be a number.")
    except (LookupError, TypeError, ValueError, re.error) as error:
        raise RecbookError(f"Wrong option: {error}") from error
    excluded = [] if exclude is None else list(map(label, exclude))
    meanings = Meanings(unrated, unseen, dislike_below, date_format, guests, kept, excluded)
    notices: list[str] = []
    layout = Layout(INTERACTION_NAMES, "--columns", columns, list(kept))
    with opened(source, layout, encoding, notices) as table:
        log, hint = read_log(table, meanings), date_hint(table)
        titles = titles_of(log, table) if "title" in log.rows else None
        log = replace(log, rows=log.rows.drop(columns="title", errors="ignore"))
        del table.columns  # a large file is not held while its rows are merged
        _describe(data := log.merged(), log, table)
    notices += filter(None, [hint])
    catalogue = None
    if items is not None:
        layout = Layout(CATALOGUE_NAMES, "--items-columns", items_columns)
        with opened(items, layout, items_encoding, notices) as table:
            catalogue = read_catalogue(table, data.item_ids)
        catalogue = catalogue[~labels(catalogue.index).isin(excluded)]
    if titles is not None and (catalogue is None or "title" not in catalogue):
        catalogue = titles.to_frame() if catalogue is None else catalogue.assign(title=titles)
        catalogue["title"] = catalogue["title"].fillna("")
    return OwnData(name, data, catalogue, log=log, notices=notices, options=options, time_hint=hint)


def _joined(wanted: object) -> str:
    """One value or several, as the command line takes them."""
    return ",".join(map(str, wanted if isinstance(wanted, list | tuple | set) else [wanted]))


def _name(source: FileOrFrame) -> str:
    return "the table" if isinstance(source, pd.DataFrame) else Path(source).name


@contextmanager
def opened(
    source: FileOrFrame, layout: Layout, encoding: str | None, notices: list[str]
) -> Iterator[RawTable]:
    """The source's table. Any error, here or in the caller's block, names the source."""
    try:
        if isinstance(source, pd.DataFrame):
            table = from_frame(source, layout)
        else:
            from recbook.own_data.reading import files  # its parsers take a moment to import

            table = files.read_table(Path(source).expanduser(), layout, encoding)
        yield table
    except (RecbookError, UnicodeError) as error:
        raise RecbookError(f"{_name(source)}: {error}") from error
    roles = ", ".join(f"{role} from {table.heading(role)!r}" for role in table.places)
    notices.append(f"Read {_name(source)} ({table.form}): {roles}.")
    if unused := list(filter(None, table.unused.values())):
        notices.append(f"Not used: {listed(unused)}.")
    notices += table.notices


def _describe(data: Interactions, log: Log, table: RawTable) -> None:
    repeats = np.array(len(log.rows) - len(data))
    table.note(repeats, "repeated a user and item: merged, keeping the latest values")
    scale = ""
    if "rating" in log.rows and "rating" in table.places:
        scale = f", rated {np.nanmin(data.ratings):g} to {np.nanmax(data.ratings):g}"
    orders = f", in {log.rows['order'].nunique():,} orders" if "order" in log.rows else ""
    table.notices.append(
        f"Kept {len(data):,} rows of {data.n_users:,} users and {data.n_items:,} items"
        f"{scale}{orders}."
    )
    if data.disliked.all():
        raise RecbookError(
            f"Every rating is under {data.dislike_below:g}, so is a dislike. Set --dislike-below."
        )
    if scale and data.disliked.any():
        below = f"had a rating under {data.dislike_below:g}"
        table.note(data.disliked, f"{below}: taken as dislikes (see --dislike-below)")
