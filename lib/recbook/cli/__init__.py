"""The `recbook` command. Heavy imports wait until a command needs them."""

import os
import signal
import sys
from contextlib import suppress

from recbook.errors import RecbookError


def main(arguments: list[str] | None = None) -> int:
    signals: list[int] = []

    def stop(number: int, _: object) -> None:
        signals.append(number)
        raise KeyboardInterrupt

    # Being ended or losing the terminal is like Ctrl-C: workers and scratch files are cleared away.
    heeded = [
        number
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN  # as under nohup
    ]
    previous = {number: signal.signal(number, stop) for number in heeded}
    try:
        from recbook.cli.parser import parse

        options = parse(arguments)
        getattr(options.module, options.command)(options)
    except BrokenPipeError:  # as after `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except BaseException as error:
        if signals:  # a library that is interrupted while it loads may raise anything
            return _failed("stopped.", 130)
        if isinstance(error, RecbookError | OSError | MemoryError):
            return _failed(str(error) or "Out of memory.", 1)
        raise
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    return 0


def _failed(message: str, status: int) -> int:
    with suppress(OSError):  # the terminal may be gone
        print(f"recbook: {message}", file=sys.stderr)
    return status
