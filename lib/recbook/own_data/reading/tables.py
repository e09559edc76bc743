"""From rows of cells to a table of the wanted columns. Row labels are line numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from recbook.errors import RecbookError
from recbook.own_data.reading.columns import ONE_PAIR_A_ROW, Layout

Row = tuple[int, list[str]]
HEADER_WITHIN = 50  # rows


@dataclass
class RawTable:
    """The wanted columns under the names of their roles, and how they were found."""

    cells: pd.DataFrame
    header: Sequence[str]
    places: dict[str, int]  # role -> position in the header
    form: str
    unit: str = "line"
    short_lines: list[int] = field(default_factory=list)  # those with fewer cells than is usual

    @property
    def headings(self) -> dict[str, str]:
        return {role: self.header[place].strip() for role, place in self.places.items()}

    @property
    def unused(self) -> list[str]:
        used = self.places.values()
        return [name for n, name in enumerate(self.header) if name.strip() and n not in used]

    def bad_value(self, role: str, line: int, problem: str) -> RecbookError:
        value = str(self.cells[role][line])[:60]
        return RecbookError(
            f"{self.unit} {line}: {self.headings[role]!r} is {value!r}, which {problem}."
        )

    def refuse(self, role: str, bad: pd.Series, problem: str) -> None:
        if bad.any():
            raise self.bad_value(role, bad.idxmax(), problem)


@dataclass(frozen=True)
class Header:
    names: list[str]
    places: dict[str, int]
    rows: int  # how many stand above the data

    @classmethod
    def find(cls, head: list[Row], layout: Layout) -> Self | None:
        # Even where the columns are stated by position, a row of usual headings is no data.
        rows = next((n + 1 for n, (_, row) in enumerate(head) if layout.is_header(row)), 0)
        names = head[rows - 1][1] if rows else []
        if layout.positional:
            if len({len(row) for _, row in head[rows:] if len(row) >= layout.width}) > 2:
                raise RecbookError(f"its rows differ in length. {ONE_PAIR_A_ROW}")
            names = [f"column {n + 1}" for n in range(max(layout.width, usual_width(head)[0]))]
        places = layout.find(names) if head else None
        return cls(names, places, rows) if places else None

    def cells(self, rows: Iterable[Row]) -> pd.DataFrame:
        """The wanted cells of rows that may have any length."""
        width, kept = len(self.names), {}
        for line, row in rows:
            if "".join(row[width:]).strip():
                raise RecbookError(
                    f"line {line} has {len(row)} cells where {width} are expected. "
                    f"A cell that holds the separator must be in quotation marks. {ONE_PAIR_A_ROW}"
                )
            kept[line] = [row[place] if place < len(row) else "" for place in self.places.values()]
        return pd.DataFrame(list(kept.values()), pd.Index(kept, int), list(self.places), "str")

    def table(self, cells: pd.DataFrame, form: str, unit: str = "line") -> RawTable:
        """Without the blank rows, and the header that joined files repeat."""
        blank, repeat = True, True
        for role, place in self.places.items():
            blank &= cells[role].str.strip() == ""
            repeat &= cells[role] == self.names[place]
        dropped = pd.Series(blank | repeat)
        cells = cells[~dropped] if dropped.any() else cells
        return RawTable(cells, self.names, self.places, form, unit)


def from_frame(frame: pd.DataFrame, layout: Layout, form: str = "DataFrame") -> RawTable:
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    header = list(map(str, frame.columns))
    if not (places := layout.find(header)):
        raise layout.not_found(header)
    cells = frame.iloc[:, list(places.values())].set_axis(list(places), axis=1)
    return RawTable(cells.set_axis(range(1, len(cells) + 1)), header, places, form, "row")


def usual_width(head: list[Row]) -> tuple[int, int]:
    """The commonest number of cells in a row that has several, and how many rows have it."""
    widths = Counter(len(row) for _, row in head if len(row) > 1)
    return max(widths.items(), key=lambda pair: pair[::-1], default=(0, 0))


def likely_header(heads: Iterable[list[Row]]) -> list[str]:
    return max((row for head in heads for _, row in head[:10]), key=len, default=[])
