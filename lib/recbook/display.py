"""What a notebook shows besides figures: computed prose, tables and explorers."""

import json
from dataclasses import dataclass
from html import escape
from pathlib import Path
from textwrap import dedent

import pandas as pd
from IPython.display import HTML, Markdown, display

pd.set_option("display.max_colwidth", None)  # a title is never cut short


def say(text: str) -> None:
    """Show Markdown, usually an f-string, as part of the page's prose."""
    display(Markdown(dedent(text).strip()))


def explorer(template: str, data: object) -> HTML:
    """An HTML file of the chapter, with `data` in place of its `__DATA__`."""
    # With "<" escaped, no title can close the script element that holds it.
    embedded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return HTML(Path(template).read_text("utf-8").replace("__DATA__", embedded))


@dataclass
class Table:
    """A table with a note under it. Its cells stay text, whatever they hold."""

    frame: pd.DataFrame
    note: str = ""
    folded: str = ""  # if given, the table opens on a click on this text
    labelled: bool = True  # show the row labels
    prose: bool = False  # cells are sentences, which wrap and align left

    def _repr_html_(self) -> str:
        cells = self.frame.to_html(border=0, index=self.labelled, index_names=False, na_rep="")
        # These two classes keep MathJax from reading a pair of dollar signs in a title as math.
        classes = "recbook-table tex2jax_ignore mathjax_ignore" + " prose" * self.prose
        note = f"<p><small>{escape(self.note)}</small></p>" if self.note else ""
        html = f'<div class="{classes}"><div>{cells}</div>{note}</div>'
        if self.folded:
            return f"<details><summary>{escape(self.folded)}</summary>{html}</details>"
        return html

    def __repr__(self) -> str:
        return f"{self.frame.to_string()}\n{self.note}"
