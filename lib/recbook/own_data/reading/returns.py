"""Counts have no weight. They tell a purchase from a return, and from nothing at all."""

import numpy as np
import pandas as pd

from recbook.own_data.reading import other_columns, values
from recbook.own_data.reading.tables import ENOUGH_ROWS, RawTable


def settled(table: RawTable, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.Index]:
    """The rows that stay, and the lines of those among them that stand for a returned item."""
    count = _counts(table, cells := rows.pop("count"))
    table.note(count == 0, f"had 0 in {table.heading('count')!r}, which is no interest: dropped")
    rows, back = rows[count != 0], count[count != 0] < 0
    if not back.any():
        return rows, rows.index[:0]
    if back.mean() > 0.5 and len(rows) >= ENOUGH_ROWS:
        table.doubt(
            "count", "most counts are negative. If they are no returns, set --columns count="
        )
    table.note(back, "held a return: it undoes a purchase, and with none left it is a dislike")
    # An undated return follows all purchases, and an undated purchase comes before all returns.
    steps = pd.DataFrame({"pair": rows.groupby(["user", "item"]).ngroup(), "back": back})
    steps = steps.assign(time=rows.get("time", np.nan))[steps["pair"].isin(steps["pair"][back])]
    steps["time"] = steps["time"].fillna(back.map({True: np.inf, False: -np.inf}))
    steps = steps[::-1].sort_values(["time", "back"], ascending=False)
    kept = _outlasts(count[steps.index], steps["pair"])
    unsure = kept != _outlasts(_counts(table, cells[steps.index], if_decimal=True), steps["pair"])
    table.refuse("count", unsure, "matters to a return, and may mark thousands or decimals")
    lost = steps[~kept.groupby(steps["pair"]).transform("any")].drop_duplicates("pair", keep="last")
    return rows.drop(steps.index[~kept].difference(lost.index)), lost.index


def _counts(table: RawTable, cells: pd.Series, if_decimal: bool = False) -> pd.Series:
    def parse(distinct: pd.Series) -> pd.Series:
        counts = values.counts(values.tidy(distinct), if_decimal)
        table.refuse("count", counts.isna(), "is no number. To ignore it, set --columns count=")
        return counts

    if_empty = 0 if other_columns.is_response(table.heading("count")) else 1
    return values.for_distinct(cells, parse).fillna(if_empty)


def _outlasts(counts: pd.Series, pairs: pd.Series) -> pd.Series:
    """Whether something is left of each purchase, going back in time from a pair's latest row."""
    balance = counts.groupby(pairs).cumsum().round(6)
    highest = balance.clip(lower=0).groupby(pairs).cummax()
    return balance > highest.groupby(pairs).shift(fill_value=0)
