"""A paper's claim, and the verdict that the records give it."""

from pathlib import Path

import pandas as pd

from recbook.display import Table
from recbook.evaluation.intervals import Estimate
from recbook.reproduction.project import find_root
from recbook.reproduction.records import read_rows

COLUMNS = ["chapter", "claim", "source", "reported", "ours", "low", "high", "verdict"]
COLUMNS += ["test", "spread"]


def verdict(gain: Estimate) -> str:
    """Judge the claim that `gain` is above zero.

    A gain that a rerun on another machine could erase decides nothing, however tight its interval.
    """
    if 0 < abs(gain.value) <= gain.tolerance:
        return "inconclusive"
    if gain.low > 0:
        return "holds"
    return "does not hold" if gain.high <= 0 else "inconclusive"


def judge(
    chapter: str, claim: str, source: str, reported: str, test: str, gain: Estimate | None
) -> dict[str, str]:
    """One row of `claims.csv`. Without a `gain` it is not testable, and `test` says why."""
    row = dict.fromkeys(COLUMNS, "")
    row |= {"chapter": chapter, "claim": claim, "source": source, "reported": reported}
    if gain is None:
        return row | {"test": test, "verdict": "not testable"}
    numbers = {"ours": gain.value, "low": gain.low, "high": gain.high, "spread": gain.spread}
    row |= {name: f"{value:.4f}" for name, value in numbers.items() if pd.notna(value)}
    return row | {"test": test, "verdict": verdict(gain)}


def claims_path(root: Path, chapter: str) -> Path:
    return root / "data" / "results" / f"{chapter}.claims.csv"


def claims_table(rows: list[dict[str, str]], sources: bool = False) -> Table:
    def measured(row: dict[str, str]) -> str:
        text = f"{row['ours']} [{row['low']}, {row['high']}]" if row["ours"] else ""
        return (text + (f" ({row['spread']})" if row["spread"] else "")).replace("-", "−")

    def stated(row: dict[str, str]) -> str:
        origin = f" ({row['source']}. Reported: {row['reported']}.)" if sources else ""
        return row["claim"] + origin

    cells = [(stated(row), row["test"], measured(row), row["verdict"]) for row in rows]
    frame = pd.DataFrame(cells, columns=["Claim", "Our test", "Result", "Verdict"])
    note = "A result above zero supports the claim. [95 % interval] (spread over seeds)"
    return Table(frame.set_index("Claim"), note, prose=True)


def findings(chapter: str) -> Table:
    """The chapter's recorded verdicts. Every build checks that its pages still reach them."""
    return claims_table(read_rows(claims_path(find_root(), chapter)))
