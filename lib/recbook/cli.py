"""The `recbook` command. Heavy imports wait until a command needs them."""

import argparse
import ast
import sys

from recbook.errors import RecbookError


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.action(options)
    except RecbookError as error:
        print(f"recbook: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("recbook: stopped. Finished runs are kept.", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="recbook", description="Run and build the book.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser("run", help="execute notebooks into _build/notebooks")
    run.add_argument("chapter", nargs="?", help="a folder of notebooks/ (default: all)")
    run.add_argument(
        "--profile", choices=["quick", "full"], default="quick",
        help="quick spot-checks the records; full trains and records whatever they lack",
    )  # fmt: skip
    run.add_argument(
        "--again", nargs="*", metavar="MODEL",
        help="with --profile full: first delete the records of these models (default: all)",
    )  # fmt: skip
    run.set_defaults(action=_run, site=False)

    build = commands.add_parser("build", help="run what is out of date, then build _build/html")
    build.set_defaults(action=_run, site=True, chapter=None, profile="quick", again=None)

    for command in (run, build):
        command.add_argument(
            "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"),
            dest="parameters", help="set a notebook parameter",
        )  # fmt: skip
        command.add_argument("--strict", action="store_true", help="fail if a data set is missing")
        command.add_argument("--jobs", type=_count, default=1, help="runs to train at once")

    data = commands.add_parser("data", help="list the data sets, or get one")
    data.add_argument("name", nargs="?")
    data.set_defaults(action=_data)
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1, not {text!r}")
    return int(text)


def _literal(text: str) -> object:
    words = {"true": True, "false": False}
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return words.get(text.lower(), text)


def _run(options: argparse.Namespace) -> None:
    from recbook.reproduction.notebooks import NotebookRunner
    from recbook.reproduction.project import find_root
    from recbook.reproduction.site import build_site

    parameters = {name: _literal(value) for name, value in options.parameters}
    runner = NotebookRunner(find_root(), options.profile, parameters, options.strict, options.jobs)
    reports = runner.run(options.chapter, options.again)
    if options.profile == "full":
        added = sum(report.added for report in reports)
        print(f"{added} runs added to the records. --again retrains those already there.")
    else:
        print(f"{sum(report.rechecked for report in reports)} retrained runs match the records.")
    for name, why in {k: v for report in reports for k, v in report.missing.items()}.items():
        print(f"Without {name}, its rows are shown as recorded. {why}")
    if options.site:
        print(f"The book is at {build_site(runner, reports)}")


def _data(options: argparse.Namespace) -> None:
    from recbook.data.download import fetch, find
    from recbook.data.registry import REGISTRY

    if options.name:
        print(*fetch(options.name).values(), sep="\n")
        return
    for name, entry in REGISTRY.items():
        print(f"{name:<22}{'ready' if find(name) else 'not here':<10}{entry.about}")
