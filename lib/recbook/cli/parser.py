"""All the commands and their options."""

import argparse
from typing import NoReturn

import recbook
from recbook.cli import bench_commands, book_commands, data_commands


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See --help.\n")


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = _Parser(prog="recbook", description="Build the book, or try its models on your data.")
    parser.add_argument("--version", action="version", version=f"recbook {recbook.__version__}")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    for module in (data_commands, bench_commands, book_commands):
        module.add_commands(commands.add_parser)
        for command in commands.choices.values():
            command.set_defaults(module=command.get_default("module") or module)
    return parser.parse_args(arguments)
