"""What a page does for a reader who runs it by hand: note changed parameters, fold solutions."""

import ast
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from recbook.progress import notebook_shell

# The fold hides the outputs after it, but never an error or a warning.
FOLD = """<details class="recbook-solution"><summary>Show the solution's result</summary></details>
<style>
.jp-OutputArea-child:has(.recbook-solution:not([open])) ~ .jp-OutputArea-child:not(
    :has([data-mime-type$="jupyter.error"], [data-mime-type$="jupyter.stderr"])
) { display: none; }
</style>"""

Published = dict[str, dict[str, str]]  # for each page, each parameter's value as Python text


def published_path(chapter: Path) -> Path:
    return chapter.parent.parent / "data" / "results" / f"{chapter.name}.parameters.json"


def read_published(chapter: Path) -> Published:
    """The parameters that the prose and the records in the folder `chapter` describe."""
    path = published_path(chapter)
    return json.loads(path.read_text("utf-8")) if path.is_file() else {}


def differing(values: Mapping[str, object], published: Mapping[str, str]) -> dict[str, object]:
    return {
        n: values[n] for n, text in published.items() if n in values and repr(values[n]) != text
    }


def as_assignments(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {value!r}" for name, value in values.items())


def own_run_notice(changed: Mapping[str, object]) -> str:
    return (
        "**This is your own run, not the recorded one**; the prose describes the recorded one.\n\n"
        f"    {as_assignments(changed)}"
    )


def attend() -> None:
    """Start to watch the cells, if this is a page of the book that someone runs by hand."""
    if not (shell := notebook_shell()) or Path.cwd().parent.name != "notebooks":
        return
    from IPython.display import HTML, Markdown, display

    published = _own_page(read_published(Path.cwd()), shell.user_ns)

    def note_changes() -> None:
        if changed := differing(shell.user_ns, published):
            display(Markdown(own_run_notice(changed)))

    def after_cell(result: Any) -> None:
        if result and result.info and _only_sets(result.info.raw_cell, published):
            note_changes()

    def before_cell(_: object) -> None:
        if "solution" in shell.kernel.get_parent().get("metadata", {}).get("tags", []):
            display(HTML(FOLD))

    note_changes()
    shell.events.register("pre_run_cell", before_cell)
    shell.events.register("post_run_cell", after_cell)


def _own_page(pages: Published, variables: Mapping[str, object]) -> dict[str, str]:
    """A kernel does not know its notebook. But so far only the parameters cell has set anything."""
    fitting = [page for page in pages.values() if page.keys() <= variables.keys()]
    return min(fitting, key=lambda page: (-len(page), len(differing(variables, page))), default={})


def _only_sets(cell: str, parameters: Mapping[str, str]) -> bool:
    """Whether the cell is one of parameters. Other cells may reuse a name for their own ends."""
    try:
        lines = ast.parse(cell).body
    except SyntaxError:
        return False
    names = [ast.unparse(line.targets[0]) for line in lines if isinstance(line, ast.Assign)]
    return 0 < len(names) == len(lines) and ("profile" in names or set(names) <= parameters.keys())
