"""Turn the executed notebooks and the prose pages into the site in `_build/html`."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat

from recbook.errors import RecbookError
from recbook.reproduction import claims
from recbook.reproduction.notebooks import NotebookRunner
from recbook.reproduction.project import Report
from recbook.reproduction.records import write_rows

SOLUTION_PROMPTS = {"code_prompt_show": "Show the solution", "code_prompt_hide": "Hide it"}


def build_site(runner: NotebookRunner, reports: list[Report]) -> Path:
    """Build with warnings as errors, and return the front page."""
    root, build = runner.root, runner.root / "_build"
    source, html = build / "source", build / "html"
    for folder in (source, html, build / ".doctrees"):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(root / "book", source / "book")
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(root / name, source)
    pages = [path for paths in runner.chapters().values() for path in paths]
    for path in pages:
        target = source / path.relative_to(root)
        target.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(for_readers(nbformat.read(runner.output(path), 4)), target)
    rows = [row for report in reports for row in report.claims]
    write_rows(build / "claims.csv", claims.COLUMNS, rows)
    _write_claim_tables(source / "claims", rows)
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    command += [str(source), f"--path-output={root}", "--warningiserror", "--keep-going", "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        problems = [
            line for line in done.stderr.splitlines() if "WARNING" in line or "ERROR" in line
        ]
        raise RecbookError("The site did not build:\n" + ("\n".join(problems) or done.stderr))
    expected = [path.relative_to(root).with_suffix(".html") for path in pages]
    for page in [Path("index.html"), *expected]:
        if not (html / page).is_file():
            raise RecbookError(f"The site lacks {page}. Is it listed in _toc.yml?")
    return html / "index.html"


def for_readers(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop the traces of execution, fold the solutions, and pass on each figure's alt text."""
    notebook.metadata.pop("papermill", None)
    notebook.cells = [c for c in notebook.cells if "injected-parameters" not in _tags(c)]
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if cell.cell_type != "code":
            continue
        # Progress bars and notices went to the terminal as the notebook ran.
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        options = cell.metadata.setdefault("mystnb", {})
        if "solution" in _tags(cell):
            cell.metadata.tags.append("hide-cell")
            options.update(SOLUTION_PROMPTS)
        for output in cell.outputs:
            if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                options["image"] = {"alt": alt}
    return notebook


def _tags(cell: nbformat.NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def _write_claim_tables(folder: Path, rows: list[dict[str, str]]) -> None:
    """One HTML fragment a chapter, which `book/claims.md` includes."""
    folder.mkdir()
    for chapter in {row["chapter"] for row in rows}:
        table = claims.claims_table([row for row in rows if row["chapter"] == chapter], True)
        (folder / f"{chapter}.html").write_text(table._repr_html_(), "utf-8")
