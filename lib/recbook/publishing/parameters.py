"""The notebooks' parameters: as published, as saved in a notebook, and as `-p` gives them.

A parameter's comment begins with its values, as in `# 1 to 30: of the fast model`,
`# False or True` or `# any path`.
"""

import ast
import difflib
import json
from dataclasses import dataclass
from pathlib import Path

import nbformat

from recbook.atomic import write_atomically
from recbook.errors import RecbookError
from recbook.pages.interactive import differing, published_path, read_published
from recbook.publishing.for_readers import tags

KINDS = {
    bool: "true or false", int: "a whole number", float: "a number", list: "a list", dict: "a dict",
}  # fmt: skip


@dataclass(frozen=True)
class Parameter:
    default: object
    values: str  # its comment, up to any colon

    @property
    def ends(self) -> list:
        """The two ends of its range, or its choices. There are none if it states neither."""
        separator = " to " if " to " in self.values else " or "
        found = [_literal(text, None) for text in self.values.split(separator)]
        return found if len(found) > 1 and None not in found else []

    def allows(self, value: object) -> bool:
        if self.ends and " to " in self.values:
            return isinstance(value, int | float) and self.ends[0] <= value <= self.ends[-1]
        return not self.ends or value in self.ends


def stated(notebook: Path) -> dict[str, Parameter]:
    """What the notebook's cell of parameters says."""
    cells = nbformat.read(notebook, 4).cells
    source = next((cell.source for cell in cells if "parameters" in tags(cell)), "")
    try:
        statements = ast.parse(source).body
    except SyntaxError as error:
        raise RecbookError(f"Cannot read the parameters of {_page(notebook)}: {error}") from error
    found, lines = {}, source.encode().splitlines()  # ast counts columns in bytes
    for line in statements:
        match line:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                comment = lines[(line.end_lineno or 1) - 1][line.end_col_offset :].decode()
                default = _literal(ast.unparse(value), None) if value else None
                found[name] = Parameter(default, comment.partition(":")[0].strip("# "))
    return found


def declared(notebook: Path) -> dict[str, object]:
    """Each parameter's default."""
    return {name: parameter.default for name, parameter in stated(notebook).items()}


def saved_changes(notebook: Path) -> dict[str, object]:
    """The parameters that someone has saved in the notebook with other than the published value."""
    published = read_published(notebook.parent).get(notebook.stem, {})
    return _in_range(notebook, differing(declared(notebook), published))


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
        path: _in_range(path, {n: _like(n, text, own[n]) for n, text in typed.items() if n in own})
        for path, own in defaults.items()
    }


def _in_range(notebook: Path, values: dict[str, object]) -> dict[str, object]:
    for name, value in values.items():
        if not (parameter := stated(notebook)[name]).allows(value):
            raise RecbookError(
                f"In {_page(notebook)}, {name} can be {parameter.values}, not {value!r}."
            )
    return values


def _page(notebook: Path) -> str:
    return f"{notebook.parent.name}/{notebook.name}"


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
