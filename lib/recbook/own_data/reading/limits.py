"""How large an input may be. Each limit is far above real files, and is checked before the work."""

import io
import re
from collections.abc import Callable
from gzip import GzipFile
from pathlib import Path

from recbook.errors import RecbookError

MOST_BYTES = 4 * 10**9
# Tables pack to between a third and a thirtieth of their size. A small file may pack as it likes.
MOST_PACKING, SMALL = 100, 50 * 10**6
MOST_ROWS = 10**8
MOST_CELLS = 5 * 10**7  # of a sheet, whose empty cells take memory too
MOST_LEVELS = 100
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^>]*(?<!/)>""")


def check_size(size: int, packed: int | None = None) -> None:
    if size > MOST_BYTES:
        raise RecbookError(f"it holds more than {MOST_BYTES // 10**9} GB, which is the limit.")
    if packed is not None and size > max(SMALL, MOST_PACKING * packed):
        raise RecbookError(
            f"it unpacks to more than {MOST_PACKING} times its size, which is the limit."
        )


def content_of(path: Path) -> bytes:
    """The file's bytes, unpacked if it is a gzip. It is read once, so it may be a pipe."""
    check_size(path.stat().st_size)
    with path.open("rb") as file:
        content = _drain(file.read, lambda: None)
    if not content.startswith(b"\x1f\x8b"):
        return content
    packed = io.BytesIO(content)
    return _drain(GzipFile(fileobj=packed).read, packed.tell)


def _drain(read: Callable[[int], bytes], packed: Callable[[], int | None]) -> bytes:
    content = io.BytesIO()
    while content.write(read(2**22)):
        check_size(content.tell(), packed())
    return content.getvalue()


def check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise RecbookError(f"it has {rows:,} rows, and the limit is {MOST_ROWS:,}.")


def check_sheet(xml: bytes) -> None:
    """A sheet is loaded as one rectangle, so a single far cell could take all memory."""
    letters, rows = set(), 0
    for cell in FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    last = max(letters, key=lambda text: (len(text), text), default=b"")
    columns = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(last)))
    if rows * columns > MOST_CELLS:
        raise RecbookError(
            f"a sheet spans {rows:,} rows and {columns:,} columns, and the limit is "
            f"{MOST_CELLS:,} cells. Is there a stray value near {last.decode()}{rows}?"
        )


def levels(value: dict | list) -> int:
    parts = value.values() if isinstance(value, dict) else value
    return 1 + max((levels(part) for part in parts if isinstance(part, dict | list)), default=0)
