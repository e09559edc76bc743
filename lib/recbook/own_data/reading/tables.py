"""From rows of cells to a table of the wanted columns. Row labels are line numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

import pandas as pd

from recbook.errors import RecbookError
from recbook.own_data.reading.columns import Layout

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
    short_lines: list[int] = field(default_factory=list)

    @property
    def headings(self) -> dict[str, str]:
        return {role: self.header[place].strip() for role, place in self.places.items()}

    @property
    def unused(self) -> list[str]:
        used = self.places.values()
        return [name for n, name in enumerate(self.header) if name.strip() and n not in used]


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


def from_rows(head: list[Row], rest: Iterable[Row], layout: Layout, form: str) -> RawTable | None:
    """The wanted columns below the header; None if `head` holds no header."""
    # Even where the columns are stated by position, a row of usual headings is no data.
    below = next((n + 1 for n, (_, row) in enumerate(head) if layout.is_header(row)), 0)
    header = head[below - 1][1] if below else []
    if layout.positional:
        header = [f"column {n + 1}" for n in range(max(layout.width, usual_width(head)[0]))]
    if not (head and (places := layout.find(header))):
        return None
    width, rows, parts, short_lines = len(header), chain(head[below:], rest), [], []
    while chunk := list(islice(rows, 100_000)):  # in chunks, as Python's lists are bulky
        kept = {}
        for line, row in chunk:
            if len(row) > width and "".join(row[width:]).strip():
                raise RecbookError(
                    f"line {line} has {len(row)} cells where {width} are expected. "
                    "A cell that holds the separator must be in quotation marks."
                )
            if row != header and "".join(row).strip():
                kept[line] = row + [""] * (width - len(row))
                if len(row) <= max(places.values()):
                    short_lines.append(line)
        columns = {role: [row[place] for row in kept.values()] for role, place in places.items()}
        parts.append(pd.DataFrame(columns, pd.Index(kept, int), dtype="str"))
    cells = pd.concat(parts) if parts else pd.DataFrame(columns=list(places))
    return RawTable(cells, header, places, form, short_lines=short_lines)
