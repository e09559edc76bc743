"""The page of references: a notebook with a cell for each work, so that JupyterLab shows it too."""

from pathlib import Path

import nbformat
from pybtex.database import Entry, parse_file
from pybtex.richtext import Text

from recbook.publishing.kernel import KERNELSPEC

INTRODUCTION = "# References\n\nThe works are in the order of their first authors' names."


def references(root: Path) -> nbformat.NotebookNode:
    """From `book/references.bib`. A cell's id is its work's key."""
    entries = parse_file(root / "book/references.bib", encoding="utf-8").entries
    texts = {key: _described(entry) for key, entry in entries.items()}
    cells = {"references": INTRODUCTION} | dict(sorted(texts.items(), key=lambda pair: pair[1]))
    new = nbformat.v4
    return new.new_notebook(
        cells=[new.new_markdown_cell(text, id=key) for key, text in cells.items()],
        # The page has no code, but without a kernel's name JupyterLab asks for one.
        metadata={"kernelspec": KERNELSPEC},
    )


def _described(entry: Entry) -> str:
    fields = {name: str(Text.from_latex(value)) for name, value in entry.fields.items()}
    *names, last = (str(Text.from_latex(str(person))) for person in entry.persons["author"])
    authors = ", ".join(names) + (" et al." if last == "others" else f" and {last}")
    text = f"**{authors if names else last} ({fields['year']}).** *{fields['title']}.*"
    text += f" {fields['howpublished']}." if "howpublished" in fields else ""
    if doi := fields.get("doi"):
        text += f" [doi:{doi}](https://doi.org/{doi})"
    if number := fields.get("eprint"):
        text += f" [arXiv:{number}](https://arxiv.org/abs/{number})"
    return text


def write_references(root: Path) -> None:
    nbformat.write(references(root), root / "book/references.ipynb")
