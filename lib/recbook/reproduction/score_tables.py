"""Estimates as a table with one number a cell, and with their margins folded beneath it."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import pandas as pd

from recbook.evaluation.intervals import Estimate
from recbook.evaluation.metrics import ERRORS
from recbook.pages.display import Table
from recbook.reproduction.rechecks import UNCHECKED

RECOMPUTED, UNRECORDED = "✓", "✎"
KEY = {
    RECOMPUTED: "this build retrained it with the first seed, and it matched the record.",
    UNRECORDED: "your own run, not the recorded one.",
}


class Cell(NamedTuple):
    row: Hashable
    column: Hashable
    estimate: Estimate
    mark: str
    group: Hashable  # it competes with the others of its group and its data set


def as_table(
    cells: list[Cell], note: str, folded: bool | str, by: str | None, contest: bool
) -> Table:
    def frame(text: Callable[[Cell], str]) -> pd.DataFrame:
        rows: dict[Hashable, dict] = {}
        for cell in cells:
            rows.setdefault(cell.row, {})[cell.column] = text(cell).strip()
        return pd.DataFrame(list(rows.values()), index=list(rows)).rename_axis(by)

    prompt = "The numbers behind the figure" if folded is True else folded or ""
    table = Table(frame(_one_number), note, prompt, emphasis=_leaders(cells) if contest else {})
    if table.emphasis:
        table.note += " Bold is the best."
    if "u" in table.emphasis.values():
        table.note += " Underlined is level with it."
    if any(cell.mark == UNRECORDED for cell in cells):
        table.note += f" {UNRECORDED} {KEY[UNRECORDED]}"
    table.note = table.note.strip()
    details = frame(_in_full)
    key = "Mean ± 95 % interval (standard deviation over seeds)."
    if any(_checked(cell) for cell in cells):
        key += f" {RECOMPUTED} {KEY[RECOMPUTED]}"
    if not details.equals(table.frame):
        table.details = Table(details, key, "Margins, seeds and checks")
    return table


def _leaders(cells: list[Cell]) -> dict[tuple, str]:
    """The best of each group, and those whose paired interval does not put them behind it."""
    groups: dict[tuple, list[Cell]] = {}
    for cell in cells:
        if cell.estimate.pooled.shifts is not None:  # a score, and no count or time
            groups.setdefault((cell.group, cell.estimate.dataset), []).append(cell)
    tags = {}
    for rivals in (group for group in groups.values() if len(group) > 1):
        pick = min if rivals[0].estimate.metric in ERRORS else max
        best = pick(rivals, key=lambda cell: cell.estimate.value)
        for cell in rivals:
            gap = best.estimate - cell.estimate
            if gap.low <= 0 <= gap.high:
                tags[cell.row, cell.column] = "u" if gap.value else "b"
    return tags


def _value(estimate: Estimate) -> str:
    if estimate.pooled.shifts is not None:
        return f"{estimate.value:.3f}"
    if 0 < estimate.value < 0.001:
        return "under 0.001"
    return f"{estimate.value:,.0f}" if estimate.value >= 100 else f"{estimate.value:.3g}"


def _one_number(cell: Cell) -> str:
    return f"{_value(cell.estimate)} {cell.mark.replace(RECOMPUTED, '')}"


def _checked(cell: Cell) -> bool:
    return cell.mark == RECOMPUTED and cell.estimate.metric not in UNCHECKED


def _in_full(cell: Cell) -> str:
    estimate, mark = cell.estimate, RECOMPUTED if _checked(cell) else cell.mark.strip(RECOMPUTED)
    if estimate.pooled.shifts is None:
        return f"{_value(estimate)} {mark}"
    spread = "" if pd.isna(estimate.spread) else f" ({estimate.spread:.3f})"
    return f"{estimate:.3f}{spread} {mark}"
