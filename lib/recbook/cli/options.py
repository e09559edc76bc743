"""Kinds of option that several commands share."""

import argparse
from collections.abc import Callable


def whole_from(lowest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not lowest <= int(text) < 2**31:
            raise argparse.ArgumentTypeError(f"expected a whole number from {lowest}, not {text!r}")
        return int(text)

    return parse
