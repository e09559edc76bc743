"""A paper's claim, and the verdict that the records give it."""

import re
from pathlib import Path

import numpy as np

from recbook.evaluation.intervals import Estimate, mean_of
from recbook.evaluation.metrics import ERRORS, title
from recbook.reproduction.forest import Forest
from recbook.reproduction.project import find_root
from recbook.reproduction.record_files import read_rows

COLUMNS = [
    "chapter", "claim", "main", "source", "reported", "test", "metric", "data", "ours", "low",
    "high", "size", "by_data_set", "verdict", "cause", "finding", "after_a_result", "page",
    "section",
]  # fmt: skip
HOLDS, SMALL, NO_GAIN, FAILS = "holds", "real, but small", "no gain found", "does not hold"
INCONCLUSIVE, NOT_TESTABLE = "inconclusive", "not testable"
MOST_FEASIBLE = 50  # times the data or the seeds
SIZE_OF_A_SCORE, SIZE_OF_AN_ERROR = 0.05, 0.01  # where the paper reports no gain


def verdict(low: float, estimate: float, high: float, size: float) -> str:
    """Judge a gain by its estimate and its interval. `size` is the smallest gain that would matter.

    A claim of "no worse" has a negative size. It holds if a loss of that size is ruled out.
    """
    if size < 0:
        if low > size:
            return HOLDS
        return FAILS if high < 0 and estimate <= size else INCONCLUSIVE
    if low > 0:
        return HOLDS if estimate >= size else SMALL
    if high <= 0:
        return FAILS
    return NO_GAIN if high < size else INCONCLUSIVE


def relative(gain: Estimate, less_is_better: bool) -> Estimate:
    """A difference as a share of the rival's score, set by set. Anything else already is one."""
    if gain.sets:
        return mean_of(relative(part, less_is_better) for part in gain.sets)
    if not gain.sides:
        return gain
    rival = gain.sides[0] if less_is_better else gain.sides[1]
    return gain / Estimate(dict.fromkeys(gain.by_seed, rival.pooled))


def in_percent(gain: Estimate) -> Estimate:
    """A difference in the unit of the verdicts, for a page's prose."""
    return relative(gain, gain.metric in ERRORS) / 0.01


def judge(
    gain: Estimate, reported_gain: float | None, less_is_better: bool, no_worse: bool
) -> dict[str, str]:
    """The measured columns of a row of `claims.csv`."""
    metric, is_error = gain.metric, gain.metric in ERRORS
    size = reported_gain or (SIZE_OF_AN_ERROR if is_error else SIZE_OF_A_SCORE)
    gain, size = relative(gain, less_is_better or is_error), -size if no_worse else size
    found, cause = verdict(gain.low, gain.value, gain.high, size), ""
    if gain.held_back:
        found, cause = INCONCLUSIVE, _in_brief(gain.held_back)
    elif found == INCONCLUSIVE:
        cause = _what_would_decide(gain, size)
    numbers = {"ours": gain.value, "low": gain.low, "high": gain.high, "size": size}
    sets = (f"{part.dataset} {part.value:z.4f} ± {part.margin:.4f}" for part in gain.sets)
    return {name: f"{value:z.4f}" for name, value in numbers.items()} | {
        "metric": title(metric),
        "data": gain.dataset,
        "by_data_set": "; ".join(sets),
        "verdict": found,
        "cause": cause,
        "finding": _disagreement(gain),
    }


def _disagreement(gain: Estimate) -> str:
    gains = [part.dataset for part in gain.sets if part.low > 0]
    losses = [part.dataset for part in gain.sets if part.high < 0]
    if not (gains and losses):
        return ""
    return f"The sets disagree: it gains on {', '.join(gains)}, and loses on {', '.join(losses)}."


def _what_would_decide(gain: Estimate, size: float) -> str:
    """An interval that is narrower than the size always decides."""
    needed = max(np.ceil((2 * gain.large_sample_margin / size) ** 2), 2)
    factor = float(f"{needed:.1g}")  # the margin itself is rough
    if factor > MOST_FEASIBLE:
        return "The interval is far too wide for more data or seeds to decide it."
    what = "test data and seeds" if gain.pooled.margin else "seeds"
    return f"About {factor:,.0f} times the {what} would decide it."


def _in_brief(reasons: frozenset[str]) -> str:
    """Each reason reads "what on data set". Name each `what` once."""
    places: dict[str, list[str]] = {}
    for what, _, dataset in (reason.rpartition(" on ") for reason in sorted(reasons)):
        places.setdefault(what, []).append(dataset)
    return " ".join(f"{what} ({', '.join(where)})." for what, where in places.items())


def anchor(heading: str) -> str:
    """The id that the site gives to a heading."""
    return re.sub(r"[^a-z0-9]+", "-", heading.lower()).strip("-").lstrip("0123456789-")


def claims_path(root: Path, chapter: str) -> Path:
    return root / "data" / "results" / f"{chapter}.claims.csv"


def findings(*chapters: str, first: bool = False) -> Forest:
    """The chapters' main verdicts, or the `first` of each. Every build checks them."""
    rows = []
    for chapter in chapters:
        stored = read_rows(claims_path(find_root(), chapter))
        rows += [row for row in stored if row.get("main") != "no"][: 1 if first else None]
    return Forest(rows, brief=True)
