"""Links to a cell or a section of a page, such as an equation, a cited work or a glossary entry.

The sources write them as JupyterLab reads them. A cell has its id, as in
`2_math.ipynb#cell-id=equation-4`, and a section its heading with hyphens for spaces, as in
`glossary.md#Hit-ratio`.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import nbformat
import yaml

from recbook.errors import RecbookError
from recbook.publishing.sources import COPY
from recbook.reproduction.claims import anchor

LINK = re.compile(r"\[([^\[\]]+)\]\(([^()#:\s]+)(\.ipynb|\.md)(#[^()\s]+)?\)")
HEADING = re.compile(r"^#+ (.+)", re.MULTILINE)
CELL = "#cell-id="


def link_for_site(source: Path) -> None:
    """Rewrite every such link under `source`. One that leads nowhere is an error."""
    source = source.resolve()
    notebooks = {path: nbformat.read(path, 4) for path in source.rglob("*.ipynb")}
    targets: dict[tuple[Path, str], nbformat.NotebookNode] = {}

    def for_site(page: Path, link: re.Match[str]) -> str:
        words, name, suffix, fragment = link.groups()
        if not fragment:
            return link[0]  # Sphinx resolves and checks a link to a whole page
        path = (page.parent / (name + suffix)).resolve()
        cells = notebooks[path].cells if path in notebooks else []
        prose = {CELL + cell.id: cell for cell in cells if cell.cell_type == "markdown"}
        texts = [cell.source for cell in prose.values()]
        if suffix == ".md" and path.is_file():
            texts = [path.read_text("utf-8")]
        sections = [f"#{h.replace(' ', '-')}" for text in texts for h in HEADING.findall(text)]
        if fragment in prose:
            targets[path, fragment] = prose[fragment]
        elif fragment not in sections:
            where = page.relative_to(source).as_posix()
            raise RecbookError(f"{where} refers to {fragment} in {name}{suffix}, which has none.")
        return f'<a class="reference internal" href="{_on_site(name, fragment)}">{words}</a>'

    listed = list(_listed(yaml.safe_load((source / "_toc.yml").read_text("utf-8"))))
    for path in source.rglob("*.md"):
        name = path.relative_to(source).with_suffix("").as_posix()
        if any(fnmatch(name, pattern) for pattern in listed):  # others are not built
            path.write_text(LINK.sub(partial(for_site, path), path.read_text("utf-8")), "utf-8")
    for path, notebook in notebooks.items():
        _rewrite(notebook, partial(for_site, path), in_code=False)
    for cell in targets.values():
        cell.source = f'<div id="{cell.id}" class="recbook-target"></div>\n\n{cell.source}'
    for path, notebook in notebooks.items():
        nbformat.write(notebook, path)


def linked_for_download(
    notebook: nbformat.NotebookNode, path: Path, site: str | None
) -> nbformat.NotebookNode:
    """A copy whose links lead to the `site`, or else to the sources that its set-up cell copies."""

    def for_download(link: re.Match[str]) -> str:
        words, name, suffix, fragment = link.groups("")
        name = posixpath.normpath(f"{path.parent.as_posix()}/{name}")
        address = site + _on_site(name, fragment) if site else f"{COPY}/{name}{suffix}{fragment}"
        return f"[{words}]({address})"

    download = deepcopy(notebook)
    _rewrite(download, for_download, in_code=True)  # a reader's run writes the computed prose anew
    return download


def _on_site(name: str, fragment: str) -> str:
    place = fragment.removeprefix(CELL) if fragment.startswith(CELL) else anchor(fragment)
    return f"{name}.html#{place}" if place else f"{name}.html"


def _rewrite(
    notebook: nbformat.NotebookNode, link: Callable[[re.Match[str]], str], in_code: bool
) -> None:
    for cell in notebook.cells:
        if in_code or cell.cell_type == "markdown":
            cell.source = LINK.sub(link, cell.source)
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "text/markdown" in data:
                data["text/markdown"] = LINK.sub(link, data["text/markdown"])


def _listed(entry: dict) -> Iterator[str]:
    """The pages and the patterns in an entry of the table of contents, and in those under it."""
    for key, value in entry.items():
        if key in ("root", "file", "glob"):
            yield value.removesuffix(".md")
        elif isinstance(value, list):
            for child in value:
                yield from _listed(child)
