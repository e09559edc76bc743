"""What a comparison measured, and which model that speaks for."""

from dataclasses import dataclass, field

import pandas as pd
from scipy import special

from recbook.evaluation.intervals import Z_95, Estimate
from recbook.evaluation.latest_fifth import LatestFifth, LogSplit
from recbook.evaluation.metrics import OF_LISTS
from recbook.own_data.contenders import Contender
from recbook.own_data.reading.read import OwnData

FALSE_WINS = 0.025  # the chance, over all models together, that luck alone makes a winner


@dataclass(eq=False, repr=False)
class Standings:
    data: OwnData
    protocol: LatestFifth
    split: LogSplit
    same_sitting: bool  # as asked; too few pauses may also leave `protocol.pause` off
    metric: str
    cutoff: int
    seed: int
    device: str
    trials: int
    contenders: dict[str, Contender] = field(default_factory=dict)
    scores: dict[str, dict[str, Estimate]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    samples: dict[str, pd.DataFrame] = field(default_factory=dict)  # lists for a few tested users
    # On all hidden rows, those too whose user had the item before:
    with_repeats: dict[str, Estimate] = field(default_factory=dict)
    buy_it_again: Estimate | None = None  # if there are many such rows

    @property
    def ranked(self) -> dict[str, Estimate]:
        """Each model's score in the chosen metric, best first."""
        found = {name: metrics[self.metric] for name, metrics in self.scores.items()}
        return dict(sorted(found.items(), key=lambda pair: -pair[1].value))

    @property
    def advised(self) -> str:
        """The model to start with: the best, or a baseline that the test cannot tell from it."""
        if not (clear := self.winners()):
            return "popular"
        level = [name for name in clear if self.are_level(clear[0], name)]
        return next((name for name in level if self.contenders[name].is_baseline), clear[0])

    def winners(self) -> list[str]:
        """Those that beat `popular`, best first. The more were tried, the clearer each must be."""
        ranked = self.ranked
        share = FALSE_WINS / max(len(ranked) - 1, 1)  # Bonferroni's correction
        needed = special.stdtrit(len(self.split.users) - 1, 1 - share) / Z_95
        gains = {name: score - ranked["popular"] for name, score in ranked.items()}
        return [name for name, gain in gains.items() if gain.value > needed * gain.margin + 1e-12]

    def are_level(self, first: str, second: str) -> bool:
        gap = self.scores[first][self.metric] - self.scores[second][self.metric]
        return abs(gap.value) <= gap.margin

    def heading(self, metric: str | None = None) -> str:
        return f"{OF_LISTS[metric or self.metric]}@{self.cutoff}"
