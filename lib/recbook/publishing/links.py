"""Links to one cell of a notebook, such as an equation or a cited work.

The sources write them as JupyterLab reads them: `[Eq. (4)](2_math.ipynb#cell-id=equation-4)`.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import nbformat
import yaml

from recbook.errors import RecbookError

LINK = re.compile(r"\[([^\[\]]+)\]\(([^()#:\s]+)\.ipynb#cell-id=([\w-]+)\)")


def link_cells(source: Path) -> None:
    """Rewrite every such link under `source` for the site. One that leads nowhere is an error."""
    notebooks = {path.resolve(): nbformat.read(path, 4) for path in source.rglob("*.ipynb")}
    targets: dict[tuple[Path, str], nbformat.NotebookNode] = {}

    def for_site(page: Path, link: re.Match[str]) -> str:
        words, name, cell_id = link.groups()
        path = (page.parent / f"{name}.ipynb").resolve()
        cells = notebooks[path].cells if path in notebooks else []
        found = [cell for cell in cells if cell.id == cell_id and cell.cell_type == "markdown"]
        if not found:
            where = page.resolve().relative_to(source.resolve()).as_posix()
            raise RecbookError(f"{where} refers to {cell_id} in {name}.ipynb, which has none.")
        targets[path, cell_id] = found[0]
        return f'<a class="reference internal" href="{name}.html#{cell_id}">{words}</a>'

    listed = list(_listed(yaml.safe_load((source / "_toc.yml").read_text("utf-8"))))
    for path in source.rglob("*.md"):
        name = path.relative_to(source).with_suffix("").as_posix()
        if any(fnmatch(name, pattern) for pattern in listed):  # others are not built
            path.write_text(LINK.sub(partial(for_site, path), path.read_text("utf-8")), "utf-8")
    for path, notebook in notebooks.items():
        rewrite = partial(LINK.sub, partial(for_site, path))
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = rewrite(cell.source)
            for data in (output.get("data", {}) for output in cell.get("outputs", [])):
                if "text/markdown" in data:
                    data["text/markdown"] = rewrite(data["text/markdown"])
    for cell in targets.values():
        cell.source = f'<div id="{cell.id}" class="recbook-target"></div>\n\n{cell.source}'
    for path, notebook in notebooks.items():
        nbformat.write(notebook, path)


def _listed(entry: dict) -> Iterator[str]:
    """The pages and the patterns in an entry of the table of contents, and in those under it."""
    for key, value in entry.items():
        if key in ("root", "file", "glob"):
            yield value.removesuffix(".md")
        elif isinstance(value, list):
            for child in value:
                yield from _listed(child)
