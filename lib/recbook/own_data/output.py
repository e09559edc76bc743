"""Writing a command's result: whole or not at all, and never as a spreadsheet formula."""

import csv
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from recbook.atomic import write_atomically
from recbook.errors import RecbookError

TABLE_SUFFIXES = (".csv", ".json", ".jsonl", ".parquet", "")
FORMULA, NEGATIVE_NUMBER = r"[=+\-@＝＋－＠]", r"-\d+(\.\d+)?"


def check_target(target: Path, suffixes: tuple[str, ...], inputs: Iterable[str | None]) -> None:
    """Refuse a target that cannot work, before any time is spent on training."""
    if target.suffix.lower() not in suffixes:
        raise RecbookError(f"{target.name} must end in one of: {' '.join(suffixes).strip()}.")
    if target.is_dir() or not target.resolve().parent.is_dir():
        raise RecbookError(f"Cannot write {target}: it is a folder, or its folder does not exist.")
    for source in filter(None, inputs):
        if target.exists() and Path(source).exists() and target.samefile(source):
            raise RecbookError(f"{target} is an input. Choose another name for the output.")


def table_bytes(table: pd.DataFrame, suffix: str) -> bytes:
    if suffix == ".parquet":
        return table.to_parquet(index=False)
    if suffix in (".json", ".jsonl"):
        return table.to_json(orient="records", lines=suffix == ".jsonl", force_ascii=False).encode()
    table, quoting = table.copy(), csv.QUOTE_MINIMAL
    for name in table.columns[:2]:
        ids = table[name].astype("str")
        risky = ids.str.match(FORMULA) & ~ids.str.fullmatch(NEGATIVE_NUMBER)
        # Some spreadsheets also start a new cell at one of these, even inside quotation marks.
        ids = ids.str.replace(rf"([;\t\r\n][\s\"]*)({FORMULA})", r"\1'\2", regex=True)
        table[name] = ids.mask(risky, "'" + ids)
        if ids.str.contains("\r").any():  # the csv module would leave it bare
            quoting = csv.QUOTE_NONNUMERIC
    text = table.to_csv(index=False, lineterminator="\n", float_format="%.6g", quoting=quoting)
    return text.encode()


def write_whole(target: Path, content: bytes) -> None:
    if target.exists() and not target.is_file():  # a pipe or a device
        target.write_bytes(content)
        return
    write_atomically(target, content)
