"""An executed notebook, made ready for readers."""

import os
import re
from pathlib import Path

import nbformat
from IPython.core.inputtransformer2 import TransformerManager

from recbook.publishing.requirements import requirements

LIVE = "live"  # the tag of a cell that a reader can edit and run in the page
SOLUTION_PROMPTS = {"code_prompt_show": "Show the solution", "code_prompt_hide": "Hide it"}
PARAMETER_PROMPTS = {"code_prompt_show": "Show the parameters", "code_prompt_hide": "Hide them"}
NEEDS = (
    "This notebook needs the `recbook` package. {how} The other packages that this page imports "
    "are installed below; restart the kernel if that updates one."
)
FROM_REPOSITORY = "If it is missing, the next cell installs it from {repository}."
FROM_SOURCES = (
    "To install it, run `%pip install --no-deps PATH` in a cell, where `PATH` is your copy of the "
    "book's sources: the folder that holds `pyproject.toml`."
)
EQUATION = re.compile(r"\$\$.*?\$\$", re.DOTALL)
SET_UP = """from recbook.publishing.sources import enter_chapter

enter_chapter({chapter!r})"""
INSTALL = """from importlib.util import find_spec

if not find_spec("recbook"):
    %pip install --quiet --no-deps git+{repository}

"""


def repository() -> str | None:
    """The address of the GitHub repository whose workflow is building the site, if any."""
    server, name = (os.environ.get(f"GITHUB_{key}") for key in ("SERVER_URL", "REPOSITORY"))
    return f"{server}/{name}" if server and name else None


def site_address() -> str | None:
    """Where GitHub Pages publishes that repository's site."""
    if not (found := re.fullmatch(r"https://github\.com/(.+)/(.+)", repository() or "")):
        return None
    host, name = f"{found[1].lower()}.github.io", found[2]
    return f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"


def tags(cell: nbformat.NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def for_readers(notebook: nbformat.NotebookNode, root: Path, path: Path) -> nbformat.NotebookNode:
    """Drop the traces of execution, and fold the parameters and the solutions."""
    notebook.metadata.pop("papermill", None)
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in tags(c)]
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if cell.cell_type != "code":
            cell.source = EQUATION.sub(_with_safe_line_breaks, cell.source)
            continue
        # Progress bars and notices went to the terminal as the notebook ran.
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        if LIVE in tags(cell):  # a tag becomes a class, by which the page keeps the reader's code
            cell.metadata.tags.append(f"id-{cell.id}")
        if "solution" in tags(cell):
            cell.metadata.tags.append("hide-cell")
            cell.metadata["mystnb"] = SOLUTION_PROMPTS
        if "parameters" in tags(cell):
            only_the_profile = "\n" not in cell.source.strip()
            cell.metadata.tags.append("remove-cell" if only_the_profile else "hide-input")
            cell.metadata["mystnb"] = PARAMETER_PROMPTS
    _make_portable(notebook, root, path)
    return notebook


def _with_safe_line_breaks(equation: re.Match[str]) -> str:
    r"""Sphinx wraps an equation that holds `\\` in `split`, where a `\tag` is an error."""
    return equation[0].replace("\\\\", r"\cr ") if r"\tag" in equation[0] else equation[0]


def _make_portable(notebook: nbformat.NotebookNode, root: Path, path: Path) -> None:
    """Add set-up cells that only the download shows, and links to hosted notebooks."""
    new, address = nbformat.v4, repository()
    code = SET_UP.format(chapter=path.parent.name)
    cells = [code, *(cell.source for cell in notebook.cells if cell.cell_type == "code")]
    python = "".join(map(TransformerManager().transform_cell, cells))  # a magic is not Python
    if address:
        code = INSTALL.format(repository=address) + code
    if packages := requirements(python, root / path.parent):
        quoted = " ".join(f'"{package}"' for package in packages)
        code = f"%pip install --quiet {quoted}\n\n{code}"
    how = FROM_REPOSITORY.format(repository=address) if address else FROM_SOURCES
    notebook.cells[1:1] = [
        new.new_markdown_cell(
            NEEDS.format(how=how), id="install", metadata={"tags": ["remove-cell"]}
        ),
        new.new_code_cell(code, id="set-up", metadata={"tags": ["remove-cell"]}),
    ]
    if address and address.startswith(github := "https://github.com/"):
        name, page = address.removeprefix(github), path.as_posix()
        colab = f"https://colab.research.google.com/github/{name}/blob/gh-pages/_sources/{page}"
        binder = f"https://mybinder.org/v2/gh/{name}/HEAD?labpath={page}"
        links = f"Run this page on [Colab]({colab}) or [Binder]({binder})."
        notebook.cells.append(new.new_markdown_cell(links, id="hosted"))
