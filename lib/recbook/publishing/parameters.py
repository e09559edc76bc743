"""The values that `-p` gives to the notebooks' parameters."""

import ast
import difflib
from pathlib import Path

import papermill

from recbook.errors import RecbookError

KINDS = {
    bool: "true or false", int: "a whole number", float: "a number", list: "a list", dict: "a dict",
}  # fmt: skip


def declared(notebook: Path) -> dict[str, object]:
    """Each parameter's default."""
    found = papermill.inspect_notebook(str(notebook))
    return {name: _literal(about["default"], None) for name, about in found.items()}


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
