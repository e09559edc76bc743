"""The experiment runner that notebooks call."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from recbook.data import Dataset
from recbook.evaluation.intervals import Estimate
from recbook.evaluation.protocols import Protocol
from recbook.evaluation.search import search
from recbook.models.base import Model, TorchModel
from recbook.models.settings import require_choice
from recbook.pages.display import say
from recbook.reproduction import claims
from recbook.reproduction.forest import Forest
from recbook.reproduction.project import Context, NotebookLog, find_root
from recbook.reproduction.results import RECOMPUTED, UNRECORDED, Results, estimates
from recbook.reproduction.runs import Run
from recbook.reproduction.workbench import Workbench

PROFILES = ("quick", "full")


@dataclass(frozen=True)
class Trial:
    """A model to run once for each of `seeds` seeds; or one model a seed, as `tune` returns."""

    dataset: str | Dataset
    protocol: Protocol
    model: Model | Sequence[Model]
    seeds: int = 5

    def runs(self, device: str | None = None) -> list[Run]:
        models = [self.model] * self.seeds if isinstance(self.model, Model) else self.model
        models = [
            replace(m, device=device) if device and isinstance(m, TorchModel) else m for m in models
        ]
        return [Run(self.dataset, self.protocol, replace(m, seed=s)) for s, m in enumerate(models)]


class Lab:
    """Runs a chapter's experiments, or reads them from its records and spot-checks them.

    While a tuning's best setting lies at an edge of its grid, the grid grows there, up to `widen`
    times for every model alike.
    """

    def __init__(self, chapter: str, profile: str = "quick", widen: int = 0) -> None:
        require_choice("profile", profile, *PROFILES)
        self.chapter, self.profile, self.widen = chapter, profile, widen
        self.context, self.log = Context.from_environment(), NotebookLog()
        self.bench = Workbench(find_root(), chapter, profile, self.context, self.log)

    def run(
        self,
        experiment: str,
        trials: Mapping[Any, Trial],
        recheck: Iterable[Hashable] | None = None,
    ) -> Results:
        """Measure every trial. Whatever has no record is trained.

        The quick profile checks one fingerprint for each kind of setting. It also retrains the
        first seed of the labels in `recheck` (by default the first of each kind of model). It
        fails if either contradicts the record.
        """
        runs = {label: trial.runs(self.context.device) for label, trial in trials.items()}
        found, fresh = self.bench.gather(experiment, [r for group in runs.values() for r in group])
        marks = {
            label: UNRECORDED if any(run.identity in fresh for run in group) else ""
            for label, group in runs.items()
        }
        if fresh:
            say("**Your settings have no record, so this is your own run, not the recorded one.**")
        if recheck is None:
            recheck = {type(runs[label][0].model): label for label in reversed(runs)}.values()
        if self.profile == "quick":
            firsts = {label: group[0] for label, group in runs.items() if not marks[label]}
            again = {label: firsts[label] for label in recheck if not marks[label]}
            again = {label: run for label, run in again.items() if self.available(run.dataset)}
            self.bench.check_fingerprints(experiment, [*again.values()], [*firsts.values()])
            whole = self.bench.retrain(experiment, [*again.values()])
            marks |= {label: RECOMPUTED for label, run in again.items() if run.identity in whole}
        self._save_log()
        return Results({label: estimates(group, found) for label, group in runs.items()}, marks)

    def tune(
        self,
        dataset: str | Dataset,
        protocol: Protocol,
        candidates: Sequence[Model],
        metric: str,
        seeds: int = 5,
        most: Mapping[str, float] | None = None,
        widen: int | None = None,
    ) -> list[Model]:
        """The best candidate on validation data, for each seed.

        `most` gives any setting's largest value that the data allow, past which no grid grows.
        `widen` takes the place of the lab's own for this search.
        Seeds choose separately because one fold's training rows are the other folds' test rows.
        """
        require_choice("metric", metric, "mae", "ndcg")
        protocol = replace(protocol, validation=True)
        widen = self.widen if widen is None else widen

        def validate(seed: int, models: Sequence[Model]) -> list[float]:
            trials = [Trial(dataset, protocol, model, seed + 1) for model in models]
            runs = [trial.runs(self.context.device)[seed] for trial in trials]
            found, fresh = self.bench.gather("tuning", runs)
            if self.profile == "quick":
                recorded = [run for run in runs if run.identity not in fresh]
                self.bench.check_fingerprints("tuning", [], recorded)
            return [found[run.identity][metric].value for run in runs]

        chosen = [
            search(candidates, partial(validate, s), metric, widen, most) for s in range(seeds)
        ]
        self._save_log()
        return chosen

    def claim(
        self,
        claim: str,
        *,
        source: str = "",
        reported: str = "",
        test: str,
        gain: Estimate | None = None,
        reported_gain: float | None = None,
        section: str = "",
        main: bool = True,
        less_is_better: bool = False,
        no_worse: bool = False,
    ) -> None:
        """Judge a claim that is true if `gain`, a difference or a `mean_of` some, is above zero.

        The gain is taken as a share of the rival's score. `reported_gain` is the smallest such
        share that the paper reports. `section` is the heading of the evidence on this page.
        A claim has one `main` test, and its further tests are not counted. Without a `gain` it
        is not testable, and `test` says why. Errors are known to be `less_is_better`.
        With `no_worse`, the claim is only that there is no loss that matters.
        """
        row = dict.fromkeys(claims.COLUMNS, "") | {
            "chapter": self.chapter, "claim": claim, "main": "yes" if main else "no",
            "source": source, "reported": reported, "test": test,
            "verdict": claims.NOT_TESTABLE, "section": claims.anchor(section),
        }  # fmt: skip
        if gain is not None:
            row |= claims.judge(gain, reported_gain, less_is_better, no_worse)
        same = ["claim", "main"] if main else ["claim", "test"]
        others = [r for r in self.log.claims if any(r[name] != row[name] for name in same)]
        self.log.claims = [*others, row]
        self._save_log()

    def verdicts(self) -> Forest:
        """The claims that this page has judged."""
        return Forest(self.log.claims)

    def available(self, dataset: str | Dataset) -> bool:
        """Whether the data can be had. If not, the page says so once."""
        return self.bench.available(dataset)

    def _save_log(self) -> None:
        if self.context.log:
            self.log.save(Path(self.context.log))
