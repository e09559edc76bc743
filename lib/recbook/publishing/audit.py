"""Retrain a random sample of all the records, the tuning runs too.

The pages run as usual, and each retrains those of the sample that it comes upon.
"""

import random
from dataclasses import replace
from time import time

from recbook.errors import RecbookError
from recbook.publishing.kernel import Kernels
from recbook.publishing.notebooks import NotebookRunner
from recbook.reproduction.project import Context
from recbook.reproduction.records import Records


def audit(runner: NotebookRunner, only: str | None, minutes: float, seed: int) -> str:
    """Fail if any run of the sample left its record, and else say how many matched."""
    runner, rng = replace(runner, outputs="_build/audit"), random.Random(seed)
    chapters = runner.chapters(only)
    records = [
        (chapter, run, record.seconds or 0)
        for chapter in chapters
        for run, record in Records(runner.root, chapter).by_id.items()
    ]
    rng.shuffle(records)
    sample: dict[str, set[str]] = {}
    left, deadline = 60 * minutes, time() + 60 * minutes
    for chapter, run, seconds in records:
        if seconds <= left:
            sample.setdefault(chapter, set()).add(run)
            left -= seconds
    outcomes: list[str] = []
    for chapter, runs in sample.items():
        # A chapter's last pages are those with the experiments.
        for path in reversed(chapters[chapter]):
            if runs and time() < deadline:
                context = Context(audit=sorted(runs), deadline=deadline)
                audited = runner.run_page(path, {}, context, Kernels()).audited
                runs -= audited.keys()
                outcomes += [fault and f"{chapter}: {fault}" for fault in audited.values()]
    matched, faults = outcomes.count(""), [fault for fault in outcomes if fault]
    if faults or not matched:
        summary = f"With seed {seed}, {matched} runs matched and {len(faults)} did not."
        raise RecbookError("\n".join([summary, *faults]))
    return f"{matched} of the {len(records)} recorded runs were retrained, and all match."
