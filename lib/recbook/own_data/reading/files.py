"""A reader's file as a table, whatever its format."""

import codecs
import io
import json
import re
import zlib
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import pandas as pd
import pyarrow as pa
import webencodings
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from recbook.errors import RecbookError
from recbook.own_data.reading import delimited, limits, tables, values
from recbook.own_data.reading.columns import Layout
from recbook.own_data.reading.tables import RawTable

# The first line of ML-1M's files, or of ML-100K's u.item.
MOVIELENS = re.compile(rb"\d+(::|\|[^|\n]*\|\d\d-\w{3}-\d{4}\|)")
ERROR_CELL = re.compile(rb"""(<(?:\w+:)?c\s[^>]*?\bt=["'])e(["'])""")


def read_table(path: Path, layout: Layout, encoding: str | None = None) -> RawTable:
    option = layout.option.replace("columns", "encoding")
    try:
        content = limits.content_of(path)
        if content.startswith(b"PAR1"):
            return _from_parquet(content, layout)
        if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return _from_workbook(content, layout)
        text, encoding = decode(content, encoding, option)
        del content  # a large file is not held twice
        text = text.replace("\ufeff", "")  # joined files repeat their byte-order mark
        if not text or text.isspace():
            raise RecbookError("the file is empty.")
        if "\0" in text[:8]:
            raise RecbookError(f"this is no text, workbook or Parquet; or set {option} utf-16-le.")
        # Also below a comment or a code fence, so that the message names that line.
        is_json = re.match(r"((#|//|```).*\n)?([\s\[]*\{|\s*\[\s*\[)", text)
        table = (_from_json if is_json else delimited.from_text)(text, layout)
    except (CalamineError, BadZipFile) as error:
        raise RecbookError(
            "cannot be read as a workbook; if it is a zip file, unpack it."
        ) from error
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise RecbookError(f"cannot be read: {getattr(error, 'strerror', '') or error}") from error
    table.form += f", {encoding}"
    return table


def decode(content: bytes, encoding: str | None, option: str) -> tuple[str, str]:
    """A byte-order mark comes first, then `encoding`, then UTF-8."""
    named = webencodings.Encoding(encoding or "utf-8", codecs.lookup(encoding or "utf-8"))
    try:
        text, used = webencodings.decode(content, named, "strict")
    except UnicodeDecodeError as error:
        if not encoding and MOVIELENS.match(content):  # its later editions are UTF-8
            return content.decode("latin-1"), "latin-1"
        before = error.object[: error.start].decode(error.encoding, "replace")
        line = 1 + len(re.findall(r"\r\n?|\n", before))
        raise RecbookError(
            f"line {line}: can't decode byte {error.object[error.start]:#04x} as {named.name}. "
            f"Mend it, or set {option} cp1252 (Western), cp1250 (Central European), cp1251 "
            "(Cyrillic), cp1254 (Turkish), gbk (Chinese), cp932 (Japanese) or another."
        ) from error
    return text, used.name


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
    for role in table.places.keys() & {"user", "item", "order", "title"}:
        cells = table.columns[place := table.places[role][0]]
        if not pa.types.is_nested(pa.array(cells.head(1)).type):
            table.columns[place] = values.for_distinct(cells, values.all_as_text)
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
        content = _checked_xlsx(content)
    book, heads = CalamineWorkbook.from_filelike(io.BytesIO(content)), []
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    for name in names:
        sheet = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        rows = enumerate(([values.as_text(cell) for cell in row] for row in sheet), start=1)
        heads.append(head := list(islice(rows, tables.HEADER_WITHIN)))
        header, above = tables.find_header(head, layout)
        if header:
            columns = tables.padded([*head[above:], *rows], len(header))
            form = f"sheet {name!r} of {len(names)}"
            return tables.without_filler(RawTable(columns, header, layout, form, "row"))
    raise layout.not_found(tables.likely_header(heads))


def _checked_xlsx(content: bytes) -> bytes:
    """Within the limits, and with errors such as #DIV/0! as text: the parser gives them empty."""
    with ZipFile(io.BytesIO(content)) as archive, ZipFile(changed := io.BytesIO(), "w") as copy:
        limits.check_size(sum(member.file_size for member in archive.infolist()), len(content))
        for name in archive.namelist():
            limits.check_sheet(xml := archive.read(name))
            copy.writestr(name, ERROR_CELL.sub(rb"\1str\2", xml))
    return changed.getvalue()


def _from_json(text: str, layout: Layout) -> RawTable:
    is_array = re.match(r"\s*\[", text)
    records = {}
    for line, source in enumerate([text] if is_array else io.StringIO(text, None), start=1):
        try:
            if source.strip():  # numbers stay text, so that a long id loses no digit
                records[line] = json.loads(source, parse_int=str, parse_float=str)
                brackets = source.count("{") + source.count("[")
                if (
                    brackets > limits.MOST_LEVELS
                    and limits.levels(records[line]) > limits.MOST_LEVELS
                ):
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
    has_emoji = re.search(r"\\u[dD][89a-fA-F]", text)
    for line, record in records.items():
        if not isinstance(record, dict):
            raise RecbookError(f"{unit} {line} is not a JSON object.")
        if has_emoji and re.search("[\ud800-\udfff]", json.dumps(record, ensure_ascii=False)):
            raise RecbookError(f"{unit} {line} holds half a character, such as \\ud83d alone.")
    table = tables.from_frame(pd.DataFrame(list(records.values())), layout, "JSON")
    table.columns.index, table.unit = pd.Index(list(records)), unit
    return table
