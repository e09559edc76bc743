"""Runs a page's cells in the reader's browser. `python_worker.js` calls `run`."""

import ast
import io
import json
import linecache
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout

LONGEST = 20_000  # characters of output
CUT = "\n[The rest of the output is left out.]\n"


class Output(io.StringIO):
    def write(self, text: str) -> int:
        room = LONGEST - self.tell()
        if room >= 0:
            super().write(text if len(text) <= room else text[:room] + CUT)
        return len(text)


def run(chapter: str, cells: str) -> str:
    """Run the cells in turn, from nothing. Reports on the last, or on the first that fails."""
    if (folder := f"/course/notebooks/{chapter}") not in sys.path:
        sys.path.insert(0, folder)
    names = {"__name__": "__main__"}
    sys.stdin = None  # so that input() says that there is none
    for number, code in enumerate(json.loads(cells)):
        output = Output()
        try:
            with redirect_stdout(output), redirect_stderr(output):
                _execute(code, f"cell {number + 1}", names)
        except BaseException as error:
            found = {"cell": number, "text": output.getvalue(), "error": _described(error)}
            return json.dumps(found)
    return json.dumps({"cell": number, "text": output.getvalue()})


def _execute(code: str, name: str, names: dict) -> None:
    """As in a notebook, the value of a last expression is shown."""
    linecache.cache[name] = len(code), None, code.splitlines(keepends=True), name
    tree = ast.parse(code, name)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, name, "exec"), names)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), name, "eval"), names)
        if value is not None:
            print(repr(value))


def _described(error: BaseException) -> str:
    """The error, and the reader's own lines that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith("cell ")]
    lines = [f"In {f.filename}, line {f.lineno}: {f.line}\n" for f in own[-5:]]
    return "".join([*lines, *traceback.format_exception_only(error)])[:LONGEST]
