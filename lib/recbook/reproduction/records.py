"""A chapter's committed results. A record goes only once its successor exists."""

import json
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path

from recbook.errors import RecbookError
from recbook.evaluation.intervals import Measurement
from recbook.reproduction.record_files import AGAIN, VOID, Record, RecordFiles, as_stored
from recbook.reproduction.runs import Outcome, Run


class Records:
    def __init__(self, root: Path, chapter: str, repair: bool = False) -> None:
        """Damage is an error. With `repair`, the records that it touched wait to be run again."""
        self.chapter, self.files = chapter, RecordFiles(root / "data" / "results", chapter)
        self.path, self.about = self.files.paths[".csv"], self.files.about
        self.by_id = self.files.records
        if self.files.damaged and not repair:
            raise RecbookError(
                f"data/results/{self.files.damaged[0]} is damaged or has lost lines. Restore it, "
                f"or repair it with: recbook run {chapter} --profile full"
            )
        if self.files.damaged:
            self.save()

    def save(self) -> None:
        self.files.save()

    @property
    def waiting(self) -> int:
        """How many records wait for a successor."""
        return sum(bool(record.state) for record in self.by_id.values())

    def get(self, run: Run) -> Record | None:
        record = self.by_id.get(run.id)
        if not record or record.state == VOID:
            return None
        changed = self._changed(run)
        if not record.state:
            self._refuse(changed)
        return None if changed else record

    def add(self, experiment: str, run: Run, outcome: Outcome, fingerprint: list[float]) -> Record:
        """Record a run, in the place of any earlier record of it."""
        changed = self._changed(run)
        outdated = [r for r in self.by_id.values() if _names(r) & changed.keys()]
        if not all(record.state for record in outdated):
            self._refuse(changed)
        for record in outdated:
            record.state = VOID
        machine = sha256(json.dumps(outcome.machine).encode()).hexdigest()[:6]
        self.about["machines"][machine] = outcome.machine
        stored = {name: as_stored(m) for name, m in outcome.measurements.items()}
        if run.protocol.validation:
            choosing = run.protocol.metric, "epochs"
            stored = {k: Measurement(m.value) for k, m in stored.items() if k in choosing}
        experiments = self.by_id[run.id].experiments if run.id in self.by_id else set()
        seconds = round(outcome.seconds, 1)
        self.by_id[run.id] = Record(run.columns, machine, experiments, stored, seconds, fingerprint)
        self.note(experiment, run)
        self.save()
        return self.by_id[run.id]

    def note(self, experiment: str, run: Run) -> bool:
        """List a recorded run under `experiment`, with the data and defaults that it rests on.

        Returns whether that is news.
        """
        experiments, before = self.by_id[run.id].experiments, json.dumps(self.about)
        self.about["datasets"][run.columns["dataset"]] = run.data_hashes
        self.about["defaults"] |= run.defaults
        news = experiment not in experiments or json.dumps(self.about) != before
        experiments.add(experiment)
        return news

    def ask_again(self, models: list[str]) -> None:
        """Let these models' records, or all, wait for successors. Asking twice resumes."""
        if self.by_id and self.about.get("again") != sorted(models):
            self.about["again"] = sorted(models)
            for record in self.by_id.values():
                if not models or record.columns["model"] in models:
                    record.state = record.state or AGAIN
            self.save()

    def end_again(self) -> None:
        if "again" in self.about and not self.waiting:
            del self.about["again"]
            self.save()

    def keep(self, used: Collection[tuple[str, str]]) -> None:
        """Delete all but these pairs of an experiment and a run."""
        if not self.by_id:
            return
        for run, record in list(self.by_id.items()):
            record.experiments = {name for name in record.experiments if (name, run) in used}
            if not record.experiments:
                del self.by_id[run]
        names = {name for r in self.by_id.values() for name in (*_names(r), r.machine)}
        for part in ("datasets", "defaults", "machines"):
            self.about[part] = {k: v for k, v in self.about[part].items() if k in names}
        self.save()

    def is_about_other_data(self, run: Run) -> bool:
        """Whether the records use this run's data set's name for something else."""
        return run.columns["dataset"] in self._changed(run)

    def _changed(self, run: Run) -> dict[str, str]:
        """A record lists only non-default settings, so it is void if a default has changed."""
        changed = {
            name: f"{name}'s default {setting} changed"
            for name, now in run.defaults.items()
            for setting, then in self.about["defaults"].get(name, {}).items()
            if now.get(setting, then) != then
        }
        dataset = run.columns["dataset"]
        if self.about["datasets"].get(dataset, run.data_hashes) != run.data_hashes:
            changed[dataset] = f"the content of {dataset} changed, or another set took its name"
        return changed

    def _refuse(self, changed: dict[str, str]) -> None:
        if changed:
            raise RecbookError(
                f"Since {self.path.name} was recorded, {' and '.join(changed.values())}. Record "
                f"it anew: recbook run {self.chapter} --profile full --again"
            )


def _names(record: Record) -> set[str]:
    """Its data set, protocol and model. A protocol's column reads Name(settings)."""
    columns = record.columns
    return {columns["dataset"], columns["protocol"].partition("(")[0], columns["model"]}
