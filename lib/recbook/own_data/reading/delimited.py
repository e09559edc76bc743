"""Text with separators. The right one is that under which a header appears."""

import csv
import io
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from recbook.own_data.reading import other_columns, quoting, tables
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
STAND_IN = "\x1f"  # for "::", since the parsers take a single character
LONGEST_ROW = 2**24  # bytes


def from_text(text: str, layout: Layout) -> RawTable:
    text = text.removeprefix("# ")  # some programs write the header as a comment
    lines = io.StringIO(text[:100_000], newline="").readlines()[:HEADER_WITHIN] or [""]
    heads = {separator: _head(lines, separator) for separator in SEPARATORS}
    headed = [s for s, head in heads.items() if any(_is_header(row, s, layout) for _, row in head)]
    if not headed and not layout.positional and len(heads["::"][0][1]) > 2:
        layout = layout.as_movielens(len(heads["::"][0][1]))
    if layout.positional:
        separator = max(heads, key=lambda s: _fit(heads[s], layout.width) / (2 if s == " " else 1))
    elif headed:
        separator = headed[0]
    else:
        raise layout.not_found(tables.likely_header(heads[s] for s in heads if s != " "))
    header, above = tables.find_header(heads[separator], layout)
    form, first_line = f"separated by {SEPARATORS[separator]}", above + 1
    width = tables.usual_width(heads[separator][max(above - 1, 0) :])[0]
    held = other_columns.worth_holding(header, heads[separator], layout)
    text = text[sum(map(len, lines[:above])) :]
    if separator == "::":
        text, separator = text.replace("::", STAND_IN), STAND_IN
    else:
        text = quoting.regular(text, separator, width, first_line)
    body = text.encode() or b"\n"
    del text
    columns, short_lines = _parse(body, separator, len(header), held, width, first_line)
    return tables.without_filler(RawTable(columns, header, layout, form, "line", short_lines))


def _is_header(row: list[str], separator: str, layout: Layout) -> bool:
    """Split at spaces, `Shop User ID,Line Item Code` would seem to name a user and an item."""
    return layout.is_header(row) and not (separator == " " and {*",;|\t"} & {*"".join(row)})


def _fit(head: list[Row], wanted: int) -> int:
    """How many rows have the same, sufficient number of cells."""
    width, rows = tables.usual_width(head)
    return rows if width >= wanted else 0


def _head(lines: list[str], separator: str) -> list[Row]:
    """The first rows, each line read alone, so that a stray quotation mark spoils only its own."""
    lines = [line.rstrip("\r\n") for line in lines]
    if separator == "::":
        return list(enumerate((line.split("::") for line in lines), start=1))
    rows = (csv.reader([line], delimiter=separator, skipinitialspace=True) for line in lines)
    return list(enumerate(chain.from_iterable(rows), start=1))


def _parse(
    body: bytes, separator: str, headings: int, held: list[int], usual: int, first_line: int
) -> tuple[pd.DataFrame, list[int]]:
    """The `held` columns, and the short lines. Arrow reads all rows that have the `usual` width."""
    names, quoted, uneven = list(map(str, range(max(usual, 1)))), separator != STAND_IN, {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    parsed = arrow_csv.read_csv(
        pa.py_buffer(body),
        # With threads, Arrow does not know a row's number.
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=LONGEST_ROW),
        arrow_csv.ParseOptions(
            delimiter=separator, quote_char='"' if quoted else False, newlines_in_values=True,
            ignore_empty_lines=False, invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()),
            include_columns=[name for n, name in enumerate(names) if n in held or n >= headings],
        ),
    ).to_pandas().rename(columns=int)  # fmt: skip
    csv.field_size_limit(LONGEST_ROW)
    style: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    dialect = csv.reader([], delimiter=separator, quoting=style, skipinitialspace=True).dialect
    lines = first_line + _line_offsets(body, len(parsed) + len(uneven), dialect)
    parsed.index = np.delete(lines, list(uneven)) if uneven else lines
    rows = list(zip(lines[list(uneven)].tolist(), csv.reader(uneven.values(), dialect)))
    for place in range(headings, usual):  # from separators at each line's end; a value raises
        filled = parsed[place][parsed[place].str.strip() != ""]
        tables.padded(((line, [cell] * usual) for line, cell in filled.items()), headings)
    cells = parsed.reindex(columns=held, fill_value="").astype("str")
    if rows:
        cells = pd.concat([cells, tables.padded(rows, headings)[held]]).sort_index()
    whole = min(usual, headings)
    return cells, [line for line, row in rows if len(row) < whole and "".join(row).strip()]


def _line_offsets(body: bytes, rows: int, dialect: Any) -> pd.Index:
    """How many lines stand above each row: a quoted cell may take several."""
    if rows == body.count(b"\n", 0, -1) + 1:  # the last line may lack its break
        return pd.RangeIndex(rows)
    reader = csv.reader(io.TextIOWrapper(io.BytesIO(body), "utf-8", newline=""), dialect)
    return pd.Index([0, *(reader.line_num for _ in reader)][:-1])
