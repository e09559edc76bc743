"""Our records beside the scores that others have published, which are in `yardsticks.toml`."""

import json
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from recbook.evaluation.intervals import Estimate
from recbook.evaluation.metrics import ERRORS
from recbook.reproduction.records import Records

ALLOWED = 3  # percent behind, without a reason


@dataclass
class Yardstick:
    group: str
    ours: str
    theirs: str
    source: str
    scores: dict[str, float]
    record: list[str]  # chapter, experiment, data set and model
    settings: dict[str, object] = field(
        default_factory=dict
    )  # where that names several
    reason: str = ""

    @property
    def dataset(self) -> str:
        return self.record[2]

    def measured(self, metric: str) -> Estimate:
        chapter, experiment, dataset, model = self.record
        records = _records(chapter)
        found = [
            record
            for record in records.by_id.values()
            if experiment in record.experiments
            and (record.columns["dataset"], record.columns["model"])
            == (dataset, model)
            and self.settings.items()
            <= (
                records.about["defaults"][model]
                | json.loads(record.columns["params"])
            ).items()
        ]
        by_seed = {int(r.columns["seed"]): r.measurements[metric] for r in found}
        if not found or len(by_seed) < len(found):
            raise ValueError(f"{self.record} must name one run for each seed.")
        return Estimate(by_seed, metric, dataset)

    def lead(self, metric: str) -> Estimate:
        """In percent of the published score. Above zero, ours is the better."""
        published = self.scores[metric]
        unit = -published / 100 if metric in ERRORS else published / 100
        return (self.measured(metric) - published) / unit

    @property
    def falls_short(self) -> bool:
        return any(self.lead(metric).value < -ALLOWED for metric in self.scores)


@cache
def _records(chapter: str) -> Records:
    return Records(Path(__file__).resolve().parents[2], chapter)


def read_yardsticks() -> list[Yardstick]:
    text = Path(__file__).with_suffix(".toml").read_text("utf-8")
    return [Yardstick(**entry) for entry in tomllib.loads(text)["yardstick"]]
