"""What a notebook shows besides figures: computed prose, tables and explorers."""

import json
import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
from IPython.display import HTML, Markdown, display

from recbook.pages import interactive

pd.set_option("display.max_colwidth", None)  # a title is never cut short
interactive.attend()  # here, because every page imports this module

PARTS = Path(__file__).parent / "explorer_parts"
PART_ORDER = ["dom", "address", "controls", "titles", "algebra"]  # each may use those before it
# These two classes keep MathJax from reading a pair of dollar signs in a title as math.
NOT_MATH = "tex2jax_ignore mathjax_ignore"


def say(text: str) -> None:
    """Show Markdown, usually an f-string, as part of the page's prose."""
    display(Markdown(dedent(text).strip()))


def explorer(template: str | Path, data: object) -> HTML:
    """An explorer of the chapter: the markup in `template`, run by the script of the same name.

    The script sees `root`, its own element; `data`; and `parts`, which all explorers share.
    """
    markup = Path(template)
    scripts = [*(PARTS / f"{name}.js" for name in PART_ORDER), markup.with_suffix(".js")]
    blocks = "".join(f"{{\n{script.read_text('utf-8')}}}\n" for script in scripts)
    # With "<" escaped, no title can close the script element that holds it.
    embedded = json.dumps(data, separators=(",", ":"), allow_nan=False, default=_as_list)
    embedded = embedded.replace("<", "\\u003c")
    return HTML(
        # The last attribute keeps JupyterLab from taking the arrow keys for itself.
        f'<div class="recbook-explorer {NOT_MATH}" data-explorer="{markup.stem}"'
        ' data-lm-suppress-shortcuts="true">\n'
        f"<style>\n{(PARTS / 'look.css').read_text('utf-8')}</style>\n{markup.read_text('utf-8')}"
        "<noscript>This explorer needs JavaScript.</noscript>\n"
        f'<script>\n((root, parts, data) => {{\n"use strict";\n{blocks}}})'
        f"(document.currentScript.parentElement, {{}}, {embedded});\n</script>\n</div>"
    )


def _as_list(array: np.ndarray) -> object:
    return array.tolist()


@dataclass
class Table:
    """A table with a note under it. Its cells stay text, whatever they hold."""

    frame: pd.DataFrame
    note: str = ""
    folded: str = ""  # if given, the table opens on a click on this text
    labelled: bool = True  # show the row labels
    prose: bool = False  # cells are sentences, which wrap and align left
    emphasis: dict[tuple, str] = field(default_factory=dict)  # a tag, "b" or "u", by row and column
    details: "Table | None" = None  # stands beneath it

    def _repr_html_(self) -> str:
        # As the columns' name, the rows' heading takes the corner and not a line of its own.
        frame = self.frame.rename_axis(index=None, columns=self.frame.index.name)
        for (row, column), tag in self.emphasis.items():
            if row in frame.index and column in frame:  # a page may have dropped it
                frame.loc[row, column] = f"\ue000{tag}{frame.loc[row, column]}\ue000"
        cells = frame.to_html(border=0, index=self.labelled, na_rep="")
        cells = re.sub(
            "\ue000([bu])(.*?)\ue000", r"<\1>\2</\1>", cells
        )  # pandas has escaped the rest
        classes = f"recbook-table {NOT_MATH}" + " prose" * self.prose
        note = f"<p><small>{escape(self.note)}</small></p>" if self.note else ""
        html = f'<div class="{classes}"><div>{cells}</div>{note}</div>'
        html += self.details._repr_html_() if self.details else ""
        if self.folded:
            return f"<details><summary>{escape(self.folded)}</summary>{html}</details>"
        return html

    def __repr__(self) -> str:
        text = f"{self.frame.to_string()}\n{self.note}"
        return f"{text}\n{self.details!r}" if self.details else text
