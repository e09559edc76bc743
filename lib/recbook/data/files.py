"""A reader's file as a table of text, whatever its format. Row labels are line numbers."""

import csv
import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import pandas as pd
from bs4 import UnicodeDammit
from pyarrow import ArrowException
from python_calamine import CalamineError, CalamineWorkbook

from recbook.data.columns import Layout
from recbook.errors import RecbookError

Rows = Iterator[tuple[int, list[str]]]
SEPARATORS = {
    ",": "commas",
    "\t": "tabs",
    ";": "semicolons",
    "|": "bars",
    "::": "::",
    " ": "spaces",
}
DOUBLE_COLON = "\x1f"  # stands in for "::", since the csv module takes a single character
ENCODINGS = ["utf-8", "cp1252"]  # after any byte-order mark
HEADER_WITHIN = 50  # rows


@dataclass
class RawTable:
    """The wanted columns under the names of their roles, and how they were found."""

    cells: pd.DataFrame
    headings: dict[str, str]  # role -> the column's own name
    form: str
    unit: str = "line"


def read_table(path: Path, layout: Layout, encoding: str | None = None) -> RawTable:
    try:
        content = path.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
        if content.startswith(b"PAR1"):
            frame = pd.read_parquet(io.BytesIO(content), dtype_backend="pyarrow")
            table = from_frame(frame, layout, "Parquet")
            labels = table.cells.columns.intersection(["user", "item"])
            table.cells[labels] = table.cells[labels].astype("string")
            return table
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _from_workbook(content, layout)
    except (OSError, EOFError, zlib.error, ArrowException, CalamineError) as error:
        raise RecbookError(f"cannot be read: {getattr(error, 'strerror', '') or error}") from error
    if not content.strip(b"\xef\xbb\xbf \t\r\n"):
        raise RecbookError("the file is empty.")
    decoded = UnicodeDammit(content, [encoding] if encoding else [], user_encodings=ENCODINGS)
    text = decoded.unicode_markup or ""
    if decoded.contains_replacement_characters or "\0" in text[:8]:
        raise RecbookError("this is not text, a workbook or Parquet. If it is, set --encoding.")
    is_json = text[:1000].lstrip().startswith("{") or ".json" in path.name.lower()
    table = _from_json(text, layout) if is_json else _from_delimited(text, layout)
    table.form += f", {decoded.original_encoding}"
    return table


def from_frame(frame: pd.DataFrame, layout: Layout, form: str = "DataFrame") -> RawTable:
    if any(name is not None and name not in frame for name in frame.index.names):
        frame = frame.reset_index()
    names = list(map(str, frame.columns))
    places = layout.find(names)
    if places is None:
        raise layout.not_found(names)
    cells = frame.iloc[:, list(places.values())].set_axis(list(places), axis=1)
    headings = {role: names[place] for role, place in places.items()}
    return RawTable(cells.set_axis(range(1, len(cells) + 1)), headings, form, "row")


def _from_json(text: str, layout: Layout) -> RawTable:
    is_array = text[:1000].lstrip().startswith("[")
    records = {}
    for line, source in enumerate([text] if is_array else io.StringIO(text, None), start=1):
        try:
            if source.strip():  # numbers stay text, so that a long id loses no digit
                records[line] = json.loads(source, parse_int=str, parse_float=str)
        except json.JSONDecodeError as error:
            place = error.lineno if is_array else line
            raise RecbookError(f"line {place} is not JSON: {error.msg}.") from error
    records = dict(enumerate(records[1], start=1)) if is_array else records
    unit = "record" if is_array else "line"
    for line, record in records.items():
        if not isinstance(record, dict):
            raise RecbookError(f"{unit} {line} is not a JSON object.")
    table = from_frame(pd.DataFrame(list(records.values())), layout, "JSON")
    return RawTable(table.cells.set_axis(list(records)), table.headings, table.form, unit)


