"""The fragments that the prose pages include: verdicts, run times and machines."""

from pathlib import Path

import pandas as pd

from recbook.pages.display import Table
from recbook.publishing.headlines import as_text, chapter_titles, in_sentences
from recbook.publishing.notebooks import Logs
from recbook.reproduction import claims
from recbook.reproduction.forest import Forest
from recbook.reproduction.record_files import as_csv, read_rows
from recbook.reproduction.records import Records
from recbook.reproduction.runs import this_machine


def write_generated(root: Path, logs: Logs, folder: Path) -> None:
    rows: list[dict[str, str]] = []
    for chapter in chapter_titles(root):
        ran = [log for path, log in logs.items() if path.parent.name == chapter]
        whole = len(ran) == len([*root.glob(f"notebooks/{chapter}/*.ipynb")])
        stored = read_rows(claims.claims_path(root, chapter))
        rows += [row for log in ran for row in log.claims] if whole else stored
    records = {path.parent.name: Records(root, path.parent.name) for path in logs}
    fragments = {
        "claims.csv": as_csv(claims.COLUMNS, rows),
        "claims.txt": _claims_by_paper(root, rows),
        "times.html": _times(logs, records)._repr_html_(),
        "machines.html": _machines(records)._repr_html_(),
    }
    for chapter in chapter_titles(root):
        fragments[f"{chapter}.txt"] = in_sentences([r for r in rows if r["chapter"] == chapter])
    for name, text in fragments.items():
        (folder / name).write_text(text, "utf-8")
    (root / "_build/claims.csv").write_text(fragments["claims.csv"], "utf-8")


def _claims_by_paper(root: Path, rows: list[dict[str, str]]) -> str:
    sections = []
    for chapter, title in chapter_titles(root).items():
        if own := [row for row in rows if row["chapter"] == chapter]:
            plot = Forest(own, root="../")._repr_html_()
            sections.append(f"## {as_text(title)}\n\n````{{raw}} html\n{plot}\n````\n")
    return "\n".join(sections)


def _times(logs: Logs, records: dict[str, Records]) -> Table:
    rows = {}
    for chapter, recorded in records.items():
        own = [log for path, log in logs.items() if path.parent.name == chapter]
        times = [record.seconds for record in recorded.by_id.values()]
        rows[chapter] = {
            "Seconds": round(sum(log.seconds for log in own)),
            "Runs retrained": sum(log.rechecked for log in own),
            "Fingerprints checked": sum(log.fingerprints for log in own),
            "Runs on record": len(times),
            "Of those, timed": sum(seconds is not None for seconds in times),
            "Their core-minutes": round(sum(filter(None, times)) / 60),
        }
    frame = pd.DataFrame(rows).T
    frame.loc["all"] = frame.sum()
    return Table(frame)


def _machines(records: dict[str, Records]) -> Table:
    machines = {"This build": this_machine()}
    for recorded in records.values():
        for machine in recorded.about["machines"].values():
            machines.setdefault(f"Records made on {machine['cpu']}", machine)
    return Table(pd.DataFrame(machines).loc[list(this_machine())].fillna(""))
