"""The shape of the library, beyond the layers that lint-imports checks."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

LIB = Path(__file__).parents[1] / "lib"
FILES = {
    ".".join(file.relative_to(LIB).with_suffix("").parts).removesuffix(".__init__"): file
    for file in LIB.glob("recbook/**/*.py")
}


def imported(file):
    """The library's modules that `file` names, in late imports and those for typing too."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module in FILES:
            for alias in node.names:
                yield part if (part := f"{node.module}.{alias.name}") in FILES else node.module


def test_no_two_files_share_a_name():
    names = Counter(file.name for file in FILES.values() if file.name != "__init__.py")
    assert len(names) > 50 and [name for name, count in names.items() if count > 1] == []


def test_no_files_import_each_other():
    graph = {name: set(imported(file)) for name, file in FILES.items()}
    order = list(TopologicalSorter(graph).static_order())  # a cycle raises an error that names it
    assert order.index("recbook.models.base") < order.index("recbook.api")
