"""A table of interactions, cleaned by the rules of `book/reading.md`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from recbook.data.ids import label, numbered
from recbook.data.log import Log
from recbook.errors import RecbookError
from recbook.own_data.reading import ids, scale, values
from recbook.own_data.reading.columns import listed
from recbook.own_data.reading.notices import Notices
from recbook.own_data.reading.tables import RawTable


@dataclass(frozen=True)
class Meanings:
    """What the reader has said about the values."""

    unrated: object = None
    unseen: object = None
    dislike_below: float | None = None
    date_format: str | None = None


def read_log(table: RawTable, meanings: Meanings, exclude: list[str], notices: Notices) -> Log:
    rows = ids.labelled(table, ["user", "item"], notices)
    for name, option in vars(meanings).items():
        role = "time" if name == "date_format" else "rating"
        if option is not None and role not in rows:
            raise RecbookError(f"there is no {role} column for {option!r}. Name it with --columns.")
    if "rating" in rows:
        rows = _with_ratings(table, rows, meanings, notices)
    if "count" in rows:
        rows = _without_returns(table, rows, notices)
    everyone = rows["user"]  # a user who has only excluded items still gets a list
    if exclude:
        excluded = values.for_distinct(rows["item"], lambda item: item.map(label).isin(exclude))
        notices.rows(excluded, "held an excluded item: dropped")
        if unknown := sorted({*exclude} - {*map(label, rows["item"][excluded].unique())}):
            notices.append(f"To be excluded, but in no row: {listed(unknown)}.")
        rows = rows[~excluded]
    if rows.empty:
        raise RecbookError("no row is left.")
    if "time" in rows:
        rows["time"] = _times(table, rows["time"], meanings.date_format, notices)
    if "text" in rows:
        rows["text"] = rows["text"].astype("str").str.strip().replace("", None)
    if "order" in rows:
        rows["order"] = ids.cleaned(table, "order", Notices())
    for role in rows.columns[rows.isna().all()]:
        notices.append(f"The {role} column is empty: ignored.")
        rows = rows.drop(columns=role)
    if "order" in rows:
        rows = _with_orders(rows, notices)
    if "time" in rows:
        notices.rows(rows["time"].isna(), "had no time: kept, as the earliest")
        rows["time"] = rows["time"].fillna(-np.inf)
    line = meanings.dislike_below
    if "rating" in rows:
        notices.rows(rows["rating"].isna(), "had no rating: kept, as a sign of interest")
        line = scale.middle(rows["rating"], table.headings["rating"]) if line is None else line
    users, user_ids = numbered(everyone)
    rows["user"] = pd.Series(users, everyone.index)
    rows["item"], item_ids = numbered(rows["item"])
    return Log(rows, user_ids, item_ids, line)


def _parsed(
    table: RawTable, role: str, text: pd.Series, parse: Callable, problem: str
) -> pd.Series:
    try:
        parsed = parse(text) if len(text) else text.astype(float)
    except values.Ambiguous as doubt:
        raise table.bad_value(role, doubt.args[0], f"is ambiguous: {doubt.args[1]}") from None
    table.refuse(role, parsed.isna(), problem)
    return parsed


def _with_ratings(
    table: RawTable, rows: pd.DataFrame, meanings: Meanings, notices: Notices
) -> pd.DataFrame:
    def ratings(distinct: pd.Series) -> pd.Series:
        text = values.tidy(distinct)
        text = text[~_marked(text, meanings.unrated)]
        hint = "is no number. If it means 'not rated', name it with --unrated"
        return _parsed(table, "rating", text, values.numbers, hint)

    if meanings.unseen is not None:
        marked = values.for_distinct(rows["rating"], partial(_marked, marker=meanings.unseen))
        unseen = marked.eq(True)
        notices.rows(unseen, "stood for an item that was never seen: dropped")
        rows = rows[~unseen]
    return rows.assign(rating=values.for_distinct(rows["rating"], ratings))


def _marked(cells: pd.Series, marker: object) -> pd.Series:
    """Which cells hold `marker`, as a word or as a number: -1.0 is -1."""
    text = pd.Series([marker, *cells.tolist()]).map(str).str.strip().str.lower()
    numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
    same = (text == text[0]) | (numbers == numbers[0])
    return same[1:].set_axis(cells.index) & (marker is not None)


def _without_returns(table: RawTable, rows: pd.DataFrame, notices: Notices) -> pd.DataFrame:
    """A return is no purchase, and neither is a purchase of which all was returned."""

    def counts(distinct: pd.Series) -> pd.Series:
        hint = "is no number. To ignore the column, add count= to --columns"
        return _parsed(table, "count", values.tidy(distinct), values.numbers, hint)

    count = values.for_distinct(rows.pop("count"), counts).fillna(1)
    if not (returned := count <= 0).any():
        return rows
    undone = count.groupby([rows["user"], rows["item"]], observed=True).transform("sum") <= 0
    notices.rows(returned, "had a count of zero or less, as a return has: dropped")
    notices.rows(undone & ~returned, "held a purchase that was returned in full: dropped")
    return rows[~returned & ~undone]


def _times(table: RawTable, cells: pd.Series, form: str | None, notices: Notices) -> pd.Series:
    text, hint = (
        values.tidy(cells),
        "does not fit the column's dates. Mend it, or set --date-format",
    )
    times = _parsed(table, "time", text, partial(values.times, date_format=form), hint)
    if len(text):
        ends = (times.idxmin(), times.idxmax())
        first, last = (values.shown_time(text[line], times[line]) for line in ends)
        notices.append(f"Times run from {first} to {last}.")
    return times


def _with_orders(rows: pd.DataFrame, notices: Notices) -> pd.DataFrame:
    """Number the orders. Some shops count each customer's from 1, so the user is part of it."""
    if (lone := rows["order"].isna()).mean() > 0.5:
        notices.append("Most rows have no order: the column is ignored.")
        return rows.drop(columns="order")
    notices.rows(lone, "had no order: kept, each as an order of its own")
    users, items = numbered(rows["user"])[0], numbered(rows["item"])[0]
    orders = -1 - items
    orders[~lone] = numbered(rows["order"][~lone])[0]
    keys = pd.DataFrame({"user": users, "order": orders})
    return rows.assign(order=keys.groupby(["user", "order"]).ngroup().to_numpy())
