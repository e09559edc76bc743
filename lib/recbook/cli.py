"""The `recbook` command's options. Heavy imports wait until a command needs them."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from recbook.errors import RecbookError

MODEL_NAMES = [
    "popular", "item-knn", "ease", "ials", "bpr", "fuzzy-cf", "item2vec", "dmf", "mfm-hnn",
]  # fmt: skip


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    from recbook import commands

    try:
        getattr(commands, options.command)(options)
    except BrokenPipeError:  # as after `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (RecbookError, OSError, MemoryError) as error:
        print(f"recbook: {str(error) or 'Out of memory.'}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("recbook: stopped.", file=sys.stderr)
        return 130
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See --help.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="recbook", description="Build the book, or try its models on your data.")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    _add_own_data_commands(commands.add_parser)
    _add_book_commands(commands.add_parser)
    return parser


def _add_own_data_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    compare = add("compare", help="test every model on your file, and write a report")
    compare.add_argument(
        "-o",
        dest="output",
        type=Path,
        default=Path("report.html"),
        metavar="OUT",
        help="default: report.html",
    )
    compare.add_argument(
        "--models",
        nargs="+",
        type=str.lower,
        choices=MODEL_NAMES,
        metavar="NAME",
        help="default: all",
    )
    recommend = add("recommend", help="each user's best unseen items")
    recommend.add_argument("--user", metavar="ID", help="default: every user")
    similar = add("similar", help="each item's most similar items")
    similar.add_argument("--item", metavar="ID", help="default: every item")
    for command in (recommend, similar):
        command.add_argument(
            "--model", required=True, type=str.lower, choices=MODEL_NAMES, metavar="NAME",
            help=", ".join(MODEL_NAMES),
        )  # fmt: skip
        command.add_argument(
            "-n", type=_whole_from(1), default=10, help="list length (default: 10)"
        )
        command.add_argument(
            "-o", dest="output", type=Path, metavar="OUT",
            help="a .csv, .json, .jsonl or .parquet file (default: CSV on standard output)",
        )  # fmt: skip
    for command in (compare, recommend, similar):
        command.add_argument("file", help="columns user and item; optionally rating, time, text")
        command.add_argument(
            "--items", metavar="FILE", help="column item, with title, genres or text"
        )
        command.add_argument("--seed", type=_whole_from(0), default=0, metavar="S")
        reading = command.add_argument_group("reading the files")
        reading.add_argument(
            "--columns", type=_columns, metavar="ROLES",
            help="by heading, as user=buyer,item=sku; or with no header, as user,item,-,time",
        )  # fmt: skip
        reading.add_argument(
            "--items-columns", type=_columns, metavar="ROLES", help="the same for --items"
        )
        reading.add_argument(
            "--unrated", metavar="VALUE", help="the rating that means none, such as -1"
        )
        reading.add_argument("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
        reading.add_argument("--encoding", metavar="NAME", help="if not Unicode or Windows-1252")


def _add_book_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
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
        command.add_argument("--jobs", type=_whole_from(1), default=1, help="runs to train at once")
    data = add("data", help="list the data sets, or get one")
    data.add_argument("name", nargs="?")


def _whole_from(lowest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not lowest <= int(text) < 2**31:
            raise argparse.ArgumentTypeError(f"expected a whole number from {lowest}, not {text!r}")
        return int(text)

    return parse


def _columns(text: str) -> list[str] | dict[str, str]:
    parts = [part.partition("=") for part in text.split(",")]
    if all(equals for _, equals, _ in parts):
        return {role.strip().lower(): name.strip() for role, _, name in parts}
    if any(equals for _, equals, _ in parts):
        raise argparse.ArgumentTypeError("give ROLE=NAME for all of them, or for none")
    return [role.strip().lower() for role, _, _ in parts]
