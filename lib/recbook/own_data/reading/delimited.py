"""Text with separators. The right one is that under which a header appears."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice

from recbook.errors import RecbookError
from recbook.own_data.reading import tables
from recbook.own_data.reading.columns import Layout
from recbook.own_data.reading.tables import HEADER_WITHIN, RawTable, Row

# Spaces come last: they also occur inside cells, and in a title above the header.
SEPARATORS = {
    "\t": "tabs",
    "::": "::",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    " ": "spaces",
}
STAND_IN = "\x1f"  # for "::", since the csv module takes a single character


def from_text(text: str, layout: Layout) -> RawTable:
    # Joined files repeat their byte-order mark, and some programs write the header as a comment.
    text = text.replace("\ufeff", "").removeprefix("# ")
    heads = {separator: _head(text, separator) for separator in SEPARATORS}
    headed = [s for s, head in heads.items() if any(layout.is_header(row) for _, row in head)]
    if not headed and not layout.positional and len(heads["::"][0][1]) > 2:
        layout = layout.as_movielens(len(heads["::"][0][1]))
    if layout.positional:
        separator = max(heads, key=lambda s: _fit(heads[s], layout.width) / (2 if s == " " else 1))
    elif headed:
        separator = headed[0]
    else:
        raise layout.not_found(tables.likely_header(heads[s] for s in heads if s != " "))
    for quoted in (True, False):
        try:
            rows, form = _split(text, separator, quoted), f"separated by {SEPARATORS[separator]}"
            table = tables.from_rows(list(islice(rows, HEADER_WITHIN)), rows, layout, form)
            break
        except csv.Error as error:
            # Outside CSV proper, many programs write a quotation mark as an ordinary character.
            if separator in ",;":
                raise RecbookError(f"{error}. Is a quotation mark out of place?") from error
    if table is None:
        raise RecbookError("the file has no rows.")
    return table


def _fit(head: list[Row], wanted: int) -> int:
    """How many rows have the same, sufficient number of cells."""
    width, rows = tables.usual_width(head)
    return rows if width >= wanted else 0


def _split(text: str, separator: str, quoted: bool) -> Iterator[Row]:
    if separator == "::":
        text, separator, quoted = text.replace("::", STAND_IN), STAND_IN, False
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(
        io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=""), delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE, skipinitialspace=True, strict=True,
    )  # fmt: skip
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and separator in "\t|" and separator in "".join(row):
                raise csv.Error("a stray quotation mark has swallowed other rows")
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}: {error}") from error


def _head(text: str, separator: str) -> list[Row]:
    """The first rows, each line read alone, so that a stray quotation mark spoils only its own."""
    lines = text[:100_000].replace(separator, STAND_IN).splitlines()[:HEADER_WITHIN] or [""]
    rows = (csv.reader([line], delimiter=STAND_IN, skipinitialspace=True) for line in lines)
    return list(enumerate(chain.from_iterable(rows), start=1))
