"""A page's live cells as a reader would fill them in, for the tests in Python and in Chromium."""

import sys
from pathlib import Path

import nbformat

from recbook.publishing.for_readers import LIVE, tags
from recbook.reproduction.project import import_chapter

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
ASSIGNMENTS = sorted(NOTEBOOKS.glob("*/*_assignment.ipynb"))


def live_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if LIVE in tags(cell)]


LESSONS = [
    path
    for path in sorted(NOTEBOOKS.glob("*/*.ipynb"))
    if path not in ASSIGNMENTS and live_cells(path)
]


def name_of(path):
    return f"{path.parent.name}/{path.stem}"


def work_of(path):
    return sys.modules[import_chapter(path.parent) + "assignment"].work


def typed(name, code):
    """A step's cell, with `code` in the place of its stub."""
    return f"{code}\n\nwork.check({name})"
