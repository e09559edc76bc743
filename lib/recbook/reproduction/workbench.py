"""The work behind a `Lab`: finding runs in the records, training the rest, and rechecking."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import time
from typing import TypeVar

from recbook import progress
from recbook.data import Dataset
from recbook.data.download import Availability, fetch
from recbook.errors import RecbookError
from recbook.evaluation.protocols import Measurements
from recbook.pages.display import say
from recbook.parallel import as_finished
from recbook.reproduction import rechecks
from recbook.reproduction.project import Context, NotebookLog
from recbook.reproduction.record_files import Record
from recbook.reproduction.records import Records
from recbook.reproduction.runs import Outcome, Run

Result = TypeVar("Result")


class Workbench:
    def __init__(
        self, root: Path, chapter: str, profile: str, context: Context, log: NotebookLog
    ) -> None:
        self.context, self.log, self.records = context, log, Records(root, chapter)
        self.recording = profile == "full" and context.as_published
        self.data = Availability(context.strict, context.missing)
        # A cluster's machines need not share this one's folders.
        self.cache = None if context.scheduler else root / "_build/cache"
        self.kinds_checked: set[str] = set()

    def gather(
        self, experiment: str, runs: list[Run], always_checked: Sequence[Run] = ()
    ) -> tuple[dict[str, Measurements], set[str]]:
        """Every run's measurements by its identity, and the identities that stay unrecorded."""
        runs = list({run.identity: run for run in runs}.values())
        self.log.used += [(experiment, run.id) for run in runs]
        recorded = {run: record for run in runs if (record := self._record(run))}
        wanted = [run for run in runs if run not in recorded]
        if wanted and self.context.as_published and not self.recording:
            raise RecbookError(
                f"'{experiment}' has no record of {wanted[0].columns}. "
                f"Add it with: recbook run {self.records.chapter} --profile full"
            )
        if self.context.audit:
            self._audit(recorded)
        else:
            self._check_fingerprints(experiment, recorded, {run.id for run in always_checked})
        for name in {run.dataset for run in wanted if isinstance(run.dataset, str)}:
            fetch(name)
        found = {run.identity: record.measurements for run, record in recorded.items()}
        if not self.recording:
            for run, outcome in self._each(experiment, wanted, partial(_train, self.cache, {})):
                found[run.identity] = outcome.measurements
            return found, {run.identity for run in wanted}
        self._complete(experiment, recorded)
        for run, (outcome, numbers) in self._each(experiment, wanted, partial(_record, self.cache)):
            at_once = "cluster" if self.context.scheduler else self.context.jobs
            outcome.machine |= {"runs_at_once": at_once}
            found[run.identity] = self.records.add(experiment, run, outcome, numbers).measurements
            self.kinds_checked.add(rechecks.kind_of(run))
            self.log.added += 1
        return found, set()

    def _record(self, run: Run) -> Record | None:
        if not self.context.as_published and self.records.is_about_other_data(run):
            return None
        record = self.records.get(run)
        return None if record and record.state and self.recording else record

    def _complete(self, experiment: str, recorded: dict[Run, Record]) -> None:
        """List these records under `experiment`, and give a fingerprint to any that has none."""
        bare = [
            run
            for run, r in recorded.items()
            if r.fingerprint is None and self.available(run.dataset)
        ]
        for run, numbers in self._each(experiment, bare, partial(_fingerprint, self.cache)):
            recorded[run].fingerprint = numbers
        noted = [self.records.note(experiment, run) for run in recorded]
        if bare or any(noted):
            self.records.save()

    def _check_fingerprints(
        self, experiment: str, recorded: dict[Run, Record], always: set[str]
    ) -> None:
        """Those of `always`, and that of the quickest run of each kind that has had no check."""
        chosen = []
        for run in sorted(recorded, key=lambda r: (r.id not in always, recorded[r].seconds or 0)):
            wanted = run.id in always or rechecks.kind_of(run) not in self.kinds_checked
            if wanted and recorded[run].fingerprint and self.available(run.dataset):
                self.kinds_checked.add(rechecks.kind_of(run))
                chosen.append(run)
        for run, numbers in self._each(experiment, chosen, partial(_fingerprint, self.cache)):
            with self._naming_the_remedy(run):
                rechecks.check_fingerprint(run, recorded[run], numbers)
            self.log.fingerprints += 1

    def retrain(self, experiment: str, runs: list[Run]) -> set[str]:
        """Check the runs' scores. Returns the identities of those that were recomputed whole."""
        runs = [] if self.context.audit else [run for run in runs if self.available(run.dataset)]
        records, whole = self.records.by_id, set()
        epochs = {run.id: rechecks.chosen_epoch(records[run.id].measurements) for run in runs}
        for run, outcome in self._each(experiment, runs, partial(_train, self.cache, epochs)):
            with self._naming_the_remedy(run):
                if rechecks.check_scores(run, records[run.id], outcome.measurements):
                    whole.add(run.identity)
            self.log.rechecked += 1
        return whole

    def _audit(self, recorded: dict[Run, Record]) -> None:
        for run, record in recorded.items():
            due = run.id in self.context.audit and run.id not in self.log.audited
            if due and time() < self.context.deadline and self.available(run.dataset):
                try:
                    rechecks.audit(run, record)
                    self.log.audited[run.id] = ""
                except rechecks.LeftItsRecord as error:
                    self.log.audited[run.id] = str(error)

    @contextmanager
    def _naming_the_remedy(self, run: Run) -> Iterator[None]:
        try:
            yield
        except rechecks.LeftItsRecord as error:
            raise RecbookError(
                f"{error}. If the change is intended, record it anew: recbook run "
                f"{self.records.chapter} --profile full --again {run.columns['model']}"
            ) from None

    def available(self, dataset: str | Dataset) -> bool:
        if not isinstance(dataset, str) or self.data.of(dataset):
            return True
        if dataset not in self.log.missing:
            self.log.missing[dataset] = why = self.data.missing[dataset]
            say(f"**This page's {dataset} rows are as recorded.** {why}")
        return False

    def _each(
        self, title: str, runs: list[Run], work: Callable[[Run], Result]
    ) -> Iterator[tuple[Run, Result]]:
        if not runs:
            return
        calls = [partial(work, run) for run in runs]
        finished = as_finished(calls, self.context.jobs, self.context.scheduler)
        with progress.bar(finished, desc=title, total=len(runs), unit="run") as bar:
            for number, result in bar:
                yield runs[number], result
                bar.set_postfix_str(self.context.outlook(self.records.waiting), refresh=False)


def _train(cache: Path | None, epochs: dict[str, int | None], run: Run) -> Outcome:
    return run.execute(cache, epochs.get(run.id))


def _fingerprint(cache: Path | None, run: Run) -> list[float]:
    return run.fingerprint(cache)


def _record(cache: Path | None, run: Run) -> tuple[Outcome, list[float]]:
    return run.execute(cache), run.fingerprint(cache)
