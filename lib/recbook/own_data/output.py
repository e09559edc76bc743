"""Writing a command's result: whole or not at all, and never as a spreadsheet formula."""

import csv
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

from recbook.atomic import write_atomically
from recbook.errors import RecbookError

FORMULA, NEGATIVE_NUMBER = r"[=+\-@＝＋－＠]", r"-\d+(\.\d+)?"


def check_target(target: Path, suffixes: tuple[str, ...], inputs: Iterable[str | None]) -> None:
    """Refuse a target that cannot work, before any time is spent on training."""
    for source in (Path(name).expanduser() for name in inputs if name):
        if target.is_file() and source.exists() and target.samefile(source):
            raise RecbookError(f"{target} is an input. Choose another name for the output.")
    if target.is_dir():
        raise RecbookError(f"Cannot write {target}: it is a folder.")
    if is_stream(target):
        return
    if target.suffix.lower() not in suffixes:
        raise RecbookError(f"{target.name} must end in one of: {' '.join(suffixes).strip()}.")
    if target.exists() and not os.access(target, os.W_OK):
        raise RecbookError(f"Cannot write {target}: it is read-only.")
    try:
        tempfile.TemporaryFile(dir=target.resolve().parent).close()
    except OSError as error:
        raise RecbookError(f"Cannot write {target}: {error.strerror}.") from error


def is_stream(target: Path) -> bool:
    """A pipe, a device, or a file that the shell has opened, as `/dev/stdout` may be."""
    if not target.exists():
        return False
    opened = any(os.path.samestat(target.stat(), os.fstat(number)) for number in (1, 2))
    return opened or not target.is_file() or target.parent.resolve().match("/proc/*/fd")


def table_bytes(table: pd.DataFrame, suffix: str) -> bytes:
    if suffix == ".parquet":
        return table.to_parquet(index=False)
    if suffix in (".json", ".jsonl"):
        return table.to_json(orient="records", lines=suffix == ".jsonl", force_ascii=False).encode()
    table, quoting = table.copy(), csv.QUOTE_MINIMAL
    for name in table.columns.difference(["rank", "score"]):
        ids = table[name].astype("str").fillna("")
        risky = ids.str.match(FORMULA) & ~ids.str.fullmatch(NEGATIVE_NUMBER)
        # Some spreadsheets also start a new cell at one of these, even inside quotation marks.
        ids = ids.str.replace(rf"([;\t\r\n][\s\"]*)({FORMULA})", r"\1'\2", regex=True)
        table[name] = ids.mask(risky, "'" + ids)
        if ids.str.contains("\r").any():  # the csv module would leave it bare
            quoting = csv.QUOTE_NONNUMERIC
    text = table.to_csv(index=False, lineterminator="\n", float_format="%.6g", quoting=quoting)
    return text.encode()


def vector_bytes(vectors: pd.DataFrame, suffix: str) -> bytes:
    if suffix == ".parquet":
        return table_bytes(
            pd.DataFrame({"item": vectors.index, "vector": list(vectors.values)}), suffix
        )
    from recbook.models.word2vec import save_vectors

    try:
        return saved_bytes(lambda path: save_vectors(vectors, path))
    except ValueError as error:
        raise RecbookError(f"{error} Write a .parquet file instead.") from error


def saved_bytes(save: Callable[[Path], None]) -> bytes:
    """What `save` writes to a file, for a target that may be a stream."""
    with tempfile.TemporaryDirectory() as scratch:
        save(path := Path(scratch, "saved"))
        return path.read_bytes()


def write_whole(target: Path | None, content: bytes) -> None:
    """Replace the file `target`, or add to a stream; with no target, to standard output."""
    if target is None:
        sys.stdout.flush()
        # A full disk takes part of a write without an error, and refuses only the next.
        stream, rest = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer), memoryview(content)
        while rest:
            rest = rest[stream.write(rest) or 0 :]
    elif is_stream(target):
        with target.open("ab") as stream:
            stream.write(content)
    else:
        write_atomically(target, content)
