"""The experiment runner that notebooks call."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from tqdm import tqdm

from recbook.data import Dataset
from recbook.data.download import fetch
from recbook.display import Table, say
from recbook.errors import DataUnavailable, RecbookError
from recbook.evaluation.intervals import Estimate
from recbook.evaluation.protocols import Measurements, Protocol
from recbook.models import Model
from recbook.models.settings import require_choice
from recbook.reproduction import claims, workers
from recbook.reproduction.project import Context, Report, find_root
from recbook.reproduction.records import Records, record_id, run_id
from recbook.reproduction.results import RECOMPUTED, UNRECORDED, Results
from recbook.reproduction.runs import Run

PROFILES = ("quick", "full")


@dataclass(frozen=True)
class Trial:
    """A model to run once for each of `seeds` seeds; or one model a seed, as `tune` returns."""

    dataset: str | Dataset
    protocol: Protocol
    model: Model | Sequence[Model]
    seeds: int = 5

    def runs(self) -> list[Run]:
        models = [self.model] * self.seeds if isinstance(self.model, Model) else self.model
        return [Run(self.dataset, self.protocol, replace(m, seed=s)) for s, m in enumerate(models)]


def variants(model: Model, **choices: Sequence[Any]) -> list[Model]:
    """`model` with every combination of the given settings."""
    return [replace(model, **dict(zip(choices, values))) for values in product(*choices.values())]


class Lab:
    """Runs a chapter's experiments, or reads them from its records and spot-checks them."""

    def __init__(self, chapter: str, profile: str = "quick") -> None:
        require_choice("profile", profile, *PROFILES)
        self.chapter, self.profile = chapter, profile
        self.root, self.context, self.report = find_root(), Context.from_environment(), Report()
        self.records = Records(self.root, chapter)
        self.strict = self.context.strict
        self.recording = profile == "full" and self.context.as_published

    def run(
        self,
        experiment: str,
        trials: Mapping[Any, Trial],
        recheck: Iterable[Hashable] | None = None,
    ) -> Results:
        """Measure every trial. Whatever has no record is trained.

        The quick profile also retrains the first seed of the labels in `recheck` (by default the
        first of each kind of model), and fails if that contradicts the record.
        """
        runs = {label: trial.runs() for label, trial in trials.items()}
        found, fresh = self._gather(experiment, [run for group in runs.values() for run in group])
        marks = {
            label: UNRECORDED if any(run_id(run.columns) in fresh for run in group) else ""
            for label, group in runs.items()
        }
        if UNRECORDED in marks.values():
            say("**Your settings have no record, so this is your own run, not the recorded one.**")
        if recheck is None:
            recheck = {type(runs[label][0].model): label for label in reversed(runs)}.values()
        if self.profile == "quick":
            checks = {label: runs[label][0] for label in recheck if not marks[label]}
            checks = {label: run for label, run in checks.items() if self.available(run.dataset)}
            self._recheck(experiment, list(checks.values()), found)
            marks |= dict.fromkeys(checks, RECOMPUTED)
        self._save_report()
        return Results({label: _estimates(group, found) for label, group in runs.items()}, marks)

    def tune(
        self,
        dataset: str | Dataset,
        protocol: Protocol,
        candidates: Sequence[Model],
        metric: str,
        seeds: int = 5,
    ) -> list[Model]:
        """The best candidate on validation data, for each seed.

        Seeds choose separately because one fold's training rows are the other folds' test rows.
        """
        require_choice("metric", metric, "mae", "ndcg")
        protocol = replace(protocol, validation=True)
        trials = {n: Trial(dataset, protocol, model, seeds) for n, model in enumerate(candidates)}
        scores = self.run("tuning", trials, recheck=[]).column(metric)
        best = min if metric == "mae" else max
        return [
            candidates[best(scores, key=lambda n: scores[n].by_seed[seed].value)]
            for seed in range(seeds)
        ]

    def claim(
        self, claim: str, *, source: str, reported: str, test: str, gain: Estimate | None = None
    ) -> None:
        """Judge a claim that is true if `gain` is above zero."""
        row = claims.judge(self.chapter, claim, source, reported, test, gain)
        self.report.claims = [r for r in self.report.claims if r["claim"] != claim] + [row]
        self._save_report()

    def verdicts(self) -> Table:
        return claims.claims_table(self.report.claims)

    def _gather(self, experiment: str, runs: list[Run]) -> tuple[dict[str, Measurements], set[str]]:
        """Every run's measurements by run id, and the ids of those that stay unrecorded."""
        found, wanted = {}, {}
        for run in runs:
            self.report.used.append(record_id(experiment, run.columns))
            if recorded := self.records.get(experiment, run):
                found[run_id(run.columns)] = recorded
            elif self.recording and (twin := self.records.elsewhere(run)):
                found[run_id(run.columns)] = self.records.add(
                    experiment, run, twin.measurements, {}
                )
            else:
                wanted[run_id(run.columns)] = run
        if wanted and self.context.as_published and not self.recording:
            raise RecbookError(
                f"'{experiment}' has no record of {next(iter(wanted.values())).columns}. "
                f"Add it with: recbook run {self.chapter} --profile full"
            )
        for name in {run.dataset for run in wanted.values() if isinstance(run.dataset, str)}:
            fetch(name)
        for run, measured, machine in self._execute(
            experiment, [(run, None) for run in wanted.values()]
        ):
            if self.recording:
                measured = self.records.add(experiment, run, measured, machine)
                self.report.added += 1
            found[run_id(run.columns)] = measured
        return found, set() if self.recording else set(wanted)

    def _recheck(self, experiment: str, runs: list[Run], found: dict[str, Measurements]) -> None:
        epochs = [found[run_id(run.columns)].get("epochs") for run in runs]
        tasks = [(run, int(chosen.value) if chosen else None) for run, chosen in zip(runs, epochs)]
        for run, measured, _ in self._execute(experiment, tasks):
            recorded = found[run_id(run.columns)]
            tolerance = run.model.tolerance
            for metric in sorted(measured.keys() - {"seconds"}):
                now = measured[metric].value
                then = recorded[metric].value if metric in recorded else float("nan")
                if not abs(now - then) <= tolerance * max(1, abs(then)):
                    raise RecbookError(
                        f"{run.columns['model']} left its record in '{experiment}': {metric} is "
                        f"{now:.5f}, but {self.records.path.name} has {then:.5f} (tolerance "
                        f"{tolerance}). The run: {run.columns}"
                    )
            self.report.rechecked += 1

    def _execute(
        self, experiment: str, tasks: list[workers.Task]
    ) -> Iterator[tuple[Run, Measurements, dict]]:
        if not tasks:
            return
        context = self.context
        finished = workers.train(tasks, self.root / "_build/cache", context.jobs, context.scheduler)
        with tqdm(finished, experiment, len(tasks), leave=False, unit="run") as bar:
            for result in bar:
                yield result
                bar.set_postfix_str(context.outlook(len(self.records.records)), refresh=False)

    def available(self, dataset: str | Dataset) -> bool:
        """Whether the data can be had. If not, the page says so once."""
        if not isinstance(dataset, str):
            return True
        if dataset not in self.context.missing:
            try:
                return bool(fetch(dataset))
            except DataUnavailable as error:
                if self.strict:
                    raise
                self.context.missing[dataset] = str(error)
        if dataset not in self.report.missing:
            self.report.missing[dataset] = self.context.missing[dataset]
            say(f"**This page's {dataset} rows are as recorded.** {self.context.missing[dataset]}")
        return False

    def _save_report(self) -> None:
        if self.context.report:
            self.report.save(Path(self.context.report))


def _estimates(runs: list[Run], found: dict[str, Measurements]) -> dict[str, Estimate]:
    by_seed = {run.model.seed: found[run_id(run.columns)] for run in runs}
    return {
        metric: Estimate(
            {seed: m[metric] for seed, m in by_seed.items() if metric in m}, runs[0].model.tolerance
        )
        for metric in by_seed[0]
    }
