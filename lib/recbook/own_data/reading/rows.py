"""A table of interactions, cleaned by the rules of `book/reading.md`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from recbook.data.ids import label, numbered
from recbook.data.log import Log
from recbook.errors import RecbookError
from recbook.own_data.reading import id_columns, orders, other_columns, returns, scale, values
from recbook.own_data.reading.columns import called, listed
from recbook.own_data.reading.tables import RawTable


@dataclass(frozen=True)
class Meanings:
    """What the reader has said about the values."""

    unrated: object
    unseen: object
    dislike_below: float | None
    date_format: str | None
    guest: str | None
    keep: Mapping[str, str]
    exclude: Sequence[str]


def read_log(table: RawTable, meanings: Meanings) -> Log:
    other_columns.adopt_response(table)
    other_columns.adopt_clock(table)
    for name in ("unrated", "unseen", "dislike_below", "date_format"):
        role, option = "time" if name == "date_format" else "rating", getattr(meanings, name)
        if option is not None and role not in table.places:
            raise RecbookError(f"there is no {role} column for {option!r}. Name it with --columns.")
    rows = _with_ids(table, meanings.guest)
    if meanings.unseen is not None:
        unseen = values.among(rows["rating"], label(meanings.unseen))
        table.note(unseen, "stood for an item that was never seen: dropped")
        rows = rows[~unseen]
    rows["user"], user_ids = numbered(rows["user"])  # a user whose rows all go still gets a list
    rows = _with_values(table, _chosen(table, rows, meanings), meanings)
    rows, returned = returns.settled(table, rows) if "count" in rows else (rows, rows.index[:0])
    if rows.empty:
        raise RecbookError("no row is left.")
    other_columns.check_kinds(table, rows.index.drop(returned))
    rows["item"], item_ids = numbered(rows["item"])
    if "order" in rows:
        rows = orders.numbered_orders(table, rows)
    if meanings.guest is None:
        orders.check_no_crowd(rows, user_ids)
    if "order" in rows and orders.are_single_sessions(rows):
        table.notices.append("Hardly a user has two orders: the column is ignored.")
        rows = rows.drop(columns="order")
    if "time" in rows:
        table.note(rows["time"].isna(), "had no time: kept, as the earliest")
        rows["time"] = rows["time"].fillna(-np.inf)
    line = meanings.dislike_below
    if "rating" in rows:
        unrated = rows["rating"].drop(returned).isna()
        table.note(unrated, "had no rating: kept, as a sign of interest")
        line = scale.middle(rows, table.heading("rating")) if line is None else line
    if len(returned):
        rows["rating"] = rows.get("rating", 1.0)
        lowest = rows["rating"].min()
        line = lowest if line is None else line
        rows.loc[returned, "rating"] = lowest if lowest < line else line - 1
    return Log(rows, user_ids, item_ids, line)


def _with_ids(table: RawTable, guest: str | None) -> pd.DataFrame:
    """The rows that have a user and an item."""
    other_columns.check_not_wide(table)
    rows = pd.DataFrame({role: table.cells(role) for role in table.places}, copy=False)
    for role in rows.columns.intersection(["user", "item", "order"]):
        rows[role] = id_columns.cleaned(table, role)
        if role != "order" and rows[role].isna().any():
            other_columns.check_choice(table, role, _filled, "fills {:.0%} of the rows")
    other_columns.check_makers(table, rows["item"])
    rows["user"] = orders.owners(table, rows, guest)
    complete = id_columns.complete(table, rows[["user", "item"]])
    return rows if len(complete) == len(rows) else rows.loc[complete.index]


def _filled(cells: pd.Series) -> float:
    return len(values.tidy(cells)) / len(cells)


def _chosen(table: RawTable, rows: pd.DataFrame, meanings: Meanings) -> pd.DataFrame:
    """The rows that the options `keep` and `exclude` leave."""
    for heading, wanted in meanings.keep.items():
        if not (found := called(heading, table.header)):
            raise RecbookError(f"there is no column {heading!r} among {listed(table.header)}.")
        cells = values.text_of(table.columns[found[0]])[rows.index]
        kept = values.among(cells, wanted)
        if (unsaid := (cells == "") & ~kept).any() and {"order", "time"} & {*rows}:
            # Some shops write what holds for a whole order on its first line only.
            order = [rows[role] for role in ("user", "order", "time") if role in rows]
            kept |= unsaid & kept.groupby(order, dropna=False).transform("first")
        table.note(~kept, f"had another value in {heading!r} than those to keep: dropped")
        rows = rows[kept]
    if exclude := meanings.exclude:
        excluded = values.for_distinct(rows["item"], lambda item: item.map(label).isin(exclude))
        table.note(excluded, "held an excluded item: dropped")
        if unknown := sorted({*exclude} - {*map(label, rows["item"][excluded].unique())}):
            table.notices.append(f"To be excluded, but in no row: {listed(unknown)}.")
        rows = rows[~excluded]
    return rows


def _with_values(table: RawTable, rows: pd.DataFrame, meanings: Meanings) -> pd.DataFrame:
    """Ratings and times as numbers, and without the columns that are empty."""

    def ratings(distinct: pd.Series) -> pd.Series:
        text = values.tidy(distinct)
        if meanings.unrated is not None:
            text = text[~values.among(text, label(meanings.unrated))]
        hint = "is no number. Name it with --unseen to drop its rows, or --unrated to keep them"
        return table.parsed("rating", text, values.numbers, hint)

    if "rating" in rows:
        rows["rating"] = values.for_distinct(rows["rating"], ratings)
    if "time" in rows:
        rows["time"] = _times(table, rows["time"], meanings.date_format)
    if "text" in rows:
        rows["text"] = rows["text"].astype("str").str.strip().replace("", None)
    for role in rows.columns[rows.isna().all()].difference(["user", "item"]):
        table.notices.append(f"The {role} column is empty: ignored.")
        rows = rows.drop(columns=role)
    return rows


def _times(table: RawTable, cells: pd.Series, form: str | None) -> pd.Series:
    text = values.tidy(cells)
    hint = "does not fit the column's dates. Mend it, or set --date-format"
    times = table.parsed("time", text, partial(values.times, date_format=form), hint)
    if len(text):
        ends = (times.idxmin(), times.idxmax())
        first, last = (values.shown_time(text[line], times[line]) for line in ends)
        table.notices.append(f"Times run from {first} to {last}.")
    return times
