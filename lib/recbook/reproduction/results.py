"""An experiment's measurements, by label, as estimates and as tables."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from recbook.evaluation.intervals import Estimate
from recbook.evaluation.metrics import title
from recbook.evaluation.protocols import Measurements
from recbook.pages.display import Table
from recbook.reproduction.runs import Run
from recbook.reproduction.score_tables import Cell, as_table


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
        self,
        headings: Mapping[str, str],
        folded: bool | str = False,
        by: str | None = None,
        contest: bool = True,
    ) -> Table:
        """One row a label, one column for each `heading: metric`. `by` heads the rows.

        In a `contest`, the best on each data set is marked, and so are those level with it.
        """
        cells = [
            Cell(_name(label), heading, found[metric], self.marks[label], heading)
            for label, found in self.estimates.items()
            for heading, metric in headings.items()
            if metric in found
        ]
        return as_table(cells, "", folded, by, contest)

    def grid(
        self,
        metric: str,
        folded: bool | str = False,
        transpose: bool = False,
        by: str | None = None,
        contest: bool = True,
    ) -> Table:
        """One metric, with pair labels spread over rows and columns. `by` heads the rows.

        In a `contest`, the labels that share their second part compete.
        """
        cells = []
        for (first, second), found in self.column(metric).items():
            row, column = (second, first) if transpose else (first, second)
            cells.append(Cell(row, column, found, self.marks[first, second], second))
        return as_table(cells, f"{title(metric)}.", folded, by, contest)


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


def _name(label: Hashable) -> str:
    return ", ".join(map(_name, label)) if isinstance(label, tuple) else str(label)
