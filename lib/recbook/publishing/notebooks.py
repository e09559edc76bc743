"""Execute the book's notebooks that are out of date, into `_build/notebooks`."""

import json
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import zip_longest
from pathlib import Path
from time import perf_counter, time

import joblib
import nbformat

from recbook.atomic import write_atomically
from recbook.data import download
from recbook.errors import RecbookError
from recbook.pages.interactive import as_assignments, own_run_notice
from recbook.publishing import parameters
from recbook.publishing.for_readers import tags
from recbook.publishing.headlines import update_readme
from recbook.publishing.kernel import Kernels
from recbook.reproduction import claims
from recbook.reproduction.cache import LIBRARY
from recbook.reproduction.project import Context, NotebookLog
from recbook.reproduction.record_files import as_csv, read_rows
from recbook.reproduction.records import Records
from recbook.reproduction.runs import versions

NEEDS = "needs:"  # a cell tagged `needs:ml-100k` is left out when that set cannot be had
Logs = dict[Path, NotebookLog]


@dataclass
class NotebookRunner:
    root: Path
    profile: str = "quick"
    parameters: dict[str, str] = field(default_factory=dict)  # as typed
    data: download.Availability = field(default_factory=download.Availability)
    jobs: int = 1
    scheduler: str | None = None
    device: str | None = None
    outputs: str = "_build"

    @property
    def recording(self) -> bool:
        return self.profile == "full" and not self.parameters

    def chapters(self, only: str | None = None) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in sorted(self.root.glob("notebooks/*/*.ipynb")):
            found.setdefault(path.parent.name, []).append(path)
        if not found:
            raise RecbookError("There are no notebooks here. Run this inside the book's folder.")
        if only is not None and only not in found:
            raise RecbookError(f"Unknown chapter {only!r}. Choose from: {', '.join(found)}.")
        return found if only is None else {only: found[only]}

    def output(self, notebook: Path) -> Path:
        return self.root / self.outputs / notebook.relative_to(self.root)

    def run(self, only: str | None = None, again: list[str] | None = None) -> Logs:
        """Execute what is out of date. `again` names models to record anew; [] means all."""
        chapters = self.chapters(only)
        pages = [path for paths in chapters.values() for path in paths]
        typed = parameters.changes(pages, self.parameters)
        changes = {path: self._saved_changes(path) | typed[path] for path in pages}
        records = [Records(self.root, chapter, repair=self.recording) for chapter in chapters]
        if again is not None:
            self._ask_again(records, again)
        if self.profile == "full":
            return self._run_in_turn(chapters, changes)
        logs = self._run_side_by_side(changes)
        for chapter, paths in chapters.items():
            own_run = self.parameters or any(changes[path] for path in paths)
            if not own_run and not self._is_draft(chapter):
                self._check_verdicts(chapter, [row for path in paths for row in logs[path].claims])
        return logs

    def _is_draft(self, chapter: str) -> bool:
        """A chapter with nothing on record yet runs as a reader's own, unless that must not be."""
        recorded = any(self.root.glob(f"data/results/{chapter}.*"))
        return not (recorded or self.recording or self.data.strict)

    def _saved_changes(self, path: Path) -> dict[str, object]:
        """A value saved in the notebook counts as if `-p` gave it, unless it is being recorded."""
        if not (saved := parameters.saved_changes(path)):
            return {}
        name = path.relative_to(self.root).as_posix()
        found = f"{name} is saved with {as_assignments(saved)}, which is not what was published."
        if self.recording:
            print(f"{found} It is recorded and published from now on.")
            return {}
        if self.data.strict:
            raise RecbookError(
                f"{found} Change it back or drop --strict. "
                f"To publish it: recbook run {path.parent.name} --profile full"
            )
        print(f"{found} This is your own run, and no record changes.")
        return saved

    def _ask_again(self, chapters: list[Records], models: list[str]) -> None:
        if not self.recording:
            raise RecbookError("--again records anew, so it needs --profile full and no -p.")
        recorded = sorted({r.columns["model"] for c in chapters for r in c.by_id.values()})
        if unknown := sorted(set(models) - set(recorded)):
            raise RecbookError(f"No records of {unknown[0]}. Recorded: {', '.join(recorded)}.")
        for records in chapters:
            records.ask_again(models)

    def _run_in_turn(self, chapters: dict[str, list[Path]], changes: dict[Path, dict]) -> Logs:
        """A chapter's pages share its records, so the jobs go to the runs within a page."""
        logs: Logs = {}
        for chapter, paths in chapters.items():
            context = Context(jobs=self.jobs, started=time())
            context.waiting = Records(self.root, chapter).waiting
            for path in paths:
                changed = changes[path]
                logs[path] = self._up_to_date(path, changed) or self.run_page(
                    path, changed, context, Kernels()
                )
            if self.recording and not any(logs[path].missing for path in paths):
                self._store(chapter, [logs[path] for path in paths])
                parameters.publish(paths)
        for chapter in chapters if self.recording else ():
            Records(self.root, chapter).end_again()
        update_readme(self.root)
        return logs

    def _run_side_by_side(self, changes: dict[Path, dict]) -> Logs:
        """The quick profile writes no record, so the jobs go to whole pages."""
        logs = {path: self._up_to_date(path, changed) for path, changed in changes.items()}
        # Reproductions take longest, and should not be what is left at the end.
        stale = sorted((p for p, log in logs.items() if not log), key=lambda p: -p.stat().st_size)
        at_once = max(min(self.jobs, len(stale)), 1)
        context = Context(jobs=self.jobs if at_once == 1 else 1)
        kernels = Kernels(max(joblib.cpu_count() // at_once, 1) if at_once > 1 else None)
        # A thread only waits for its kernel. A process for that would hold as much as this one.
        with ThreadPoolExecutor(at_once) as pool, closing(kernels):
            pages = {
                pool.submit(self.run_page, path, changes[path], context, kernels): path
                for path in stale
            }
            try:
                logs |= {pages[done]: done.result() for done in as_completed(pages)}
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
        return {path: log for path, log in logs.items() if log}

    def finished(self, path: Path, changed: dict[str, object]) -> NotebookLog | None:
        """The log of the page's last run, if that is still up to date."""
        log = NotebookLog.load(self.output(path).with_suffix(".json"))
        current = self.output(path).is_file() and log.stamp == self._stamp(path, changed, log)
        if not current or any(self.data.strict or download.find(name) for name in log.missing):
            return None
        return log

    def _up_to_date(self, path: Path, changed: dict[str, object]) -> NotebookLog | None:
        if log := self.finished(path, changed):
            print(f"{path.relative_to(self.root).as_posix()}: up to date")
        return log

    def run_page(
        self, path: Path, changed: dict[str, object], context: Context, kernels: Kernels
    ) -> NotebookLog:
        name, output, start = path.relative_to(self.root), self.output(path), perf_counter()
        NotebookLog().save(log_path := output.with_suffix(".json"))
        notebook, left_out = self._without_unavailable(path)
        if changed:
            notebook.cells.insert(1, nbformat.v4.new_markdown_cell(own_run_notice(changed)))
        own_run = changed or self._is_draft(path.parent.name)
        context = replace(
            context, log=str(log_path), as_published=not own_run, strict=self.data.strict,
            missing=dict(self.data.missing), scheduler=self.scheduler, device=self.device,
        )  # fmt: skip
        values = {"profile": self.profile, **changed}
        kernels.execute(name.as_posix(), notebook, output, values, path.parent, context)
        log = NotebookLog.load(log_path)
        log.claims = [row | {"page": name.with_suffix("").as_posix()} for row in log.claims]
        log.missing |= left_out
        self.data.missing |= log.missing
        log.stamp, log.seconds = self._stamp(path, changed, log), perf_counter() - start
        log.save(log_path)
        print(f"{name.as_posix()}: {log.seconds:.0f} s", flush=True)
        return log

    def _without_unavailable(self, path: Path) -> tuple[nbformat.NotebookNode, dict[str, str]]:
        notebook, cells, left_out = nbformat.read(path, 4), [], {}
        for cell in notebook.cells:
            needed = [tag.removeprefix(NEEDS) for tag in tags(cell) if tag.startswith(NEEDS)]
            absent = [name for name in needed if not self.data.of(name)]
            if not absent:
                cells.append(cell)
            elif absent[0] not in left_out:
                left_out[absent[0]] = reason = self.data.missing[absent[0]]
                text = f"**This page leaves out what needs {absent[0]}.** {reason}"
                cells.append(nbformat.v4.new_markdown_cell(text))
        notebook.cells = cells
        return notebook, left_out

    def _stamp(self, notebook: Path, changed: dict[str, object], log: NotebookLog) -> str:
        """A hash of everything that the page depends on."""
        files = [notebook, *filter(Path.is_file, map(Path, log.modules))]
        for kind in ("*.py", "*.toml", "*.html", "*.js", "*.css"):
            files += [*notebook.parent.glob(kind), *LIBRARY.rglob(kind)]
        files += self.root.glob(f"data/results/{notebook.parent.name}.*")
        if "findings" in notebook.read_text("utf-8"):
            files += self.root.glob("data/results/*.claims.csv")
        if "yardsticks import" in notebook.read_text("utf-8"):
            files += self.root.glob("data/results/*.csv")
        options = self.profile, self.device, changed
        digest = sha256(json.dumps([options, versions()], default=repr).encode())
        for file in sorted(set(files)):
            digest.update(file.read_bytes())
        return digest.hexdigest()

    def _store(self, chapter: str, logs: list[NotebookLog]) -> None:
        """Drop the records that no page uses, and store the verdicts."""
        Records(self.root, chapter).keep({(e, run) for log in logs for e, run in log.used})
        rows, path = [r for log in logs for r in log.claims], claims.claims_path(self.root, chapter)
        if rows or path.exists():
            write_atomically(path, as_csv(claims.COLUMNS, rows))

    def _check_verdicts(self, chapter: str, rows: list[dict]) -> None:
        stored = read_rows(path := claims.claims_path(self.root, chapter))
        remedy = f"store it with: recbook run {chapter} --profile full"
        if stored and list(stored[0]) != claims.COLUMNS:
            problem = f"{path.name} follows an earlier rule. To check its verdicts again, {remedy}"
            if self.data.strict:
                raise RecbookError(problem)
            print(problem)
        elif rows != stored:
            differing = next(pair for pair in zip_longest(rows, stored) if pair[0] != pair[1])
            raise RecbookError(
                f"The claim '{(differing[0] or differing[1])['claim']}' differs from {path.name}. "
                f"If that is intended, {remedy}"
            )
