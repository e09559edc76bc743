"""The options that say how to read a file. Each is a keyword of `recbook.read`."""

import argparse
from argparse import ArgumentParser


def add_reading(command: ArgumentParser) -> None:
    add = command.add_argument_group("reading the files").add_argument
    add("--items", metavar="FILE", help="column item, with title, genres or text")
    add(
        "--columns", type=_columns, metavar="ROLES",
        help="by heading, as user=buyer,item=sku; or with no header, as user,item,-,time",
    )  # fmt: skip
    add("--items-columns", type=_columns, metavar="ROLES", help="the same for --items")
    add("--exclude", nargs="+", action="extend", metavar="ID", help="items to keep out of lists")
    add(
        "--dislike-below", type=float, metavar="RATING",
        help="a lower rating is no sign of interest (default: the middle of the scale)",
    )  # fmt: skip
    add("--unrated", metavar="VALUE", help="the rating that means seen but not rated, such as -1")
    add("--unseen", metavar="VALUE", help="the rating that means never seen, such as 99")
    add("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    add("--encoding", metavar="NAME", help="if not Unicode, such as cp1251")


def _columns(text: str) -> list[str] | dict[str, str]:
    parts = [part.partition("=") for part in text.split(",")]
    if all(equals for _, equals, _ in parts):
        return {role.strip().lower(): name.strip() for role, _, name in parts}
    if any(equals for _, equals, _ in parts):
        raise argparse.ArgumentTypeError("give ROLE=NAME for all of them, or for none")
    return [role.strip().lower() for role, _, _ in parts]
