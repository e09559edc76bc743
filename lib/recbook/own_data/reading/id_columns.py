"""Columns of ids. An id keeps everything but the spaces around it."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from recbook.data.ids import WHOLE_NUMBER
from recbook.errors import RecbookError
from recbook.own_data.reading import values
from recbook.own_data.reading.columns import ONE_PAIR_A_ROW
from recbook.own_data.reading.tables import ENOUGH_ROWS, RawTable

ROUNDED = r"\d[.,]\d+[eE]\+\d\d"
# As programs write it. "NA" and "Nan" may be names, unless all other ids are numbers.
NO_ID = r"|nan|NaN|null|NULL|None|undefined|\\N|N/A|<NA>|#(N/A|REF!|VALUE!|NAME\?|DIV/0!)"


def cleaned(table: RawTable, role: str) -> pd.Series:
    """The role's ids, as categories."""
    column, no_id = table.cells(role), f"is no id. {ONE_PAIR_A_ROW.rstrip('.')}"
    if column.dtype == object or column.dtype.type in (list, dict):
        nested = column.map(lambda cell: isinstance(cell, list | dict | set | np.ndarray))
        table.refuse(role, nested, no_id)

    def clean(distinct: pd.Series) -> pd.Series:
        ids = pd.Series(distinct.to_numpy(), distinct.index).infer_objects()
        if ids.dtype.kind in "iu":  # a DataFrame's numbers come back as numbers
            return ids.astype("category")
        text = values.all_as_text(ids).str.rstrip("\0").str.strip()
        text = text[~text.str.fullmatch(NO_ID)]
        if len(filled := values.tidy(text)) and filled.str.fullmatch(values.NUMBER).all():
            text = filled
        table.refuse(
            role, text.str.fullmatch(ROUNDED),
            "Excel or another program has rounded. Export the ids again, as text",
        )  # fmt: skip
        if text.str.fullmatch(r"\[.*\]").all():
            table.refuse(role, text.str.contains(","), no_id)
        if ids.dtype.kind == "f":
            ids = ids[text.index]
            return (ids.astype(int) if (ids % 1 == 0).all() else ids).astype("category")
        # Ids with one label, as 7.0 and 7, take the first one's form.
        labels = text.str.normalize("NFC").str.replace(WHOLE_NUMBER, r"\1", regex=True)
        if role != "order":
            _check_twins(table, role, labels.drop_duplicates())
        return text.groupby(labels).transform("first").astype("category")

    return values.for_distinct(column, clean)


def _check_twins(table: RawTable, role: str, ids: pd.Series) -> None:
    loose = ids.str.normalize("NFKC").str.casefold().str.rstrip(".")
    loose = loose.str.replace(r"^'?0*(\d+)$", r"\1", regex=True)  # as a spreadsheet changes them
    powers = loose[loose.str.fullmatch(r"\de\+\d\d")]  # as R writes 100000
    loose[powers.index] = [values.as_text(float(power)) for power in powers]
    twins = loose[loose.duplicated(keep=False)].sort_values(kind="stable")
    if len(numbers := ids[twins.index[twins.str.isdecimal()]]):
        first, second, *_ = numbers
        table.doubt(role, f"{first!r} and {second!r} may be one {role}. If so, spell them alike")
    if len(twins):
        where = f"{table.unit}s {twins.index[0]} and {twins.index[1]}"
        table.notices.append(f"Ids that look alike stay separate, such as the {role}s of {where}.")


def complete(table: RawTable, ids: pd.DataFrame, known: Collection[str] = ()) -> pd.DataFrame:
    """The rows that have all their `ids`. `known` ids occur in another file."""
    if table.short_lines:
        # A line break inside an unquoted cell leaves a rest whose cells stand in wrong columns.
        short = ids.index.isin(table.short_lines)
        familiar = [ids[role].isin([*ids[role][~short].unique(), *known]) for role in ids]
        broken = short & ~np.any(familiar, axis=0)
        for rows, what in (
            (short & ~broken, "lack cells at their end"),
            (broken, "were dropped, as the rest of a broken row with no known id"),
        ):
            if lines := ids.index[rows].tolist():
                table.notices.append(f"Lines that {what}: {len(lines):,}, from {lines[0]}.")
        ids = ids[~broken]
    empty = ids.isna().any(axis=1)
    if empty.all():
        raise RecbookError(f"there is no row with {' and '.join(f'its {r}' for r in ids)}.")
    for role, share in ids.isna().mean().items():
        if share > 0.5 and len(ids) >= ENOUGH_ROWS:
            other = "or its orders" if role == "user" else "if there is one"
            table.doubt(
                role, f"{share:.0%} of the rows have no {role}. Name a fuller column, {other}"
            )
    table.note(empty, f"had no {' or no '.join(ids)}: dropped")
    return ids[~empty] if empty.any() else ids
