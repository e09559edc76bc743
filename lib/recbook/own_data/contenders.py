"""The models of a comparison, each with the settings that it may try."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from recbook.errors import RecbookError
from recbook.evaluation.census import Facts
from recbook.evaluation.search import search
from recbook.models import Model
from recbook.own_data.presets import MODELS, Preset, Settings, candidates, preset, settings_to_try
from recbook.own_data.trials import Validated
from recbook.own_data.workers import Failure

Entry: TypeAlias = str | Model | Sequence[Model]  # a name, a model, or a grid of one
Entries: TypeAlias = Sequence[Entry] | Mapping[str, Entry]


@dataclass
class Contender:
    candidates: list[Model]
    shown: list[str]  # the settings that tell its candidates from each other and from the defaults
    named: str | None = None  # its name in `MODELS`; None for a reader's own
    tried: dict[int, Validated | Failure] = field(default_factory=dict)  # by candidate
    choice: int = 0
    at_edges: Settings = field(default_factory=dict)  # chosen at an end of the values tried

    @property
    def preset(self) -> Preset | None:
        return MODELS.get(self.named or "")

    @property
    def is_baseline(self) -> bool:
        return self.preset is not None and self.preset.is_baseline

    @property
    def cost(self) -> float:
        return self.preset.cost if self.preset else 5

    @property
    def chosen(self) -> Model:
        """The untrained model under the settings that did best."""
        model = copy.deepcopy(self.candidates[self.choice])
        for name, value in self.settings(self.choice).items():
            setattr(model, name, value)
        return model

    @property
    def validation_scores(self) -> list[float]:
        return [getattr(outcome, "score", math.nan) for outcome in self.tried.values()]

    def choose(self, metric: str) -> None:
        best, self.at_edges = search(self.candidates, lambda _: self.validation_scores, metric)
        self.choice = self.candidates.index(best)

    def settings(self, number: int) -> Settings:
        """A candidate's settings, with the epochs at which it was best."""
        found = {name: self.candidates[number].settings()[name] for name in self.shown}
        epochs = getattr(self.tried.get(number), "epochs", None)
        return found | {"epochs": epochs} if epochs else found


def labelled(entries: Entries | None) -> dict[str, str | list[Model]]:
    """Each entry under the name by which the tables show it. `popular` is always among them."""
    given = [entries] if isinstance(entries, str | Model) else entries or list(MODELS)
    pairs = given.items() if isinstance(given, Mapping) else (("", entry) for entry in given)
    found: dict[str, str | list[Model]] = {"popular": "popular"}
    for label, entry in ((str(label), _checked(entry)) for label, entry in pairs):
        label = label or (entry if isinstance(entry, str) else type(entry[0]).__name__)
        if found.setdefault(label, entry) != entry:
            raise RecbookError(f"Two models are called {label!r}. Name them in a dict.")
    return found


def _checked(entry: Entry) -> str | list[Model]:
    if isinstance(entry, str):
        preset(entry)  # an unknown name fails before any training
        return entry
    grid: list = list(entry) if isinstance(entry, Sequence) else [entry]
    if len({type(model) for model in grid}) != 1 or not isinstance(grid[0], Model):
        raise TypeError(f"Expected a name, a Model() or a list of its variants, not {entry!r}.")
    return grid


def contender(
    entry: str | list[Model], facts: Facts, trials: int, seed: int, device: str
) -> Contender:
    if not isinstance(entry, str):
        return Contender(entry, list(entry[0].settings()))
    shown = list(settings_to_try(entry, facts, 1)[0])
    return Contender(candidates(entry, facts, trials, seed, device), shown, entry)
