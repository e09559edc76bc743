"""A reader's file as a table, whatever its format."""

import io
import json
import math
import re
import zlib
from dataclasses import replace
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

import charset_normalizer
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from recbook.errors import RecbookError
from recbook.own_data.reading import delimited, limits, tables, values
from recbook.own_data.reading.columns import Layout
from recbook.own_data.reading.tables import RawTable

# The encodings, and how odd the text may look in each. Bytes are never valid Unicode by chance,
# but nearly all are valid Windows-1252. With more candidates the library misreads real files.
MOST_MESS = {"utf_8": math.inf, "utf_16": math.inf, "cp1252": 0.002}
SAMPLES, SAMPLE_BYTES = 16, 16_384  # the library's own few samples miss most garbled words


def read_table(path: Path, layout: Layout, encoding: str | None = None) -> RawTable:
    try:
        content = limits.content_of(path)
        if content.startswith(b"PAR1"):
            return _from_parquet(content, layout)
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _from_workbook(content, layout)
        text, encoding = (content.decode(encoding), encoding) if encoding else _decode(content)
        del content  # a large file is not held twice
        text = text.replace("\ufeff", "")  # joined files repeat their byte-order mark
        if not text or text.isspace():
            raise RecbookError("the file is empty.")
        if "\0" in text[:8]:
            raise RecbookError("this is not text, a workbook or Parquet. If it is, set --encoding.")
        # Also below a comment or a code fence, so that the message names that line.
        is_json = re.match(r"((#|//|```).*\n)?([\s\[]*\{|\s*\[\s*\[)", text)
        table = (_from_json if is_json else delimited.from_text)(text, layout)
    except (CalamineError, BadZipFile) as error:
        raise RecbookError(
            "cannot be read as a workbook; if it is a zip file, unpack it."
        ) from error
    except (OSError, EOFError, zlib.error, pa.ArrowException, UnicodeError) as error:
        raise RecbookError(f"cannot be read: {getattr(error, 'strerror', '') or error}") from error
    return replace(table, form=f"{table.form}, {encoding}")


def _decode(content: bytes) -> tuple[str, str]:
    readings = charset_normalizer.from_bytes(
        content,
        SAMPLES,
        SAMPLE_BYTES,
        threshold=math.inf,
        cp_isolation=list(MOST_MESS),
        preemptive_behaviour=False,
    )
    decoded = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if decoded is None or decoded.chaos > MOST_MESS[decoded.encoding]:
        raise RecbookError(
            "this is not UTF-8, or it has a damaged byte. If it is text, set --encoding: such as "
            "cp1252 (Western), cp1251 (Russian) or cp932 (Japanese); utf-8 shows the bad byte."
        )
    return str(decoded), decoded.encoding.replace("_", "-")


def _from_parquet(content: bytes, layout: Layout) -> RawTable:
    from pyarrow import parquet

    file = parquet.ParquetFile(io.BytesIO(content), arrow_extensions_enabled=True)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    limits.check_size(sum(group.total_byte_size for group in groups), len(content))
    limits.check_rows(file.metadata.num_rows)
    stored = file.read()
    columns = list(map(_plain, stored.columns))
    frame = pa.table(columns, stored.column_names, metadata=stored.schema.metadata).to_pandas(
        types_mapper=pd.ArrowDtype
    )
    table = tables.from_frame(frame, layout, "Parquet")
    for role in table.cells.columns.intersection(["user", "item", "order", "title"]):
        if not pa.types.is_nested(pa.array(table.cells[role].head(1)).type):
            table.cells[role] = values.for_distinct(table.cells[role], values.all_as_text)
    return table


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    """The same values in a type that pandas can work on."""
    if column.type == pa.uuid():
        return pa.array([cell and str(cell) for cell in column.to_pylist()], pa.large_string())
    if pa.types.is_string_view(column.type):
        return column.cast(pa.large_string())
    return column.cast(pa.large_binary()) if pa.types.is_binary_view(column.type) else column


def _from_workbook(content: bytes, layout: Layout) -> RawTable:
    if content.startswith(b"PK"):
        limits.check_workbook(content)
    book, heads = CalamineWorkbook.from_filelike(io.BytesIO(content)), []
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    for name in names:
        sheet = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        rows = enumerate(([values.as_text(cell) for cell in row] for row in sheet), start=1)
        heads.append(head := list(islice(rows, tables.HEADER_WITHIN)))
        if header := tables.Header.find(head, layout):
            body = header.cells([*head[header.rows :], *rows])
            return header.table(body, f"sheet {name!r} of {len(names)}", "row")
    raise layout.not_found(tables.likely_header(heads))


def _from_json(text: str, layout: Layout) -> RawTable:
    is_array = re.match(r"\s*\[", text)
    records = {}
    for line, source in enumerate([text] if is_array else io.StringIO(text, None), start=1):
        try:
            if source.strip():  # numbers stay text, so that a long id loses no digit
                records[line] = json.loads(source, parse_int=str, parse_float=str)
                brackets = source.count("{") + source.count("[")
                if brackets > limits.MOST_LEVELS and limits.too_deep(records[line]):
                    raise RecursionError
        except json.JSONDecodeError as error:
            place = error.lineno if is_array else line
            raise RecbookError(f"line {place} is not JSON: {error.msg}.") from error
        except RecursionError:
            raise RecbookError(
                f"it is nested more than {limits.MOST_LEVELS} levels deep, which is the limit."
            ) from None
    records = dict(enumerate(records[1], start=1)) if is_array else records
    unit = "record" if is_array else "line"
    for line, record in records.items():
        if not isinstance(record, dict):
            raise RecbookError(f"{unit} {line} is not a JSON object.")
    table = tables.from_frame(pd.DataFrame(list(records.values())), layout, "JSON")
    return replace(table, cells=table.cells.set_axis(list(records)), unit=unit)
