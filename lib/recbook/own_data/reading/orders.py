"""Orders, and the guests who have nothing else."""

import numpy as np
import pandas as pd

from recbook.data.ids import label, numbered
from recbook.errors import RecbookError
from recbook.own_data.reading import values
from recbook.own_data.reading.tables import ENOUGH_ROWS, RawTable

USUAL_GUESTS = "guest,anonymous,walk-in,guest customer,walk-in customer"
PLACEHOLDERS = ["0", "-1"]


def owners(table: RawTable, rows: pd.DataFrame, guest: str | None) -> pd.Series:
    """A guest's row takes the user of its order. An order with none gets a user of its own."""
    names = pd.Series(rows["user"].cat.categories)
    guests = names[values.among(names, USUAL_GUESTS if guest is None else guest)]
    users, orders = rows["user"].cat.remove_categories(guests), rows.get("order")
    if orders is None or not (users.isna() & orders.notna()).any():
        return users
    buyers = users.groupby(orders)
    users = users.fillna(buyers.transform("first").where(buyers.transform("nunique") == 1))
    lone, known = users.isna() & orders.notna(), users.cat.categories
    table.note(lone, "had no user: each of their orders is a user, with a negative number")
    # Numbers, so that a DataFrame's whole ids stay whole.
    lowest = int(np.nanmin([0, *pd.to_numeric(known, errors="coerce")]))
    guests = pd.Series(lowest - 1 - numbered(orders[lone])[0], users.index[lone])
    if known.dtype.kind not in "if":  # unsigned ids would become floats, and lose digits
        users = users.cat.rename_categories(known.astype("str"))
        guests = guests.astype("str")
    return users.cat.add_categories(guests.unique()).fillna(guests)


def numbered_orders(table: RawTable, rows: pd.DataFrame) -> pd.DataFrame:
    """Some shops count each customer's orders from 1, so the user is part of the number."""
    if (lone := rows["order"].isna()).mean() > 0.5:
        table.notices.append("Most rows have no order: the column is ignored.")
        return rows.drop(columns="order")
    table.note(lone, "had no order: kept, each as an order of its own")
    orders = -1 - rows["item"].to_numpy()
    orders[~lone] = numbered(rows["order"][~lone])[0]
    return rows.assign(order=rows.assign(order=orders).groupby(["user", "order"]).ngroup())


def are_single_sessions(rows: pd.DataFrame) -> bool:
    """Whether too few users came back for a test, while times tell an order's rows apart."""
    orders = rows.drop_duplicates("order")["user"].value_counts()
    if "time" not in rows or (orders > 1).sum() >= min(ENOUGH_ROWS, len(orders) / 2):
        return False
    return (rows.groupby("order")["time"].nunique() > 1).sum() >= ENOUGH_ROWS


def check_no_crowd(rows: pd.DataFrame, user_ids: pd.Index) -> None:
    """Stop if one id has far more than any customer. The second may be such an id too."""
    if "rating" in rows and "order" not in rows:
        return  # guests buy and click, but one who rates much is a person
    unit, factor = ("orders", 5) if "order" in rows else ("rows", 10)
    counts = (rows.drop_duplicates("order") if "order" in rows else rows)["user"].value_counts()
    least = np.inf
    if len(counts) >= 5:
        least = max(factor * max(counts.iloc[2], 2), counts.sum() / 20)
    if "order" in rows and len(counts) > 1 and label(user_ids[counts.index[0]]) in PLACEHOLDERS:
        least = min(least, 2 * max(counts.iloc[1], 2) + 1)
    crowds = counts[counts >= least]
    if names := ",".join(map(str, user_ids[crowds.index])):
        raise RecbookError(
            f"user {names!r} has {crowds.sum():,} of the {counts.sum():,} {unit}. If that id "
            f"stands for any guest, set --guest={names!r}; if it is one person, --guest=''"
        )
