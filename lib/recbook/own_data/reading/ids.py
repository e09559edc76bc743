"""Columns of ids. An id keeps everything but the spaces around it."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from recbook.errors import RecbookError
from recbook.own_data.reading import values
from recbook.own_data.reading.columns import ONE_PAIR_A_ROW
from recbook.own_data.reading.notices import Notices
from recbook.own_data.reading.tables import RawTable

ROUNDED = r"\d[.,]\d+[eE]\+\d\d"


def labelled(
    table: RawTable, roles: list[str], notices: Notices, known: Collection[str] = ()
) -> pd.DataFrame:
    """The rows that have their ids, which become categories. `known` ids occur in another file."""
    rows = table.cells.assign(**{role: cleaned(table, role, notices) for role in roles})
    if table.short_lines:
        # A line break inside an unquoted cell leaves a rest whose cells stand in wrong columns.
        short = rows.index.isin(table.short_lines)
        familiar = [rows[role].isin([*rows[role][~short].unique(), *known]) for role in roles]
        broken = short & ~np.any(familiar, axis=0)
        if lines := rows.index[short & ~broken].tolist():
            notices.append(f"Lines that lack cells at their end: {len(lines):,}, from {lines[0]}.")
        if lines := rows.index[broken].tolist():
            notices.append(
                f"Lines that lack cells and have no known id, like the rest of a broken row: "
                f"{len(lines):,}, from {lines[0]}: dropped."
            )
        rows = rows[~broken]
    empty = rows[roles].isna().any(axis=1)
    notices.rows(empty, f"had no {' or no '.join(roles)}: dropped")
    if empty.all():
        raise RecbookError(f"there is no row with {' and '.join(f'its {r}' for r in roles)}.")
    return rows[~empty] if empty.any() else rows


def cleaned(table: RawTable, role: str, notices: Notices) -> pd.Series:
    column, no_id = table.cells[role], f"is no id. {ONE_PAIR_A_ROW.rstrip('.')}"
    if column.dtype == object or column.dtype.type in (list, dict):
        nested = column.map(lambda cell: isinstance(cell, list | dict | set | np.ndarray))
        table.refuse(role, nested, no_id)

    def clean(distinct: pd.Series) -> pd.Series:
        ids = pd.Series(distinct.to_numpy(), distinct.index).infer_objects()
        if ids.dtype.kind in "iu":  # a DataFrame's numbers come back as numbers
            return ids.astype("category")
        text = values.all_as_text(ids).str.strip().replace("", None).dropna()
        table.refuse(
            role, text.str.fullmatch(ROUNDED),
            "Excel or another program has rounded. Export the ids again, as text",
        )  # fmt: skip
        if text.str.fullmatch(r"\[.*\]").all():
            table.refuse(role, text.str.contains(","), no_id)
        if ids.dtype.kind == "f":
            return (ids.astype(int) if (ids % 1 == 0).all() else ids).astype("category")
        # Unicode has two ways to store an "é". Ids that differ only so take the first one's form.
        text = text.groupby(text.str.normalize("NFC")).transform("first")
        _note_twins(text.drop_duplicates(), notices)
        return text.astype("category")

    return values.for_distinct(column, clean)


def _note_twins(ids: pd.Series, notices: Notices) -> None:
    loose = ids.str.normalize("NFKC").str.casefold().str.rstrip(".")
    if (twins := loose[loose.duplicated()]).size:
        a, b, *_ = ids[loose == twins.iloc[0]]
        notices.append(f"Ids that look alike stay separate, such as {a!r} and {b!r}.")
