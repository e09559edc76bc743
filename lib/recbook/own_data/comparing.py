"""Every model that a reader's data allow, tuned alike and put to the book's strict test."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import joblib

from recbook.errors import RecbookError
from recbook.evaluation.intervals import Estimate
from recbook.own_data import trials as trial
from recbook.own_data.comparison import Comparison
from recbook.own_data.contenders import Contender, Entries, contender, labelled
from recbook.own_data.measuring import buy_it_again, measure
from recbook.own_data.presets import METRICS, TRIALS
from recbook.own_data.reading.read import OwnData
from recbook.own_data.split import FEWEST_USERS, MOST_TESTED, MOST_VALIDATED, Split, hide_latest
from recbook.own_data.waiting import announce
from recbook.own_data.workers import Failure, outcomes
from recbook.progress import Progress

MANY_REPEATS = 0.1  # of the hidden rows
WORTH_WORKERS = 15_000  # rows


def compare(
    own: OwnData,
    models: Entries | None,
    *,
    trials: int | None,
    metric: str,
    cutoff: int,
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
    kept, held = hide_latest(own.log, MOST_TESTED)
    test = _large_enough(Split.of(kept, held), own)
    validation = Split.of(*hide_latest(kept, MOST_VALIDATED, seed=1))
    if len(validation.users) < FEWEST_USERS:
        trials = 1
    found = Comparison(own, test, metric, cutoff, seed, device, trials)
    for name, entry in entries.items():
        try:
            entered = contender(entry, own, trials, seed, device)
            announce(name, entered.candidates[0], own)
            found.contenders[name] = entered
        except RecbookError as reason:
            found.left_out[name] = str(reason)
    searched = {
        name: entered
        for name, entered in found.contenders.items()
        if len(validation.users) >= FEWEST_USERS
        and (
            len(entered.candidates) > 1 or (trials > 1 and trial.stops_early(entered.candidates[0]))
        )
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
    if test.repeats >= MANY_REPEATS:
        again = measure(buy_it_again(kept, test.train), test.hidden, cutoff)
        found.buy_it_again = Estimate({seed: again[metric]})
    return found


def _large_enough(test: Split, own: OwnData) -> Split:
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
    found: Comparison, searched: dict[str, Contender], validation: Split, runner: _Runner
) -> None:
    """All models' candidates run as one batch, which a cluster can spread widely."""
    task = validation, found.data.items, found.metric, found.cutoff
    calls: dict[tuple[str, int], Callable] = {
        (name, number): partial(trial.validate, model, *task)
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
            task = found.split, found.data.items, found.cutoff
            calls[name, entered.choice] = partial(trial.test, entered.chosen, *task)
    for (name, _), outcome in runner.run("tested", calls).items():
        if isinstance(outcome, Failure):
            found.left_out[name] = outcome.reason
            continue
        found.scores[name] = {key: Estimate({found.seed: m}) for key, m in outcome.new.items()}
        found.samples[name] = outcome.samples
        if outcome.whole:
            found.with_repeats[name] = Estimate({found.seed: outcome.whole[found.metric]})
