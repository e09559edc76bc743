"""Turn the executed notebooks and the prose pages into the site in `_build/html`."""

import base64
import os
import re
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import nbformat
import yaml

from recbook.errors import RecbookError
from recbook.publishing.for_readers import LIVE, for_readers, repository, site_address, tags
from recbook.publishing.generated import write_generated
from recbook.publishing.links import link_for_site, linked_for_download
from recbook.publishing.notebooks import Logs, NotebookRunner
from recbook.publishing.runtime import runtime, write_course
from recbook.reproduction.cache import LIBRARY

NOT_RUN = "**This page was not run for this build.** `recbook build` adds its results."
NOT_LIVE = (
    "**This build has no Python for the browser,** so the code below cannot be run in the page. "
    "It runs in JupyterLab."
)
EMBEDDED_FIGURE = re.compile(r"data:image/svg\+xml;base64,([\w+/=]+)")


def build_site(runner: NotebookRunner, logs: Logs) -> Path:
    """Build with warnings as errors, unless nothing has changed, and return the front page.

    A page that is not in `logs`, and not up to date either, is shown without its results.
    """
    root, build = runner.root, runner.root / "_build"
    source, html, stamp_path = build / "source", build / "html", build / "site.stamp"
    pages = [path for paths in runner.chapters().values() for path in paths]
    logs = {path: log for path in pages if (log := logs.get(path) or runner.finished(path, {}))}
    downloads = _stage(runner, pages, logs, source)
    write_generated(root, logs, source / "generated")
    expected = [Path("index.html"), *(p.relative_to(root).with_suffix(".html") for p in pages)]
    files = sorted([*source.rglob("*.*"), *LIBRARY.rglob("*.py")])  # docstrings are pages too
    stamp = sha256(b"".join(file.name.encode() + file.read_bytes() for file in files)).hexdigest()
    whole = all((html / page).is_file() for page in expected)
    if not (whole and stamp_path.is_file() and stamp_path.read_text() == stamp):
        stamp_path.unlink(missing_ok=True)
        _run_sphinx(source, root)
        for page in expected:
            if not (html / page).is_file():
                raise RecbookError(f"The site lacks {page}. Is it listed in _toc.yml?")
        for page in [*html.glob("book/*.html"), *html.glob("notebooks/*/*.html")]:
            _move_figures_to_files(page, html)
        for path, notebook in downloads.items():
            nbformat.write(notebook, html / "_sources" / path)
        stamp_path.write_text(stamp)
    return html / "index.html"


def _stage(
    runner: NotebookRunner, pages: list[Path], logs: Logs, source: Path
) -> dict[Path, nbformat.NotebookNode]:
    """Write what Sphinx reads, and return each notebook as it is to be downloaded."""
    root, downloads = runner.root, {}
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(root / "book", source / "book")
    (source / "generated").mkdir()
    for page in pages:
        (source / f"generated/{page.parent.name}.html").write_text("<p></p>", "utf-8")
    shutil.copy(root / "_toc.yml", source)
    config = yaml.safe_load((root / "_config.yml").read_text("utf-8"))
    config["repository"] = {"url": repository() or ""}
    config.setdefault("html", {})["use_repository_button"] = bool(repository())
    (source / "_config.yml").write_text(yaml.safe_dump(config), "utf-8")
    has_python = _stage_python(runner, pages, source / "book/_static/python")
    for page in pages:
        path = page.relative_to(root)
        notebook = nbformat.read(runner.output(page) if page in logs else page, 4)
        if page not in logs:
            notebook.cells.insert(1, nbformat.v4.new_markdown_cell(NOT_RUN))
        notebook = for_readers(notebook, root, path)
        downloads[path] = linked_for_download(notebook, path, site_address())
        if not has_python and (live := [c for c in notebook.cells if LIVE in tags(c)]):
            notebook.cells.insert(1, nbformat.v4.new_markdown_cell(NOT_LIVE))
            for cell in live:
                cell.metadata.tags.remove(LIVE)
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, source / path)
        for cell in notebook.cells:
            if "front-page" in tags(cell) and page in logs:
                figure = cell.outputs[0].data["text/html"]
                picture = re.findall("<figure.*?>(.*)<figcaption", figure)[0]
                (source / f"generated/{page.parent.name}.html").write_text(picture, "utf-8")
    link_for_site(source)
    return downloads


def _stage_python(runner: NotebookRunner, pages: list[Path], folder: Path) -> bool:
    """Returns whether any page runs Python in the browser, and can."""
    wanted = any(LIVE in tags(cell) for page in pages for cell in nbformat.read(page, 4).cells)
    if not (fetched := wanted and runtime(runner.data.strict)):
        return False
    shutil.copytree(fetched, folder)
    write_course(runner.root, runner.data, folder / "course.zip")
    return True


def _move_figures_to_files(page: Path, html: Path) -> None:
    """A notebook holds both drawings of each figure. As files, only the one in use is fetched."""
    folder = html / "_images"
    folder.mkdir(exist_ok=True)

    def address(found: re.Match[str]) -> str:
        drawing = base64.b64decode(found[1])
        file = folder / f"{sha256(drawing).hexdigest()[:16]}.svg"
        file.write_bytes(drawing)
        return Path(os.path.relpath(file, page.parent)).as_posix()

    page.write_text(EMBEDDED_FIGURE.sub(address, page.read_text("utf-8")), "utf-8")


def _run_sphinx(source: Path, root: Path) -> None:
    for folder in ("html", ".doctrees"):
        shutil.rmtree(root / "_build" / folder, ignore_errors=True)
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    command += [str(source), f"--path-output={root}", "--warningiserror", "--keep-going", "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        problems = [
            line for line in done.stderr.splitlines() if "WARNING" in line or "ERROR" in line
        ]
        raise RecbookError("The site did not build:\n" + ("\n".join(problems) or done.stderr))
