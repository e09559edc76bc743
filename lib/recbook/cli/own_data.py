"""The commands for a reader's own files. Each imports only what it needs, to start quickly."""

import argparse
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from recbook.cli.options import whole_from

MODEL_NAMES = [
    "popular", "item-knn", "ease", "ials", "bpr", "fuzzy-cf", "item2vec", "dmf", "mfm-hnn",
]  # fmt: skip
READING = ("items", "columns", "items_columns", "unrated", "date_format", "encoding")


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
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
        command.add_argument("-n", type=whole_from(1), default=10, help="list length (default: 10)")
        command.add_argument(
            "-o", dest="output", type=Path, metavar="OUT",
            help="a .csv, .json, .jsonl or .parquet file (default: CSV on standard output)",
        )  # fmt: skip
    for command in (compare, recommend, similar):
        command.add_argument("file", help="columns user and item; optionally rating, time, text")
        command.add_argument(
            "--items", metavar="FILE", help="column item, with title, genres or text"
        )
        command.add_argument("--seed", type=whole_from(0), default=0, metavar="S")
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


def _columns(text: str) -> list[str] | dict[str, str]:
    parts = [part.partition("=") for part in text.split(",")]
    if all(equals for _, equals, _ in parts):
        return {role.strip().lower(): name.strip() for role, _, name in parts}
    if any(equals for _, equals, _ in parts):
        raise argparse.ArgumentTypeError("give ROLE=NAME for all of them, or for none")
    return [role.strip().lower() for role, _, _ in parts]


def recommend(options: Namespace) -> None:
    _write_lists(options, user=options.user)


def similar(options: Namespace) -> None:
    _write_lists(options, item=options.item)


def _write_lists(options: Namespace, **whose: str | None) -> None:
    from recbook import api
    from recbook.own_data import output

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
    from recbook import api
    from recbook.own_data import output
    from recbook.own_data.comparison import split
    from recbook.own_data.report import report_page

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
