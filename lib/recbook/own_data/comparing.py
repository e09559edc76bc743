"""Every model that a reader's data allow, tuned alike and put to the book's strict test."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import joblib

from recbook.errors import RecbookError
from recbook.evaluation.census import Facts
from recbook.evaluation.early_stopping import most_epochs
from recbook.evaluation.intervals import Estimate
from recbook.evaluation.latest_fifth import LatestFifth, LogSplit
from recbook.evaluation.metrics import Metric
from recbook.own_data import trials as trial
from recbook.own_data.comparison import Comparison
from recbook.own_data.contenders import Contender, Entries, contender, labelled
from recbook.own_data.presets import METRICS, TRIALS
from recbook.own_data.reading.read import OwnData
from recbook.own_data.waiting import announce
from recbook.own_data.workers import Failure, outcomes
from recbook.progress import Progress

FEWEST_USERS = 10
MANY_REPEATS = 0.1  # of the hidden rows
WORTH_WORKERS = 15_000  # rows


def compare(
    own: OwnData,
    models: Entries | None,
    *,
    trials: int | None,
    metric: str,
    cutoff: int,
    same_sitting: bool,
    seed: int,
    device: str,
    jobs: int | None,
    scheduler: str | None,
) -> Comparison:
    """The work of `recbook.compare`, which gives the arguments their meanings and defaults."""
    if metric not in METRICS:
        raise RecbookError(f"Unknown metric {metric!r}. Choose from: {', '.join(METRICS)}.")
    for name, number in {"trials": trials, "cutoff": cutoff, "jobs": jobs}.items():
        if number is not None and not (isinstance(number, int) and number > 0):
            raise RecbookError(f"{name} must be a whole number from 1, not {number!r}.")
    entries = labelled(models)
    grids = [len(entry) for entry in entries.values() if isinstance(entry, list)]
    trials = trials or max([TRIALS, *grids])  # the baselines get as many tries as a reader's model
    protocol = LatestFifth(metric=f"{metric}@{cutoff}", pause=not same_sitting)
    if len(protocol.split(own).users) < FEWEST_USERS:
        protocol = replace(protocol, pause=False)
    test = _large_enough(protocol.split(own), own)
    validation = replace(protocol, validation=True).split(own)
    if len(validation.users) < FEWEST_USERS:
        trials = 1
    found = Comparison(own, protocol, test, same_sitting, metric, cutoff, seed, device, trials)
    facts = Facts.of(own.interactions, own.items)
    for name, entry in entries.items():
        try:
            entered = contender(entry, facts, trials, seed, device)
            announce(name, entered.candidates[0], own.interactions)
            found.contenders[name] = entered
        except RecbookError as reason:
            found.left_out[name] = str(reason)
    searched = {
        name: entered
        for name, entered in found.contenders.items()
        if len(validation.users) >= FEWEST_USERS
        and (len(entered.candidates) > 1 or (trials > 1 and most_epochs(entered.candidates[0])))
    }
    if jobs is None:
        # Workers also keep a model that is killed for its memory from ending the comparison.
        in_workers = len(own.interactions) > WORTH_WORKERS and not grids
        jobs = min(2, joblib.cpu_count()) if in_workers else 1
    work = sum(c.cost * len(c.candidates) for c in searched.values())
    with Progress("Comparing", work + sum(c.cost for c in found.contenders.values())) as progress:
        runner = _Runner(found.contenders, progress, jobs, scheduler)
        _tune(found, searched, validation, runner)
        _test(found, runner)
    if "popular" not in found.scores:
        raise RecbookError(f"Not even popular could be tested. {found.left_out['popular']}")
    if found.left_out and len(found.scores) == 1:
        reasons = " ".join(f"{name}: {why}" for name, why in found.left_out.items())
        hint = f" {own.time_hint}" if own.time_hint else ""
        raise RecbookError(f"No model that was asked for could be tested. {reasons}{hint}")
    if test.repeats >= MANY_REPEATS:
        found.buy_it_again = Estimate({seed: trial.buy_it_again(protocol, test)})
    return found


def _large_enough(test: LogSplit, own: OwnData) -> LogSplit:
    if (users := len(test.users)) < FEWEST_USERS:
        dated = own.log.rows.columns.intersection(["time", "order"])
        rows = f"rows that differ in {' and '.join(dated)}" if len(dated) else "rows"
        hint = f" To split at random, set --columns {'=,'.join(dated)}=" if len(dated) else ""
        raise RecbookError(
            f"Too little data to split: {users} users can be tested, of {FEWEST_USERS} needed. "
            f"Each needs two {rows}, and a hidden one on an item that someone else has.{hint}"
        )
    return test


@dataclass
class _Runner:
    contenders: dict[str, Contender]
    progress: Progress
    jobs: int
    scheduler: str | None

    def run(self, verb: str, calls: dict[tuple[str, int], Callable]) -> dict[tuple[str, int], Any]:
        # The slowest go first, so that no core waits for them at the end.
        keys, done = sorted(calls, key=lambda key: -self.contenders[key[0]].cost), {}
        for number, outcome in outcomes([calls[key] for key in keys], self.jobs, self.scheduler):
            name, _ = key = keys[number]
            done[key] = outcome
            self.progress.advance(self.contenders[name].cost, f"{verb} {name}")
        return {key: done[key] for key in calls}


def _tune(
    found: Comparison, searched: dict[str, Contender], validation: LogSplit, runner: _Runner
) -> None:
    """All models' candidates run as one batch, which a cluster can spread widely."""
    calls: dict[tuple[str, int], Callable] = {
        (name, number): partial(trial.validate, model, found.protocol, validation)
        for name, entered in searched.items()
        for number, model in enumerate(entered.candidates)
    }
    for (name, number), outcome in runner.run("tried", calls).items():
        searched[name].tried[number] = outcome
    for name, entered in searched.items():
        failures = [outcome for outcome in entered.tried.values() if isinstance(outcome, Failure)]
        if len(failures) == len(entered.tried):
            found.left_out[name] = failures[0].reason
        else:
            entered.choose(found.metric)


def _test(found: Comparison, runner: _Runner) -> None:
    calls: dict[tuple[str, int], Callable] = {}
    for name, entered in found.contenders.items():
        if name not in found.left_out:
            task = found.protocol, found.split
            calls[name, entered.choice] = partial(trial.test, entered.chosen, *task)
    for (name, _), outcome in runner.run("tested", calls).items():
        if isinstance(outcome, Failure):
            found.left_out[name] = outcome.reason
            continue
        scores, found.samples[name] = outcome
        keys = {kind: str(Metric(kind, found.cutoff)) for kind in METRICS}
        keys |= {"items_shown": "items_shown", "seconds": "seconds"}
        found.scores[name] = {k: Estimate({found.seed: scores[key]}) for k, key in keys.items()}
        if whole := scores.get(f"with_repeats_{found.protocol.metric}"):
            found.with_repeats[name] = Estimate({found.seed: whole})
