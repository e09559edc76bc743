"""What each command does. Each imports only what it needs, so that it starts quickly."""

import ast
import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recbook.reproduction.notebooks import NotebookRunner
    from recbook.reproduction.project import Report

READING = ("items", "columns", "items_columns", "unrated", "date_format", "encoding")


def recommend(options: Namespace) -> None:
    _write_lists(options, user=options.user)


def similar(options: Namespace) -> None:
    _write_lists(options, item=options.item)


def _write_lists(options: Namespace, **whose: str | None) -> None:
    from recbook import api, output

    target = options.output
    if target:
        output.check_target(target, output.TABLE_SUFFIXES, [options.file, options.items])
    table = getattr(api, options.command)(
        options.file, options.model, n=options.n, seed=options.seed, **whose, **_reading(options)
    )
    if table.empty:
        print("The model has nothing to list for this data.", file=sys.stderr)
    if target:
        output.write_whole(target, output.table_bytes(table, target.suffix.lower()))
    else:
        sys.stdout.buffer.write(output.table_bytes(table, ".csv"))
        sys.stdout.flush()


def compare(options: Namespace) -> None:
    from recbook import api, output
    from recbook.reproduction.comparison import split
    from recbook.reproduction.report import report_page

    output.check_target(options.output, (".html", ".htm"), [options.file, options.items])
    reading = _reading(options)
    split(api.read_aloud(options.file, **reading).interactions)  # bad input fails here, in one line
    paths = {"file": options.file, "items": reading.pop("items")}
    paths = {name: path and str(Path(path).expanduser().absolute()) for name, path in paths.items()}
    page = report_page(
        {**paths, "reading": reading, "models": options.models, "seed": options.seed}
    )
    output.write_whole(options.output, page.encode())
    print(f"The report is at {options.output}", file=sys.stderr)


def _reading(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in READING}


def init(options: Namespace) -> None:
    from recbook.reproduction.sources import copy_book

    copy_book(options.folder)
    print(f"The book's sources are in {options.folder}. Run `recbook build` there.")


def run(options: Namespace) -> tuple["NotebookRunner", list["Report"]]:
    from recbook.reproduction.notebooks import NotebookRunner
    from recbook.reproduction.project import find_root

    parameters = {name: _literal(value) for name, value in options.parameters}
    runner = NotebookRunner(
        find_root(), options.profile, parameters, options.strict, options.jobs, options.scheduler
    )
    reports = runner.run(options.chapter, options.again)
    if options.profile == "full":
        added = sum(report.added for report in reports)
        print(f"{added} runs added to the records. --again retrains those already there.")
    else:
        print(f"{sum(report.rechecked for report in reports)} retrained runs match the records.")
    for name, why in {k: v for report in reports for k, v in report.missing.items()}.items():
        print(f"Without {name}, its rows are shown as recorded. {why}")
    return runner, reports


def build(options: Namespace) -> None:
    from recbook.reproduction.site import build_site

    print(f"The book is at {build_site(*run(options))}")


def _literal(text: str) -> object:
    words = {"true": True, "false": False}
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return words.get(text.lower(), text)


def data(options: Namespace) -> None:
    from recbook.data.download import fetch, find
    from recbook.data.registry import REGISTRY

    if options.name:
        print(*fetch(options.name).values(), sep="\n")
        return
    for name, entry in REGISTRY.items():
        print(f"{name:<22}{'ready' if find(name) else 'not here':<10}{entry.about}")
