"""A table as it was saved, and what was found out about it. Row labels are line numbers."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from recbook.errors import RecbookError
from recbook.own_data.reading import values
from recbook.own_data.reading.columns import ONE_PAIR_A_ROW, Layout

Row = tuple[int, list[str]]
HEADER_WITHIN = 50  # rows
ENOUGH_ROWS = 10  # to judge by shares


@dataclass
class RawTable:
    columns: pd.DataFrame  # labelled by their positions
    header: Sequence[str]
    layout: Layout
    form: str
    unit: str = "line"
    short_lines: list[int] = field(default_factory=list)  # those with fewer cells than is usual
    notices: list[str] = field(default_factory=list)  # for sharing, so they name no user or order

    def __post_init__(self) -> None:
        self.places = self.layout.find(self.header)

    def heading(self, role: str) -> str:
        return "+".join(self.header[place].strip() for place in self.places[role])

    def cells(self, role: str) -> pd.Series:
        """The role's column, or its columns joined."""
        cells, *others = (self.columns[place] for place in self.places[role])
        for other in map(values.text_of, others):
            first = values.text_of(cells)
            if role == "time":
                cells = (first.str.removesuffix(" 00:00:00") + " " + other).where(first != "")
            else:
                cells = (first + " - " + other).mask((first == "") | (other == ""), first + other)
        return cells

    def sample(self, place: int) -> pd.Series:
        return values.tidy(values.text_of(self.columns[place].head(1000)))

    @property
    def unused(self) -> dict[int, str]:
        used = {place for places in self.places.values() for place in places}
        return {n: name.strip() for n, name in enumerate(self.header) if n not in used}

    def note(self, rows: pd.Series | np.ndarray, what: str) -> None:
        if count := int(rows.sum()):
            self.notices.append(f"{count:,} {'row' if count == 1 else 'rows'} {what}.")

    def bad_value(self, role: str, line: int, problem: str) -> RecbookError:
        value = str(self.cells(role)[line])[:60]
        return RecbookError(
            f"{self.unit} {line}: {self.heading(role)!r} is {value!r}, which {problem}."
        )

    def refuse(self, role: str, bad: pd.Series, problem: str) -> None:
        if bad.any():
            raise self.bad_value(role, bad.idxmax(), problem)

    def parsed(self, role: str, text: pd.Series, parse: Callable, problem: str) -> pd.Series:
        """The role's `text` as numbers. Stop at a cell that gives none, or may give two."""
        try:
            numbers = parse(text) if len(text) else text.astype(float)
        except values.Ambiguous as doubt:
            raise self.bad_value(role, doubt.args[0], f"is ambiguous: {doubt.args[1]}") from None
        self.refuse(role, numbers.isna(), problem)
        return numbers

    def doubt(self, role: str, problem: str) -> None:
        """Stop, unless the reader has chosen the role's column."""
        if not self.layout.states(role):
            option = self.layout.to_state(role, self.heading(role))
            raise RecbookError(f"{problem}. To read it as it is, set {option}")


def from_frame(frame: pd.DataFrame, layout: Layout, form: str = "DataFrame") -> RawTable:
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    columns = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))
    return RawTable(columns, list(map(str, frame.columns)), layout, form, "row")


def find_header(head: list[Row], layout: Layout) -> tuple[list[str], int]:
    """The headings, if there are any, and how many rows stand above the data."""
    # Even where the columns are stated by position, a row of usual headings is no data.
    above = next((n + 1 for n, (_, row) in enumerate(head) if layout.is_header(row)), 0)
    if not layout.positional or not head:
        return head[above - 1][1] if above else [], above
    if len({len(row) for _, row in head[above:] if len(row) >= layout.width}) > 2:
        raise RecbookError(f"its rows differ in length. {ONE_PAIR_A_ROW}")
    return [f"column {n + 1}" for n in range(max(layout.width, usual_width(head)[0]))], above


def padded(rows: Iterable[Row], width: int) -> pd.DataFrame:
    """Rows that may have any length, as columns."""
    kept = {}
    for line, row in rows:
        if "".join(row[width:]).strip():
            raise RecbookError(
                f"line {line} has {len(row)} cells where {width} are expected. "
                f"A cell that holds the separator must be in quotation marks. {ONE_PAIR_A_ROW}"
            )
        kept[line] = row[:width] + [""] * (width - len(row))
    return pd.DataFrame(list(kept.values()), pd.Index(kept, int), range(width), "str")


def without_filler(table: RawTable) -> RawTable:
    """Without blank rows, the header that joined files repeat, and a last row of totals."""
    blank, repeat = True, True
    for place, *_ in table.places.values():
        blank &= table.columns[place].str.strip() == ""
        repeat &= table.columns[place] == table.header[place]
    if (filler := pd.Series(blank | repeat)).any():
        table.columns = table.columns[~filler]
    totals = table.columns[0].tail(1).str.fullmatch(r"(?i) *(grand )?totals?:? *")
    table.note(totals, "held totals: dropped")
    table.columns = table.columns[:-1] if totals.any() else table.columns
    return table


def usual_width(head: list[Row]) -> tuple[int, int]:
    """The commonest number of cells in a row that has several, and how many rows have it."""
    widths = Counter(len(row) for _, row in head if len(row) > 1)
    return max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))


def likely_header(heads: Iterable[list[Row]]) -> list[str]:
    return max((row for head in heads for _, row in head[:10]), key=len, default=[])
