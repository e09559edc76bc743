"""The options that say how to read a file. Each is a keyword of `recbook.read`."""

import argparse
import re
from argparse import ArgumentParser
from typing import Any


def add_reading(command: ArgumentParser) -> None:
    add = command.add_argument_group("reading the files").add_argument
    add("--items", metavar="FILE", help="column item, with title, genres or text")
    add(
        "--columns", type=parse_columns, action=_Merge, metavar="ROLES",
        help="by heading, as user=buyer,item=artist+track; or with no header, as user,item,-,time",
    )  # fmt: skip
    add(
        "--items-columns",
        type=parse_columns,
        action=_Merge,
        metavar="ROLES",
        help="those of --items",
    )
    add("--exclude", nargs="+", action="extend", metavar="ID", help="items to keep out of lists")
    add(
        "--dislike-below", type=float, metavar="RATING",
        help="a lower rating is no sign of interest (default: the middle of the scale)",
    )  # fmt: skip
    add("--unrated", metavar="VALUE", help="the rating that means seen but not rated, such as -1")
    add("--unseen", metavar="VALUE", help="the rating that means never seen, such as 99")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add("--guest", metavar="ID", help="the user id that stands for any guest, such as 0")
    add(
        "--keep", type=_kept, action=_Merge, metavar="COLUMN=VALUES",
        help="only the rows with these values, such as event=cart,purchase",
    )  # fmt: skip
    add("--encoding", metavar="NAME", help="if not UTF-8, such as cp1252")
    add("--items-encoding", metavar="NAME", help="the same for --items")


class _Merge(argparse.Action):
    """An option of NAME=VALUE pairs may be repeated, as when one follows two hints."""

    def __call__(self, _: Any, options: argparse.Namespace, given: Any, flag: Any = None) -> None:
        before = getattr(options, self.dest)
        both_named = isinstance(before, dict) and isinstance(given, dict)
        setattr(options, self.dest, before | given if both_named else given)


def _kept(text: str) -> dict[str, str]:
    if "=" not in text.split(",")[0]:
        raise argparse.ArgumentTypeError("expected COLUMN=VALUE,VALUE")
    return dict(part.split("=", 1) for part in re.split(r",(?=[^,]*=)", text))


def parse_columns(text: str) -> list[str] | dict[str, str]:
    parts = [part.partition("=") for part in text.split(",")]
    if all(equals for _, equals, _ in parts):
        return {role.strip().lower(): name.strip() for role, _, name in parts}
    if any(equals for _, equals, _ in parts):
        raise argparse.ArgumentTypeError("give ROLE=NAME for all of them, or for none")
    return [role.strip().lower() for role, _, _ in parts]
