"""An experiment's measurements, by label, as estimates and as tables."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from recbook.evaluation.intervals import Estimate
from recbook.evaluation.metrics import title
from recbook.evaluation.protocols import Measurements
from recbook.pages.display import Table
from recbook.reproduction.rechecks import UNCHECKED
from recbook.reproduction.runs import Run

RECOMPUTED, UNRECORDED = "✓", "✎"
KEY = {
    RECOMPUTED: "this build retrained it with the first seed, and it matched the record.",
    UNRECORDED: "your own run, not the recorded one.",
}


@dataclass
class Results:
    """`results[label][metric]` is an Estimate. A label is a name, or a (row, column) pair."""

    estimates: dict[Any, dict[str, Estimate]]
    marks: dict[Any, str]

    def __getitem__(self, label: Hashable) -> dict[str, Estimate]:
        return self.estimates[label]

    def series(self, metric: str) -> dict[Any, dict[Any, Estimate]]:
        """For pair labels: row -> column -> estimate."""
        nested: dict[Any, dict[Any, Estimate]] = {}
        for (row, column), found in self.estimates.items():
            if metric in found:
                nested.setdefault(row, {})[column] = found[metric]
        return nested

    def column(self, metric: str) -> dict[Any, Estimate]:
        return {label: found[metric] for label, found in self.estimates.items() if metric in found}

    def curve(self, label: Hashable, metric: str) -> dict[int, Estimate]:
        """The metric after each epoch, from a protocol with `curves`."""
        parts = ((name.partition("/"), found) for name, found in self[label].items())
        return {int(epoch): found for (name, _, epoch), found in parts if epoch and name == metric}

    def table(
        self, headings: Mapping[str, str], folded: bool | str = False, by: str | None = None
    ) -> Table:
        """One row a label, one column for each `heading: metric`. `by` heads the rows."""
        rows = {
            f"{_name(label)} {self.marks[label]}".strip(): {
                heading: cell(found[metric]) if metric in found else ""
                for heading, metric in headings.items()
            }
            for label, found in self.estimates.items()
        }
        frame = pd.DataFrame.from_dict(rows, orient="index").rename_axis(by)
        table = self._table(frame, folded, self.marks)
        unchecked = [heading for heading, metric in headings.items() if metric in UNCHECKED]
        if unchecked and RECOMPUTED in self.marks.values():
            table.note += f" The ✓ does not cover: {', '.join(unchecked)}."
        return table

    def grid(
        self,
        metric: str,
        folded: bool | str = False,
        transpose: bool = False,
        by: str | None = None,
    ) -> Table:
        """One metric, with pair labels spread over rows and columns. `by` heads the rows."""
        marks = self.marks
        if metric in UNCHECKED:
            marks = {label: mark.replace(RECOMPUTED, "") for label, mark in marks.items()}
        rows = {
            row: {c: f"{cell(e)} {marks[row, c]}".strip() for c, e in columns.items()}
            for row, columns in self.series(metric).items()
        }
        frame = pd.DataFrame(list(rows.values()), index=list(rows))
        frame = (frame.T if transpose else frame).rename_axis(by)
        return self._table(frame, folded, marks, f"{title(metric)}. ")

    def _table(self, frame: pd.DataFrame, folded: bool | str, marks: dict, note: str = "") -> Table:
        if frame.map(lambda text: "±" in str(text)).any(axis=None):
            note += "Mean ± 95 % interval (standard deviation over seeds)."
        note += "".join(f" {mark} {KEY[mark]}" for mark in KEY if mark in marks.values())
        prompt = "The numbers behind the figure" if folded is True else folded or ""
        return Table(frame, note, prompt)


def estimates(
    runs: list[Run], found: dict[str, Measurements], at_edges: Callable[[Run], Iterable[str]]
) -> dict[str, Estimate]:
    """One trial's runs, one a seed, as an estimate of each metric."""
    by_seed = {run.model.seed: found[run.identity] for run in runs}
    held_back = frozenset(
        why for run in runs for why in _held_back(run, found[run.identity], at_edges(run))
    )
    dataset, metrics = runs[0].columns["dataset"], {m: 0 for seed in by_seed.values() for m in seed}
    return {
        metric: Estimate({s: m[metric] for s, m in by_seed.items()}, metric, dataset, held_back)
        for metric in metrics
        if all(metric in m for m in by_seed.values())  # a mean never quietly has fewer seeds
    }


def _held_back(run: Run, found: Measurements, at_edges: Iterable[str]) -> Iterator[str]:
    model, dataset = run.columns["model"], run.columns["dataset"]
    if run.protocol.still_improving(run.model, found):
        yield f"{model} was still improving at its epoch cap on {dataset}"
    for name in at_edges:
        setting = name.replace("_", " ")
        yield f"{model}'s best value of {setting} lies at an edge of its grid on {dataset}"


def cell(estimate: Estimate) -> str:
    if estimate.pooled.shifts is None:
        if 0 < estimate.value < 0.001:
            return "under 0.001"
        return f"{estimate.value:,.0f}" if estimate.value >= 100 else f"{estimate.value:.3g}"
    spread = "" if pd.isna(estimate.spread) else f" ({estimate.spread:.3f})"
    return f"{estimate:.3f}" + spread


def _name(label: Hashable) -> str:
    return ", ".join(map(_name, label)) if isinstance(label, tuple) else str(label)
