"""What a reader's file says about the items."""

import re

import numpy as np
import pandas as pd

from recbook.data.ids import labels
from recbook.data.log import Log
from recbook.errors import RecbookError
from recbook.own_data.reading import id_columns, other_columns, values
from recbook.own_data.reading.tables import RawTable

NO_GENRE = {*values.NO_VALUE, "#n/a", "(no genres listed)", "character(0)"}


def read_catalogue(table: RawTable, used: pd.Index) -> pd.DataFrame:
    """`title`, `genres` and `text` by item, for all `used` items and any other that has one."""
    known = labels(used)
    other_columns.check_choice(
        table, "item", lambda ids: known.isin(labels(pd.Index(ids))).mean(),
        "matches {:.0%} of the items",
    )  # fmt: skip
    rows = id_columns.complete(table, id_columns.cleaned(table, "item").to_frame("item"), known)
    given = pd.Index(np.asarray(rows.pop("item")))
    index = _spelt_as(used, given)
    for role in [role for role in table.places if role != "item"]:
        cells = table.cells(role).astype(object)
        if role == "genres" and table.heading(role).endswith(":token_seq"):  # RecBole's lists
            cells = cells.map(lambda cell: _words(cell).split())
        rows[role] = cells.map(_genres if role == "genres" else _words)
    rows = rows.set_axis(index)[index.notna()].rename_axis("item")
    if not (present := used.isin(rows.index)).any():
        theirs, ours = given.tolist()[0], used.tolist()[0]
        raise RecbookError(
            f"none of its ids, such as {theirs!r}, matches an item, such as {ours!r}."
        )
    table.note(rows.index.duplicated(), "repeated an item: merged, with all its genres")
    if not present.all():
        table.notices.append(f"Items that it does not describe: {(~present).sum():,}.")
    catalogue = pd.DataFrame(index=rows.index.unique().append(used[~present]).astype(used.dtype))
    for role in rows.columns:
        merged: dict = {}
        for item, cell in rows[role].items():
            if role == "genres":
                merged[item] = list(dict.fromkeys(merged.get(item, []) + cell))
            elif cell:
                merged[item] = cell
        catalogue[role] = [merged.get(i, [] if role == "genres" else "") for i in catalogue.index]
    return catalogue[catalogue.map(len).any(axis=1) | catalogue.index.isin(used)]


def _spelt_as(used: pd.Index, given: pd.Index) -> pd.Index:
    """Each of `given` as the interactions have it: 51, 51.0 and "51" are one item."""
    by_label = dict(zip(labels(used), used.tolist()))

    def spell(item: object, text: str) -> object:
        if text in by_label:
            return by_label[text]
        if not pd.api.types.is_numeric_dtype(used):
            return item if isinstance(item, str) else text
        return int(text) if re.fullmatch(r"0|-?[1-9]\d{0,17}", text, re.ASCII) else None

    return pd.Index(list(map(spell, given.tolist(), labels(given))), dtype=object)


def titles_of(log: Log, table: RawTable) -> pd.Series | None:
    """Each item's commonest name; None if they vary as the titles of reviews do."""
    items, names = log.rows["item"].to_numpy(), log.rows["title"]
    names = values.for_distinct(names, lambda distinct: distinct.map(_words).astype("category"))
    named = pd.DataFrame({"item": items, "title": names.array}).dropna().query("title != ''")
    counts = named.groupby(["item", "title"], observed=True).size()
    commonest = counts.sort_values(ascending=False, kind="stable").reset_index(name="rows")
    commonest = commonest.drop_duplicates("item").set_index("item")
    # An item's first row proves nothing, so only the others count.
    if named.empty or (commonest["rows"] - 1).sum() < 0.8 * (len(named) - len(commonest)):
        table.notices.append(f"{table.heading('title')!r} does not name the items: ignored.")
        return None
    return commonest["title"].astype("str").reindex(range(len(log.item_ids))).set_axis(log.item_ids)


def _words(cell: object) -> str:
    if isinstance(cell, list | tuple | np.ndarray):
        return " ".join(map(_words, cell))
    return "" if pd.isna(cell) else values.as_text(cell).strip()


def _genres(cell: object) -> list[str]:
    if isinstance(cell, dict):
        return _genres(cell.get("name"))
    if isinstance(cell, str) and cell.startswith("[{"):  # such objects, written into a CSV cell
        return _genres(re.findall(r"""name["']: *["'](.*?)["'] *[,}]""", cell))
    if isinstance(cell, str) and re.match(r"""\w*[\[({]+['"]""", cell):  # a printed list
        cell = [quoted[1:-1] for quoted in re.findall(r"""'[^']*'|"[^"]*\"""", cell)]
    if isinstance(cell, list | tuple | np.ndarray):
        return [genre for part in cell for genre in _genres(part)]
    parts = [] if pd.isna(cell) else re.split(r"[|;,]", str(cell).casefold())
    names = (part.strip(" []{}'\"") for part in parts)
    return [name for name in names if name not in NO_GENRE]
