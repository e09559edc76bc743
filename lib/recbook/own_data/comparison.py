"""A comparison as a reader gets it: its conclusion, its tables and its report."""

import re
from textwrap import indent

import pandas as pd

from recbook.errors import RecbookError
from recbook.own_data import advice, report
from recbook.own_data.standings import Standings
from recbook.own_data.workers import Failure

LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}


class Comparison(Standings):
    """`scores[model][metric]` is an estimate with its interval; `left_out[model]` is a reason."""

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
        return report.render(self, whole_page=True)

    def _repr_html_(self) -> str:
        return report.render(self, whole_page=False)

    def __repr__(self) -> str:
        return f"{self.to_frame().round(3).to_string()}\n\n{self.conclusion()}"


def _latex(text: str) -> str:
    escaped = re.sub(r"[\\~^<>|&%$#_{}]", lambda sign: LATEX.get(sign[0], "\\" + sign[0]), text)
    if text.startswith(("[", "*")):  # the line break before it would take that as an option
        return "{}" + escaped
    return escaped
