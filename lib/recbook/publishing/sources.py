"""The copy of the book's sources that comes with the package."""

import os
import shutil
import sys
from pathlib import Path

import recbook
from recbook.errors import RecbookError
from recbook.reproduction.project import find_root

COPY = "recbook-book"  # the folder that a downloaded notebook makes beside itself
README = """# A copy of recbook

`recbook build` makes the site in `_build/html`. To write a chapter, see
[Adding a paper](book/adding_a_paper.md).

`recbook run CHAPTER --profile full` lists the findings here.

<!-- findings -->
<!-- /findings -->
"""
PATTERNS = [
    "_config.yml", "_toc.yml", "book/*.*", "book/_static/*", "data/README.md", "data/results/*.*",
    "notebooks/*/*.ipynb", "notebooks/*/*.py", "notebooks/*/*.html", "notebooks/*/*.js",
    "notebooks/*/*.toml",
]  # fmt: skip


def book_sources() -> Path:
    """Inside the installed package, or else the checkout that the package is running from."""
    package = Path(recbook.__file__).parent
    return package / "_book" if (package / "_book").is_dir() else package.parents[1]


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise RecbookError(f"{folder} is in use. Name a new or empty folder.")


def copy_book(target: Path) -> None:
    require_unused(target)
    sources = book_sources()
    for file in (file for pattern in PATTERNS for file in sources.glob(pattern)):
        copy = target / file.relative_to(sources)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    (target / "README.md").write_text(README, "utf-8")


def enter_chapter(chapter: str) -> None:
    """Give a downloaded notebook its chapter's records and modules, and its links their pages."""
    root = find_root()
    if root.name != COPY:  # else the cell has run before
        root = Path(COPY).resolve()
        if not (root / "_toc.yml").is_file():
            copy_book(root)
    os.chdir(root / "notebooks" / chapter)
    sys.path.insert(0, os.getcwd())
