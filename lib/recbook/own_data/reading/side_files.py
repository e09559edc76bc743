"""Two smaller kinds of file: a list of ids, and a model's scores."""

from pathlib import Path

import pandas as pd

from recbook.errors import RecbookError
from recbook.own_data.reading import files, id_columns, limits, values
from recbook.own_data.reading.columns import INTERACTION_NAMES, Columns, Layout
from recbook.own_data.reading.read import opened

SCORE_NAMES = {role: INTERACTION_NAMES[role] for role in ("user", "item")}
SCORE_NAMES["score"] = ["score", "scores prediction pred logit"]


def read_ids(path: Path, encoding: str | None) -> list[str]:
    """One id a line."""
    try:
        text, _ = files.decode(limits.content_of(path), encoding, "--encoding")
    except RecbookError as error:
        raise RecbookError(f"{path.name}: {error}") from error
    lines = list(filter(None, map(str.strip, text.splitlines())))
    if len(lines) > 1 and any(all(sign in line for line in lines) for sign in ",;\t"):
        raise RecbookError(f"{path.name} has several columns. Keep one id a line.")
    return [line[1:-1].replace('""', '"') if line[0] == line[-1] == '"' else line for line in lines]


def read_scores(path: Path, columns: Columns = None) -> pd.DataFrame:
    """`user, item, score`, with no cell empty."""
    with opened(path, Layout(SCORE_NAMES, "--columns", columns), None, []) as table:
        if "score" not in table.places:
            raise RecbookError("there is no score column. Name it with --columns score=NAME.")
        rows = {role: id_columns.cleaned(table, role) for role in ("user", "item")}
        text = values.text_of(table.cells("score")).str.strip()
        text = text[text.str.lower() != "-inf"]
        scores = table.parsed("score", text, values.numbers, "is no score")
        rows["score"] = scores.reindex(table.columns.index, fill_value=float("-inf"))
        for role, cells in rows.items():
            table.refuse(role, cells.isna(), f"is no {role}")
        return pd.DataFrame(rows)
