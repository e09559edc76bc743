"""What a comparison found, and the forms in which it can be shown."""

import re
from dataclasses import dataclass, field
from textwrap import indent

import pandas as pd

from recbook.errors import RecbookError
from recbook.evaluation.intervals import Estimate
from recbook.own_data import advice
from recbook.own_data.contenders import Contender
from recbook.own_data.presets import METRICS
from recbook.own_data.reading.read import OwnData
from recbook.own_data.split import Split
from recbook.own_data.workers import Failure

LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}


@dataclass(eq=False, repr=False)
class Comparison:
    """`scores[model][metric]` is an estimate with its interval; `left_out[model]` is a reason."""

    data: OwnData
    split: Split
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
        """The name of the model to start with."""
        return advice.advised(self)

    def heading(self, metric: str | None = None) -> str:
        return f"{METRICS[metric or self.metric]}@{self.cutoff}"

    def conclusion(self) -> str:
        """Which model to start with, why, and the command that trains it, as Markdown."""
        return "\n\n".join([*advice.paragraphs(self), indent(advice.command(self), "    ")])

    def to_frame(self) -> pd.DataFrame:
        """One row a model, best first, with half the width of the chosen metric's interval."""
        rows = {name: {k: e.value for k, e in self.scores[name].items()} for name in self.ranked}
        margins = pd.Series({name: estimate.margin for name, estimate in self.ranked.items()})
        return pd.DataFrame(rows).T.assign(**{f"{self.metric}_margin": margins})

    def tried(self) -> pd.DataFrame:
        """Every setting that was tried: `model, settings, validation, chosen, failure`."""
        rows = [
            (
                name, entered.settings(number), entered.validation_scores[number],
                number == entered.choice and name in self.scores,
                outcome.reason if isinstance(outcome, Failure) else "",
            )
            for name, entered in self.contenders.items()
            for number, outcome in entered.tried.items()
        ]  # fmt: skip
        return pd.DataFrame(rows, columns=["model", "settings", "validation", "chosen", "failure"])

    def to_latex(self, against: str | None = None) -> str:
        """A `booktabs` table of the scores, and their paired differences from those of `against`.

        By default that is the best model. Each ± is half of a 95 % interval over users.
        """
        ranked = self.ranked
        if (against := against or next(iter(ranked))) not in ranked:
            raise RecbookError(f"{against!r} is none of: {', '.join(ranked)}.")
        lines = [r"\begin{tabular}{lrr}", r"\toprule"]
        lines += [rf"Model & {self.heading()} & Difference from {_latex(against)} \\", r"\midrule"]
        for name, score in ranked.items():
            gap = score - ranked[against]
            shown = "" if name == against else rf"${gap.value:+z.3f} \pm {gap.margin:.3f}$"
            lines.append(
                rf"{_latex(name)} & ${score.value:.3f} \pm {score.margin:.3f}$ & {shown} \\"
            )
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])

    def to_html(self) -> str:
        """The report, as one page that needs no other file."""
        from recbook.own_data.report import render

        return render(self, whole_page=True)

    def _repr_html_(self) -> str:
        from recbook.own_data.report import render

        return render(self, whole_page=False)

    def __repr__(self) -> str:
        return f"{self.to_frame().round(3).to_string()}\n\n{self.conclusion()}"


def _latex(text: str) -> str:
    escaped = re.sub(r"[\\~^<>|&%$#_{}]", lambda sign: LATEX.get(sign[0], "\\" + sign[0]), text)
    return "{}" * text.startswith(("[", "*")) + escaped  # or the line break before would take it
