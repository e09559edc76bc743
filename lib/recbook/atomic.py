"""Writing a file whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `target` if the block ends without an error."""
    target = target.resolve()  # a link keeps pointing to the new file
    with tempfile.TemporaryDirectory(prefix=".", suffix=".partial", dir=target.parent) as scratch:
        partial = Path(scratch, target.name)
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)


def write_atomically(target: Path, content: str | bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
