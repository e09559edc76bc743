"""A reader's file as a table, whatever its format."""

import gzip
import io
import json
import re
import zlib
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd
from bs4 import UnicodeDammit
from pyarrow import ArrowException
from python_calamine import CalamineError, CalamineWorkbook

from recbook.errors import RecbookError
from recbook.own_data.reading import delimited, tables
from recbook.own_data.reading.columns import Layout
from recbook.own_data.reading.tables import RawTable

ENCODINGS = ["utf-8", "cp1252"]  # after any byte-order mark


def read_table(path: Path, layout: Layout, encoding: str | None = None) -> RawTable:
    try:
        content = path.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
        if content.startswith(b"PAR1"):
            return _from_parquet(content, layout)
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _from_workbook(content, layout)
        if not content.strip(b"\xef\xbb\xbf \t\r\n"):
            raise RecbookError("the file is empty.")
        text, encoding = (content.decode(encoding), encoding) if encoding else _decode(content)
    except CalamineError as error:
        raise RecbookError(
            "cannot be read as a workbook; if it is a zip file, unpack it."
        ) from error
    except (OSError, EOFError, zlib.error, ArrowException, UnicodeError) as error:
        raise RecbookError(f"cannot be read: {getattr(error, 'strerror', '') or error}") from error
    is_json = re.match(r"[\s\ufeff]*\[?\s*\{", text)
    table = (_from_json if is_json else delimited.from_text)(text.lstrip("\ufeff"), layout)
    return replace(table, form=f"{table.form}, {encoding}")


def _decode(content: bytes) -> tuple[str, str]:
    decoded = UnicodeDammit(content, user_encodings=ENCODINGS)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    guessed = (
        not encoding.startswith(("utf", *ENCODINGS)) or decoded.contains_replacement_characters
    )
    if guessed or "\0" in text[:8]:
        raise RecbookError("this is not text, a workbook or Parquet. If it is, set --encoding.")
    return text, encoding


def _as_text(cell: object) -> str:
    """A spreadsheet stores 7 as 7.0, and so does pandas in a column with a gap."""
    if isinstance(cell, bytes):
        return cell.hex()
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _from_parquet(content: bytes, layout: Layout) -> RawTable:
    frame = pd.read_parquet(io.BytesIO(content), dtype_backend="pyarrow")
    table = tables.from_frame(frame, layout, "Parquet")
    for role in table.cells.columns.intersection(["user", "item"]):
        codes, ids = pd.factorize(table.cells[role])
        labels = pd.Series([*map(_as_text, ids.tolist()), None], dtype="str")  # a gap's code is -1
        table.cells[role] = labels.array[codes]
    return table


def _from_workbook(content: bytes, layout: Layout) -> RawTable:
    book, heads = CalamineWorkbook.from_filelike(io.BytesIO(content)), []
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        rows = enumerate(([_as_text(cell) for cell in row] for row in sheet), start=1)
        heads.append(head := list(islice(rows, tables.HEADER_WITHIN)))
        form = f"sheet {name!r} of {len(book.sheet_names)}"
        if table := tables.from_rows(head, rows, layout, form):
            return replace(table, unit="row")
    raise layout.not_found(tables.likely_header(heads))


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
    table = tables.from_frame(pd.DataFrame(list(records.values())), layout, "JSON")
    return replace(table, cells=table.cells.set_axis(list(records)), unit=unit)
