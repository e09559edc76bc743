"""The notebooks' parameters: as published, as saved in a notebook, and as `-p` gives them."""

import ast
import difflib
import json
from pathlib import Path

import papermill

from recbook.atomic import write_atomically
from recbook.errors import RecbookError
from recbook.pages.interactive import differing, published_path, read_published

KINDS = {
    bool: "true or false", int: "a whole number", float: "a number", list: "a list", dict: "a dict",
}  # fmt: skip


def declared(notebook: Path) -> dict[str, object]:
    """Each parameter's default."""
    found = papermill.inspect_notebook(str(notebook))
    return {name: _literal(about["default"], None) for name, about in found.items()}


def saved_changes(notebook: Path) -> dict[str, object]:
    """The parameters that someone has saved in the notebook with other than the published value."""
    return differing(declared(notebook), read_published(notebook.parent).get(notebook.stem, {}))


def publish(chapter: list[Path]) -> None:
    """Take the values in a chapter's notebooks as the published ones."""
    pages = {
        path.stem: {
            name: repr(value) for name, value in declared(path).items() if name != "profile"
        }
        for path in chapter
    }
    write_atomically(published_path(chapter[0].parent), json.dumps(pages, indent=1) + "\n")


def changes(notebooks: list[Path], typed: dict[str, str]) -> dict[Path, dict[str, object]]:
    """For each notebook, the typed values that it takes, each of the kind of its default."""
    defaults = {path: declared(path) if typed else {} for path in notebooks}
    valid = sorted({name for names in defaults.values() for name in names} - {"profile"})
    for name in sorted(typed.keys() - valid):
        hint = "".join(f" Did you mean {c}?" for c in difflib.get_close_matches(name, valid, 1))
        raise RecbookError(f"Unknown parameter {name}.{hint} Valid names: {', '.join(valid)}.")
    return {
        path: {name: _like(name, text, own[name]) for name, text in typed.items() if name in own}
        for path, own in defaults.items()
    }


def _like(name: str, text: str, default: object) -> object:
    value, kind = _literal(text, text), type(default)
    if kind is str:
        return value if isinstance(value, str) else text
    if kind in KINDS and type(value) not in (kind, int if kind is float else kind):
        raise RecbookError(f"The parameter {name} must be {KINDS[kind]}, not {text!r}.")
    return value


def _literal(text: str, otherwise: object) -> object:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return {"true": True, "false": False}.get(text.lower(), otherwise)
