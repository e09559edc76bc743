"""The time and memory of `make book` from nothing, in a copy of the book that has no cache."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from timing import RECBOOK


def bytes_held(command: psutil.Process, shared_once: bool) -> int:
    """By the command and all that it started. Only Linux can count a shared page once."""
    held = 0
    for process in [command, *command.children(recursive=True)]:
        with suppress(psutil.Error):  # it has just ended
            memory = process.memory_full_info() if shared_once else process.memory_info()
            held += getattr(memory, "pss", memory.rss)
    return held


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*RECBOOK, "init", book := Path(scratch) / "book"], check=True)
        start, peak = time.perf_counter(), 0
        build = psutil.Popen([*RECBOOK, "build", "--strict", *sys.argv[1:]], cwd=book)
        while build.poll() is None:
            # The exact count walks every page table, which slows the build.
            if bytes_held(build, shared_once=False) > peak:
                peak = max(peak, bytes_held(build, shared_once=True))
            time.sleep(1)
        if build.returncode:
            sys.exit("The build failed.")
        seconds = time.perf_counter() - start
        print(f"{seconds:.0f} s, and at most {peak / 1e9:.2f} GB in all processes")


if __name__ == "__main__":
    main()
