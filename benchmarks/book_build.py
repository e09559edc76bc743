"""The time and memory of `make book` from nothing, in a copy of the book that has no cache."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from timing import RECBOOK


def gigabytes_held(command: psutil.Process) -> float:
    """By the command and all that it started. Linux counts a page that they share once."""
    held = 0
    for process in [command, *command.children(recursive=True)]:
        with suppress(psutil.Error):  # it has just ended
            memory = process.memory_full_info()
            held += getattr(memory, "pss", memory.rss)
    return held / 1e9


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*RECBOOK, "init", book := Path(scratch) / "book"], check=True)
        start, peak = time.perf_counter(), 0.0
        build = psutil.Popen([*RECBOOK, "build", "--strict", *sys.argv[1:]], cwd=book)
        while build.poll() is None:
            peak = max(peak, gigabytes_held(build))
            time.sleep(1)  # a reading walks every page table, which slows the build
        if build.returncode:
            sys.exit("The build failed.")
        print(f"{time.perf_counter() - start:.0f} s, and at most {peak:.2f} GB in all processes")


if __name__ == "__main__":
    main()
