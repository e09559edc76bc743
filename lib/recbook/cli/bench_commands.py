"""The commands that put a model from another code base to the book's tests."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from recbook.cli.reading_options import parse_columns


def add_commands(add: Callable[..., ArgumentParser]) -> None:
    split = add("split", help="write a chapter's test as files")
    split.add_argument("chapter", help="dmf, order or closing")
    split.add_argument("dataset", help="such as ml-100k")
    split.add_argument("-o", dest="folder", type=Path, required=True, help="a new folder")
    score = add("score", help="measure your scores on that test, beside the book's models")
    score.add_argument("folder", type=Path, help="as `recbook split` wrote it")
    score.add_argument("file", type=Path, help="a table with the columns user, item and score")
    score.add_argument("--columns", type=parse_columns, metavar="ROLES", help="as score=y_hat")


def split(options: Namespace) -> None:
    from recbook.publishing.bench import write_split

    write_split(options.chapter, options.dataset, options.folder.expanduser())
    print(f"The test is in {options.folder}. Its README.md says what to do.")


def score(options: Namespace) -> None:
    from recbook.own_data.reading.side_files import read_scores
    from recbook.publishing.bench import score_file

    print(score_file(options.folder.expanduser(), read_scores(options.file, options.columns)))
