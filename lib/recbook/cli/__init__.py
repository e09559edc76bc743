"""The `recbook` command. Heavy imports wait until a command needs them."""

import argparse
import os
import signal
import sys
from typing import NoReturn

from recbook.cli import book_commands, data_commands
from recbook.errors import RecbookError


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    # Stop on SIGTERM as on Ctrl-C, so that workers and scratch files are cleared away.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        getattr(options.module, options.command)(options)
    except BrokenPipeError:  # as after `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (RecbookError, OSError, MemoryError) as error:
        print(f"recbook: {str(error) or 'Out of memory.'}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("recbook: stopped.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See --help.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="recbook", description="Build the book, or try its models on your data.")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    for module in (data_commands, book_commands):
        module.add_commands(commands.add_parser)
        for command in commands.choices.values():
            command.set_defaults(module=command.get_default("module") or module)
    return parser
