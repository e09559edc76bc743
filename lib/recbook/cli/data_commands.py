"""The commands for a reader's own files. Each imports only what it needs, to start quickly."""

import argparse
import ast
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from recbook.cli.options import whole_from
from recbook.cli.reading_options import add_reading
from recbook.own_data.presets import METRICS, MODELS, TRIALS

NOT_FOR_THE_CALL = ("command", "module", "file", "output")
# What each command's -o may end in. A name with no ending gets the first of them.
TABLES = (".csv", ".json", ".jsonl", ".parquet", "")
SUFFIXES = {
    "compare": (".html", ".htm"),
    "train": (".recbook",),
    "recommend": TABLES,
    "similar": TABLES,
    "vectors": (".txt", ".vec", ".parquet", ""),
}


def add_commands(add: Callable[..., ArgumentParser]) -> None:
    compare = add("compare", help="tune and test every model on your file, and write a report")
    train = add("train", help="train one model, and save it")
    recommend = add("recommend", help="each user's best unseen items")
    similar = add("similar", help="each item's most similar items")
    vectors = add("vectors", help="a model's vector for each item")
    _add_comparing(compare)
    whose = recommend.add_mutually_exclusive_group()
    whose.add_argument("--user", metavar="ID", help="default: every user")
    whose.add_argument(
        "--liked", nargs="+", action="extend", metavar="ID", help="for someone new who likes these"
    )
    _add_ids_file(whose, "liked")
    train.add_argument(
        "--no-users", action="store_true", help="keep no user and no history, to hand it over"
    )
    recommend.add_argument("--why", action="store_true", help="name the item that counted most")
    similar.add_argument("--item", metavar="ID", help="default: every item")
    _add_output(compare, "default: report.html", default=Path("report.html"))
    _add_output(train, "a .recbook file", required=True)
    _add_output(vectors, ".txt, in word2vec's format (default: on standard output), or .parquet")
    for command in (recommend, similar):
        command.add_argument("-n", type=whole_from(1), default=10, help="list length (default: 10)")
        command.add_argument(
            "--only", nargs="+", action="extend", metavar="ID", help="the only items allowed"
        )
        _add_ids_file(command, "only")
        _add_output(command, ".csv (default: on standard output), .json, .jsonl or .parquet")
    for command in (train, recommend, similar, vectors):
        command.add_argument(
            "--model", required=command is train, type=str.lower, choices=MODELS, metavar="NAME",
            help=", ".join(MODELS),
        )  # fmt: skip
        command.add_argument(
            "--set", dest="settings", type=_setting, nargs="+", action="extend", default=[],
            metavar="NAME=VALUE", help="a setting of the model, such as regularisation=300",
        )  # fmt: skip
    for command in (compare, train, recommend, similar, vectors):
        saved = "" if command in (compare, train) else "; or a saved model"
        command.add_argument("file", help=f"a table with the columns user and item{saved}")
        command.add_argument("--seed", type=whole_from(0), default=0, metavar="S")
        command.add_argument("--device", default="cpu", help="for the networks, such as cuda")
        add_reading(command)
        _add_ids_file(command, "exclude")


def _add_ids_file(command: argparse._ActionsContainer, option: str) -> None:
    command.add_argument(
        f"--{option}-from", type=lambda text: Path(text).expanduser(), metavar="FILE",
        help=f"ids for --{option}, one a line",
    )  # fmt: skip


def _add_output(command: ArgumentParser, help: str, **options: Any) -> None:
    command.add_argument(
        "-o", dest="output", type=lambda text: Path(text).expanduser(), metavar="OUT", help=help,
        **options,
    )  # fmt: skip


def _add_comparing(compare: ArgumentParser) -> None:
    add = compare.add_argument
    add("--models", nargs="+", type=str.lower, choices=MODELS, metavar="NAME", help="default: all")
    add(
        "--trials", type=whole_from(1), metavar="N",
        help=f"settings that each model tries (default: {TRIALS}); 1 keeps its presets",
    )  # fmt: skip
    add("--metric", type=str.lower, choices=METRICS, default="ndcg", help="default: ndcg")
    add("--cutoff", type=whole_from(1), default=10, metavar="K", help="list length (default: 10)")
    add(
        "--jobs", type=whole_from(1), metavar="N", help="models to train at once (default: up to 2)"
    )
    add(
        "--same-sitting", action="store_true",
        help="test what users do next, and not what they do when they come back",
    )  # fmt: skip
    add("--scheduler", metavar="ADDRESS", help="train on this Dask cluster")


def _setting(text: str) -> tuple[str, object]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    name = name.replace("-", "_")
    try:
        return name, ast.literal_eval({"true": "True", "false": "False"}.get(value, value))
    except (ValueError, SyntaxError, TypeError):
        return name, value


def compare(options: Namespace) -> None:
    found = _call(options)
    _write(options, found.to_html().encode(errors="replace"))
    print(found.conclusion(), f"The report is at {options.output}", sep="\n\n", file=sys.stderr)


def train(options: Namespace) -> None:
    from recbook.own_data import output

    model = _call(options)
    if output.is_stream(options.output):
        _write(options, output.saved_bytes(model.save))
    else:
        model.save(options.output)
    print(f"The model is at {options.output}", file=sys.stderr)


def recommend(options: Namespace) -> None:
    from recbook.own_data.output import table_bytes

    table = _call(options)
    if table.empty:
        print("The model has nothing to list for this data.", file=sys.stderr)
    _write(options, table_bytes(table, _suffix(options)))


similar = recommend  # each writes the table that its namesake in `api` gives


def vectors(options: Namespace) -> None:
    from recbook.own_data.output import vector_bytes

    _write(options, vector_bytes(_call(options), _suffix(options)))


def _call(options: Namespace) -> Any:
    """Check the output's place, then call the function of `api` that has the command's name."""
    from recbook import api
    from recbook.own_data.output import check_target

    keywords = {name: v for name, v in vars(options).items() if name not in NOT_FOR_THE_CALL}
    id_files = {name: keywords.pop(f"{name}_from", None) for name in ("liked", "only", "exclude")}
    if options.output:
        inputs = [options.file, options.items, *id_files.values()]
        check_target(options.output, SUFFIXES[options.command], inputs)
    for name, path in id_files.items():
        if path:
            from recbook.own_data.reading.side_files import read_ids

            keywords[name] = [*(keywords[name] or []), *read_ids(path, options.encoding)]
    if "settings" in keywords:
        keywords["settings"] = dict(options.settings)
    return getattr(api, options.command)(options.file, **keywords)


def _suffix(options: Namespace) -> str:
    return options.output.suffix.lower() if options.output else ""


def _write(options: Namespace, content: bytes) -> None:
    from recbook.own_data.output import write_whole

    write_whole(options.output, content)
