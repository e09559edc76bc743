"""The commands that run and build the book. Each imports only what it needs, to start quickly."""

import argparse
import ast
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from recbook.cli.options import whole_from

if TYPE_CHECKING:
    from recbook.publishing.notebooks import NotebookRunner
    from recbook.reproduction.project import Report


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    init = add("init", help="copy the book's sources into a new folder")
    init.add_argument("folder", type=Path)
    build = add("build", help="run what is out of date, then build _build/html")
    build.set_defaults(chapter=None, profile="quick", again=None, scheduler=None)
    run = add("run", help="execute notebooks into _build/notebooks")
    run.add_argument("chapter", nargs="?", help="a folder of notebooks/ (default: all)")
    run.add_argument(
        "--profile", choices=["quick", "full"], default="quick",
        help="quick spot-checks the records; full trains and records whatever they lack",
    )  # fmt: skip
    run.add_argument(
        "--again", nargs="*", metavar="MODEL",
        help="with --profile full: first delete the records of these models (default: all)",
    )  # fmt: skip
    run.add_argument("--scheduler", metavar="ADDRESS", help="train on this Dask cluster")
    for command in (run, build):
        command.add_argument(
            "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"),
            dest="parameters", help="set a notebook parameter",
        )  # fmt: skip
        command.add_argument("--strict", action="store_true", help="fail if a data set is missing")
        command.add_argument("--jobs", type=whole_from(1), default=1, help="runs to train at once")
    data = add("data", help="list the data sets, or get one")
    data.add_argument("name", nargs="?")


def init(options: Namespace) -> None:
    from recbook.publishing.sources import copy_book

    copy_book(options.folder)
    print(f"The book's sources are in {options.folder}. Run `recbook build` there.")


def run(options: Namespace) -> tuple["NotebookRunner", list["Report"]]:
    from recbook.publishing.notebooks import NotebookRunner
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
    from recbook.publishing.site import build_site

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
