"""The experiment runner that notebooks call."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from recbook.data import Dataset
from recbook.evaluation.intervals import Estimate
from recbook.evaluation.protocols import Measurements, Protocol
from recbook.evaluation.search import Choice, search
from recbook.models.base import Model, TorchModel
from recbook.pages.display import say
from recbook.reproduction import claims
from recbook.reproduction.forest import Forest
from recbook.reproduction.project import Context, NotebookLog, find_root
from recbook.reproduction.rechecks import chosen_epoch
from recbook.reproduction.results import Results, estimates
from recbook.reproduction.runs import Run
from recbook.reproduction.score_tables import RECOMPUTED, UNRECORDED
from recbook.reproduction.workbench import Workbench

PROFILES = ("quick", "full")


@dataclass(frozen=True)
class Trial:
    """A model to run once for each of `seeds` seeds; or one model a seed, as `tune` returns."""

    dataset: str | Dataset
    protocol: Protocol
    model: Model | Sequence[Model]
    seeds: int = 5
    first_seed: int = 0

    def runs(self, device: str | None = None) -> list[Run]:
        models = [self.model] * self.seeds if isinstance(self.model, Model) else self.model
        models = [
            replace(m, device=device) if device and isinstance(m, TorchModel) else m for m in models
        ]
        seeded = (replace(model, seed=seed) for seed, model in enumerate(models, self.first_seed))
        return [Run(self.dataset, self.protocol, model) for model in seeded]


class Lab:
    """Runs a chapter's experiments, or reads them from its records and spot-checks them.

    While a tuning's best setting lies at an edge of its grid, the grid grows there, up to `widen`
    times for every model alike.
    """

    def __init__(self, chapter: str, profile: str = "quick", widen: int = 0) -> None:
        if profile not in PROFILES:
            raise ValueError(f"profile must be one of {PROFILES}, not {profile!r}.")
        self.chapter, self.profile, self.widen = chapter, profile, widen
        self.context, self.log = Context.from_environment(), NotebookLog()
        self.bench = Workbench(find_root(), chapter, profile, self.context, self.log)
        self.choices: list[tuple[str, Choice]] = []  # of its searches, by data set

    def run(
        self,
        experiment: str,
        trials: Mapping[Any, Trial],
        recheck: Iterable[Hashable] | None = None,
    ) -> Results:
        """Measure every trial. Whatever has no record is trained.

        One fingerprint is checked for each kind of setting. The quick profile also retrains the
        first seed of the labels in `recheck` (by default the first of each kind of model). It is
        an error if either contradicts the record.
        """
        runs = {label: trial.runs(self.context.device) for label, trial in trials.items()}
        if recheck is None:
            recheck = {type(runs[label][0].model): label for label in reversed(runs)}.values()
        again = {label: runs[label][0] for label in recheck if self.profile == "quick"}
        every = [run for group in runs.values() for run in group]
        found, fresh = self.bench.gather(experiment, every, [*again.values()])
        marks = {
            label: UNRECORDED if any(run.identity in fresh for run in group) else ""
            for label, group in runs.items()
        }
        if fresh:
            say("**Your settings have no record, so this is your own run, not the recorded one.**")
        again = {label: run for label, run in again.items() if not marks[label]}
        whole = self.bench.retrain(experiment, [*again.values()])
        marks |= {label: RECOMPUTED for label, run in again.items() if run.identity in whole}
        self._save_log()
        measured = {label: estimates(group, found, self.at_edges) for label, group in runs.items()}
        return Results(measured, marks)

    def tune(
        self,
        dataset: str | Dataset,
        protocol: Protocol,
        candidates: Sequence[Model],
        metric: str | None = None,
        seeds: int = 5,
        most: Mapping[str, float] | None = None,
        widen: int | None = None,
    ) -> list[Model]:
        """The best candidate on validation data, for each seed.

        `metric`, such as "recall@20", takes the place of the protocol's own.
        `most` gives any setting's largest value that the data allow, past which no grid grows.
        `widen` takes the place of the lab's own for this search.
        Seeds choose separately because one fold's training rows are the other folds' test rows.
        """
        protocol = replace(protocol, validation=True, metric=metric or protocol.metric)
        widen = self.widen if widen is None else widen

        def validate(seed: int, models: Sequence[Model]) -> list[Measurements]:
            trials = [Trial(dataset, protocol, model, seed + 1) for model in models]
            runs = [trial.runs(self.context.device)[seed] for trial in trials]
            found, _ = self.bench.gather("tuning", runs)
            return [found[run.identity] for run in runs]

        def scores(seed: int, models: Sequence[Model]) -> list[float]:
            return [found[protocol.metric].value for found in validate(seed, models)]

        chosen = []
        for seed in range(seeds):
            choice = search(candidates, partial(scores, seed), protocol.metric, widen, most)
            self.choices.append((dataset if isinstance(dataset, str) else dataset.name, choice))
            best = choice.model
            # A test run that does not validate must be told when to stop.
            if not protocol.validates_too and (epoch := chosen_epoch(validate(seed, [best])[0])):
                best = replace(best, epochs=epoch)  # type: ignore[call-arg]
            chosen.append(best)
        self._save_log()
        return chosen

    def at_edges(self, run: Run) -> list[str]:
        """The settings of this run that a search left at an edge of its grid.

        A run may vary a tuned model, so it is held against the choice that it is most like.
        """
        settings = run.model.settings()
        choices = [
            choice
            for dataset, choice in self.choices
            if dataset == run.columns["dataset"] and type(choice.model) is type(run.model)
        ]

        def likeness(choice: Choice) -> int:
            return sum(settings[name] == value for name, value in choice.model.settings().items())

        edges = max(choices, key=likeness).at_edges if choices else {}
        return [name for name, value in edges.items() if settings[name] == value]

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
        finding: str = "",
        after_a_result: bool = False,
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
        The main test's `finding` is one plain sentence, with its condition, that a reader may
        quote. Set `after_a_result` if the test was chosen or changed once a result had been seen.
        """
        row = dict.fromkeys(claims.COLUMNS, "") | {
            "chapter": self.chapter, "claim": claim, "main": "yes" if main else "no",
            "source": source, "reported": reported, "test": test,
            "verdict": claims.NOT_TESTABLE, "section": claims.anchor(section),
            "after_a_result": "yes" if after_a_result else "",
        }  # fmt: skip
        if gain is not None:
            row |= claims.judge(gain, reported_gain, less_is_better, no_worse)
        row["finding"] = f"{finding} {row['finding']}".strip() if main else ""
        same = ["claim", "main"] if main else ["claim", "test"]
        others = [r for r in self.log.claims if any(r[name] != row[name] for name in same)]
        self.log.claims = [*others, row]
        self._save_log()

    def judge(self, claim: str, tests: Mapping[str, Estimate], **about: Any) -> Forest:
        """A claim's tests by name, the main one first. Returns its verdict, to show in place.

        `about` is as for `claim`. With `main=False`, all are further tests.
        """
        for n, (test, gain) in enumerate(tests.items()):
            further: dict[str, Any] = {"main": False, "after_a_result": False} if n else {}
            self.claim(claim, test=test, gain=gain, **about | further)
        rows = [row for row in self.log.claims if row["claim"] == claim and row["test"] in tests]
        return Forest(rows, key=False)

    def verdicts(self) -> Forest:
        """The claims that this page has judged."""
        return Forest(self.log.claims)

    def main_verdicts(self) -> list[str]:
        """For a page to hold its findings against."""
        return [row["verdict"] for row in self.log.claims if row["main"] == "yes"]

    def available(self, dataset: str | Dataset) -> bool:
        """Whether the data can be had. If not, the page says so once."""
        found = self.bench.available(dataset)
        self._save_log()
        return found

    def _save_log(self) -> None:
        if self.context.log:
            self.log.save(Path(self.context.log))
