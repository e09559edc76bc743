"""Execute the book's notebooks with papermill, into `_build/notebooks`."""

import difflib
import json
import os
import sys
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from time import perf_counter, time

import nbformat
import papermill

from recbook.atomic import write_atomically
from recbook.data import download
from recbook.data.registry import REGISTRY
from recbook.errors import DataUnavailable, RecbookError
from recbook.publishing.headlines import update_readme
from recbook.reproduction import claims
from recbook.reproduction.project import CONTEXT_VARIABLE, Context, Report
from recbook.reproduction.records import Records, read_rows, write_rows
from recbook.reproduction.runs import LIBRARY, versions

NEEDS = "needs:"  # a cell tagged `needs:ml-100k` is left out when that set cannot be had


@dataclass
class NotebookRunner:
    root: Path
    profile: str = "quick"
    parameters: dict[str, object] = field(default_factory=dict)
    strict: bool = False
    jobs: int = 1
    scheduler: str | None = None
    missing: dict[str, str] = field(default_factory=dict)

    def chapters(self, only: str | None = None) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in sorted(self.root.glob("notebooks/*/*.ipynb")):
            found.setdefault(path.parent.name, []).append(path)
        if not found:
            raise RecbookError("There are no notebooks here. Run this inside the book's folder.")
        if only is not None and only not in found:
            raise RecbookError(f"Unknown chapter {only!r}. Choose from: {', '.join(found)}.")
        return found if only is None else {only: found[only]}

    def run(self, only: str | None = None, again: list[str] | None = None) -> list[Report]:
        """Execute what is out of date. `again` names models to record anew; [] means all."""
        chapters = self.chapters(only)
        self._check_parameters([path for paths in chapters.values() for path in paths])
        if again is not None:
            self._forget([Records(self.root, chapter) for chapter in chapters], again)
        reports = []
        for chapter, paths in chapters.items():
            context = self._context(chapter)
            finished = [self._run_notebook(path, context) for path in paths]
            if not self.parameters:
                self._settle(chapter, finished)
            reports += finished
        if self.profile == "full":
            update_readme(self.root)
        return reports

    def output(self, notebook: Path) -> Path:
        return self.root / "_build" / notebook.relative_to(self.root)

    def _check_parameters(self, notebooks: list[Path]) -> None:
        if not self.parameters:
            return
        valid = sorted({name for path in notebooks for name in _declared(path)} - {"profile"})
        for name in sorted(self.parameters.keys() - valid):
            hint = "".join(f" Did you mean {c}?" for c in difflib.get_close_matches(name, valid, 1))
            raise RecbookError(f"Unknown parameter {name}.{hint} Valid names: {', '.join(valid)}.")

    def _forget(self, chapters: list[Records], models: list[str]) -> None:
        if self.profile != "full" or self.parameters:
            raise RecbookError("--again records anew, so it needs --profile full and no -p.")
        recorded = sorted({r.columns["model"] for c in chapters for r in c.records.values()})
        if unknown := sorted(set(models) - set(recorded)):
            raise RecbookError(f"No records of {unknown[0]}. Recorded: {', '.join(recorded)}.")
        for records in chapters:
            write_atomically(self._expected(records.chapter), str(len(records.records)))
            records.keep(lambda _, record: record.columns["model"] not in (models or recorded))

    def _expected(self, chapter: str) -> Path:
        """Where --again notes how many records there were, to tell progress after a restart too."""
        return self.root / "_build" / f"{chapter}.expected"

    def _context(self, chapter: str) -> Context:
        context = Context(
            strict=self.strict, jobs=self.jobs, missing=self.missing, scheduler=self.scheduler
        )
        if self._expected(chapter).is_file():
            context.expected = int(self._expected(chapter).read_text())
            context.started, context.had = time(), len(Records(self.root, chapter).records)
        return context

    def _run_notebook(self, path: Path, context: Context) -> Report:
        name, output = path.relative_to(self.root).as_posix(), self.output(path)
        report_path, declared = output.with_suffix(".json"), _declared(path)
        changed = {key: value for key, value in self.parameters.items() if key in declared}
        report = Report.load(report_path)
        current = output.is_file() and report.stamp == self._stamp(path, changed)
        if current and not (self.strict and report.missing):
            print(f"{name}: up to date")
            return report
        Report().save(report_path)
        start = perf_counter()
        notebook, left_out = self._without_unavailable(path)
        if changed:
            _announce(notebook, changed)
        nbformat.write(notebook, output)
        context = replace(context, report=str(report_path), as_published=not changed)
        os.environ[CONTEXT_VARIABLE] = context.dumps()
        try:
            execute(name, output, {"profile": self.profile, **changed}, path.parent)
        finally:
            del os.environ[CONTEXT_VARIABLE]
        report = Report.load(report_path)
        report.missing |= left_out
        self.missing |= report.missing
        report.stamp, report.seconds = self._stamp(path, changed), perf_counter() - start
        report.save(report_path)
        print(f"{name}: {report.seconds:.0f} s", flush=True)
        return report

    def _without_unavailable(self, path: Path) -> tuple[nbformat.NotebookNode, dict[str, str]]:
        notebook, cells, left_out = nbformat.read(path, 4), [], {}
        for cell in notebook.cells:
            tags = cell.metadata.get("tags", [])
            needed = [tag.removeprefix(NEEDS) for tag in tags if tag.startswith(NEEDS)]
            absent = [name for name in needed if not self._available(name)]
            if not absent:
                cells.append(cell)
            elif absent[0] not in left_out:
                left_out[absent[0]] = reason = self.missing[absent[0]]
                text = f"**This page leaves out what needs {absent[0]}.** {reason}"
                cells.append(nbformat.v4.new_markdown_cell(text))
        notebook.cells = cells
        return notebook, left_out

    def _available(self, name: str) -> bool:
        if name not in self.missing:
            try:
                download.fetch(name)
            except DataUnavailable as error:
                if self.strict:
                    raise
                self.missing[name] = str(error)
        return name not in self.missing

    def _stamp(self, notebook: Path, changed: dict[str, object]) -> str:
        """A hash of everything that the page depends on."""
        files = [notebook, *notebook.parent.glob("*.py"), *notebook.parent.glob("*.html")]
        files += [*LIBRARY.rglob("*.py"), *LIBRARY.rglob("*.toml")]
        files += self.root.glob(f"data/results/{notebook.parent.name}.*")
        source = notebook.read_text("utf-8")
        present = [name for name in REGISTRY if name in source and download.find(name)]
        strict = self.strict and "lab.strict" in source
        digest = sha256(json.dumps([self.profile, strict, changed, present, versions()]).encode())
        for file in sorted(files):
            digest.update(file.read_bytes())
        return digest.hexdigest()

    def _settle(self, chapter: str, reports: list[Report]) -> None:
        """Full: drop unused records and store the verdicts. Quick: check the stored verdicts."""
        rows = [row for report in reports for row in report.claims]
        path = claims.claims_path(self.root, chapter)
        if self.profile == "full" and not any(report.missing for report in reports):
            used = {key for report in reports for key in report.used}
            Records(self.root, chapter).keep(lambda key, _: key in used)
            if rows or path.exists():
                write_rows(path, claims.COLUMNS, rows)
        elif rows != (stored := read_rows(path)):
            differing = next(
                (r for r in rows + stored if r not in rows or r not in stored), rows[0]
            )
            raise RecbookError(
                f"The claim '{differing['claim']}' differs from {path.name}. If that is "
                f"intended, store it with: recbook run {chapter} --profile full"
            )


def execute(name: str, notebook: Path, parameters: dict[str, object], folder: Path) -> None:
    """Run `notebook` in place, with `folder` as its working directory."""
    try:
        papermill.execute_notebook(
            notebook, notebook, parameters, cwd=folder,
            kernel_name="python3", progress_bar=False, request_save_on_cell_execute=False,
            stderr_file=sys.stderr, extra_arguments=["--log-level=CRITICAL"],
        )  # fmt: skip
    except papermill.PapermillExecutionError as error:
        raise RecbookError(f"{name} failed: {error.ename}: {error.evalue}") from error
    except RuntimeError as error:
        raise RecbookError(f"{name} failed: {error}") from error


def _declared(notebook: Path) -> list[str]:
    return list(papermill.inspect_notebook(str(notebook)))


def _announce(notebook: nbformat.NotebookNode, changed: dict[str, object]) -> None:
    settings = ", ".join(f"{name} = {value!r}" for name, value in changed.items())
    text = (
        f"**This is your own run, not the recorded one**; the prose describes the recorded one.\n\n"
        f"    {settings}"
    )
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell(text))