def _from_workbook(content: bytes, layout: Layout) -> RawTable:
    def as_text(cell: object) -> str:  # a spreadsheet stores 7 as 7.0
        return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)

    book, heads = CalamineWorkbook.from_filelike(io.BytesIO(content)), []
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        rows = enumerate(([as_text(cell) for cell in row] for row in sheet), start=1)
        heads.append(head := list(islice(rows, HEADER_WITHIN)))
        if table := _from_rows(head, rows, layout):
            return RawTable(*table, f"sheet {name!r} of {len(book.sheet_names)}", "row")
    raise layout.not_found(_likely_header(heads))


def _from_delimited(text: str, layout: Layout) -> RawTable:
    """The separator is the one under which a header appears, or the stated columns fit."""
    heads = {separator: _head(text, separator) for separator in SEPARATORS}
    headed = [s for s, head in heads.items() if any(layout.is_header(row) for _, row in head)]
    if not headed and not layout.positional and heads["::"] and len(heads["::"][0][1]) > 2:
        layout = layout.as_movielens(len(heads["::"][0][1]))
    if layout.positional:
        separator = max(heads, key=lambda s: sum(len(row) == layout.width for _, row in heads[s]))
    elif headed:
        # A title such as "user item ratings" can pass for a header under spaces, which come last.
        separator = headed[0]
    else:
        raise layout.not_found(_likely_header([heads[s] for s in heads if s != " "]))
    for quoted in (True, False):
        try:
            rows = _split(text, separator, quoted)
            table = _from_rows(list(islice(rows, HEADER_WITHIN)), rows, layout)
            break
        except csv.Error as error:
            # Outside CSV proper, many programs write a quotation mark as an ordinary character.
            if separator in ",;":
                raise RecbookError(f"{error}. Is a quotation mark unclosed?") from error
    if table is None:
        raise RecbookError("the file has no rows.")
    return RawTable(*table, f"separated by {SEPARATORS[separator]}")


def _split(text: str, separator: str, quoted: bool) -> Rows:
    if separator == "::":
        text, separator, quoted = text.replace("::", DOUBLE_COLON), DOUBLE_COLON, False
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(
        io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=""), delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE, skipinitialspace=True, strict=True,
    )  # fmt: skip
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"line {line}: {error}") from error


def _head(text: str, separator: str) -> list[tuple[int, list[str]]]:
    """The first rows, each line read alone, so that a stray quotation mark spoils only its own."""
    lines = text[:100_000].replace(separator, DOUBLE_COLON).splitlines()[:HEADER_WITHIN]
    rows = (csv.reader([line], delimiter=DOUBLE_COLON, skipinitialspace=True) for line in lines)
    return list(enumerate(chain.from_iterable(rows), start=1))


def _likely_header(heads: list[list[tuple[int, list[str]]]]) -> list[str]:
    return max((row for head in heads for _, row in head[:10]), key=len, default=[])


def _from_rows(
    head: list[tuple[int, list[str]]], rest: Iterable[tuple[int, list[str]]], layout: Layout
) -> tuple[pd.DataFrame, dict[str, str]] | None:
    """The wanted columns below the header; None if `head` holds no header."""
    if layout.positional:
        header, below = [f"column {n + 1}" for n in range(layout.width)], 0
    else:
        below = next((n + 1 for n, (_, row) in enumerate(head) if layout.is_header(row)), 0)
        header = head[below - 1][1] if below else []
    if not (head and (places := layout.find(header))):
        return None
    width, rows, parts = len(header), chain(head[below:], rest), []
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
        columns = {role: [row[place] for row in kept.values()] for role, place in places.items()}
        parts.append(pd.DataFrame(columns, pd.Index(kept, int), dtype="str"))
    cells = pd.concat(parts) if parts else pd.DataFrame(columns=list(places))
    return cells, {role: header[place].strip() for role, place in places.items()}
