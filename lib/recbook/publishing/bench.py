"""The book's tests as files, for a model from another code base. See `book/your_scores.md`."""

import json
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from recbook.atomic import write_atomically
from recbook.data import Dataset, Interactions, load
from recbook.data.registry import entry
from recbook.errors import RecbookError
from recbook.evaluation.intervals import Estimate
from recbook.evaluation.metrics import title
from recbook.evaluation.protocols import Protocol, Split
from recbook.models.families import RowModel
from recbook.publishing.sources import book_sources, require_unused
from recbook.reproduction.project import find_root, import_chapter
from recbook.reproduction.record_files import Record
from recbook.reproduction.records import Records

MARK = "split.json"


@dataclass
class Bench:
    """A chapter's test on one data set. The chapter's `bench.py` says which test that is."""

    chapter: str
    dataset: Dataset
    protocol: Protocol
    about: str
    records: list[Record]  # of seed 0, whose candidates are those in the files

    @classmethod
    def of(cls, chapter: str, name: str) -> Self:
        root = find_root() if (find_root() / "notebooks").is_dir() else book_sources()
        offered = sorted(file.parent.name for file in root.glob("notebooks/*/bench.py"))
        if chapter not in offered:
            raise RecbookError(f"{chapter!r} has no such test. Choose from: {', '.join(offered)}.")
        stated = sys.modules[import_chapter(root / "notebooks" / chapter) + "bench"]
        by_set: dict[str, list[Record]] = {}
        for record in Records(root, chapter).by_id.values():
            if record.columns["seed"] == "0" and record.experiments & set(stated.EXPERIMENTS):
                by_set.setdefault(record.columns["dataset"], []).append(record)
        if name not in by_set:
            raise RecbookError(
                f"{chapter} has no records on {name!r}, only on {', '.join(by_set)}."
            )
        dataset = load(name)
        return cls(chapter, dataset, stated.protocol(dataset), stated.ABOUT, by_set[name])


def write_split(chapter: str, name: str, folder: Path) -> None:
    require_unused(folder)
    bench = Bench.of(chapter, name)
    dataset, split = bench.dataset, bench.protocol.split(bench.dataset)
    validation = replace(bench.protocol, validation=True).split(dataset)
    ids = split.train.item_ids.rename("item")
    tables = {
        "train.csv": split.train.to_frame(),
        "validation.csv": validation.test.to_frame(),
        "users.csv": split.test.user_ids[split.test.user_counts > 0].to_frame(name="user"),
        "items.csv": ids.to_frame(),
    }
    if split.candidates is not None:
        tables["candidates.csv"] = _candidates(split)
        tables["validation_candidates.csv"] = _candidates(validation)
    for file, table in tables.items():
        write_atomically(folder / file, table.to_csv(index=False, lineterminator="\n"))
    about = f"# The test of recbook's chapter {chapter}, on {name}\n{bench.about}"
    write_atomically(folder / "README.md", f"{about}\nThe data's terms: {entry(name).terms}\n")
    write_atomically(folder / MARK, json.dumps({"chapter": chapter, "dataset": name}) + "\n")


def _candidates(split: Split) -> pd.DataFrame:
    """In the order of the ids, which does not tell the answer."""
    assert split.candidates is not None
    test = split.test
    cells = np.unique(test.users[:, None] * test.n_items + split.candidates)
    users, items = np.divmod(cells, test.n_items)
    return pd.DataFrame({"user": test.user_ids[users], "item": test.item_ids[items]})


@dataclass(kw_only=True)
class GivenScores(RowModel):
    """A file's scores in the place of a model. A pair that it lacks is never recommended."""

    table: pd.DataFrame = field(default_factory=pd.DataFrame)

    fills_by_popularity = False

    def _fit(self) -> None:
        known, table = self.known, self.table
        cells = known.user_positions(table["user"]), known.item_positions(table["item"])
        self.rows = sparse.csr_array((np.arange(1, len(table) + 1), cells), known.seen.shape)
        if self.rows.nnz < len(table):
            user, item = table[table.duplicated(["user", "item"])].iloc[0][["user", "item"]]
            raise RecbookError(f"User {user} and item {item} have two scores. Keep one.")
        self.values = np.append(-np.inf, table["score"])

    def _score_rows(self, table: Interactions, users: np.ndarray) -> np.ndarray:
        return self.values[self.rows[users].toarray()]


def score_file(folder: Path, scores: pd.DataFrame) -> str:
    """The metrics of `scores`, and their paired differences from the book's records, as text."""
    try:
        mark = json.loads((folder / MARK).read_bytes())
        bench = Bench.of(mark["chapter"], mark["dataset"])
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError) as error:
        raise RecbookError(f"{folder} is not a folder that `recbook split` wrote.") from error
    split = bench.protocol.split(bench.dataset)
    given = GivenScores(table=scores.drop_duplicates()).fit(split.train)
    found = bench.protocol.score(given, split)
    prefixes, notes = _what_it_covers(given.rows, split)
    lines = [f"The test of the chapter {bench.chapter}, on {bench.dataset.name}.", *notes]
    for metric in (prefix + kind for prefix in prefixes for kind in bench.protocol.reported):
        yours = Estimate({0: found[metric]})
        lines += ["", f"{title(metric)}: {yours:.4f}", "  theirs  yours minus theirs  model"]
        for record in sorted(bench.records, key=lambda r: -r.measurements[metric].value):
            theirs = Estimate({0: record.measurements[metric]})
            gap, settings = yours - theirs, json.loads(record.columns["params"])
            name = " ".join([record.columns["model"], *(f"{k}={v}" for k, v in settings.items())])
            lines.append(f"  {theirs.value:.4f}  {gap.value:+z.4f} ± {gap.margin:.4f}    {name}")
    return "\n".join([*lines, "", "Each ± gives a 95 % interval over the users, for one seed."])


def _what_it_covers(scored: sparse.csr_array, split: Split) -> tuple[list[str], list[str]]:
    """The prefixes of the metrics that these pairs can support, and notes on what they lack."""
    users = np.flatnonzero(split.test.user_counts)
    absent = int((np.diff(scored.indptr)[users] == 0).sum())
    notes = [f"{absent:,} of the {len(users):,} tested users have no score, and count as zero."]
    if split.candidates is None:
        return [""], notes
    rows = np.repeat(split.test.users, split.candidates.shape[1])
    covered = scored[rows, split.candidates.ravel()] > 0
    answered = np.diff(scored.indptr)[rows] > 0
    prefixes = ["full_"] if scored[users].nnz > covered.sum() else []
    if prefixes and covered.sum() < answered.sum() / 2:  # these are lists among all items
        return prefixes, notes
    if lacking := int((answered & ~covered).sum()):
        notes.append(f"{lacking:,} candidates of the other users have no score, and rank last.")
    return ["", *prefixes], notes
