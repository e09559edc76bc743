"""The commands that run and build the book. Each imports only what it needs, to start quickly."""

import argparse
import os
import random
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from recbook.cli.options import whole_from
from recbook.errors import RecbookError

if TYPE_CHECKING:
    from recbook.publishing.notebooks import Logs, NotebookRunner


def add_commands(add: Callable[..., argparse.ArgumentParser]) -> None:
    init = add("init", help="copy the book's sources into a new folder")
    init.add_argument("folder", type=Path)
    new = add("new", help="write a small chapter that already runs")
    new.add_argument("chapter", help="the name of its folder")
    new.add_argument("--title", help="default: that name")
    add("references", help="rewrite the page of references from book/references.bib")
    build = add("build", help="run what is out of date, then build _build/html")
    build.set_defaults(profile="quick", again=None, scheduler=None, audit=None)
    run = add("run", help="execute notebooks into _build/notebooks")
    run.add_argument(
        "--profile", choices=["quick", "full"], default="quick",
        help="quick spot-checks the records; full trains and records whatever they lack",
    )  # fmt: skip
    run.add_argument(
        "--again", nargs="*", metavar="MODEL",
        help="with --profile full: replace the records of these models (default: all)",
    )  # fmt: skip
    run.add_argument(
        "--audit", type=_minutes, metavar="MINUTES",
        help="instead, retrain a random sample of all the records for this long",
    )  # fmt: skip
    run.add_argument("--seed", type=whole_from(0), help="of the audit's sample (default: any)")
    run.add_argument("--scheduler", metavar="ADDRESS", help="train on this Dask cluster")
    for command in (run, build):
        command.add_argument("chapter", nargs="?", help="a folder of notebooks/ (default: all)")
        command.add_argument(
            "-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"),
            dest="parameters", help="set a notebook parameter",
        )  # fmt: skip
        command.add_argument("--strict", action="store_true", help="fail if a data set is missing")
        command.add_argument(
            "--jobs", type=whole_from(1),
            help="pages to run at once (default: 2); with --profile full, runs (default: 1)",
        )  # fmt: skip
        command.add_argument("--device", help="where torch trains, such as cuda (default: cpu)")
    data = add("data", help="list the data sets, or get one")
    data.add_argument("name", nargs="?")


def init(options: Namespace) -> None:
    from recbook.publishing.sources import copy_book

    copy_book(options.folder)
    print(f"The book's sources are in '{options.folder}'. Run `recbook build` there.")


def new(options: Namespace) -> None:
    from recbook.publishing.new_chapter import write_chapter
    from recbook.reproduction.project import find_root

    folder = write_chapter(find_root(), options.chapter, options.title)
    print(f"The chapter is in {folder}. See it with: recbook build {options.chapter}")


def references(_: Namespace) -> None:
    from recbook.publishing.references import write_references
    from recbook.reproduction.project import find_root

    write_references(find_root())


def run(options: Namespace) -> None:
    if options.audit:
        _audit(options)
    elif options.seed is not None:
        raise RecbookError("--seed belongs to --audit. The book's own seeds are in its notebooks.")
    else:
        _run_notebooks(options)


def build(options: Namespace) -> None:
    from recbook.publishing.site import build_site

    print(f"The book is at {build_site(*_run_notebooks(options))}")


def _runner(options: Namespace) -> "NotebookRunner":
    from recbook.data.download import Availability
    from recbook.publishing.notebooks import NotebookRunner
    from recbook.reproduction.project import find_root

    if options.device and not options.scheduler:
        from recbook.models.neural import usable_device

        usable_device(options.device)
    jobs = options.jobs or (1 if options.profile == "full" else min(2, os.cpu_count() or 1))
    return NotebookRunner(
        find_root(), options.profile, dict(options.parameters), Availability(options.strict),
        jobs, options.scheduler, options.device,
    )  # fmt: skip


def _run_notebooks(options: Namespace) -> tuple["NotebookRunner", "Logs"]:
    runner = _runner(options)
    logs = runner.run(options.chapter, options.again)
    added, rechecked, fingerprints = (
        sum(getattr(log, count) for log in logs.values())
        for count in ("added", "rechecked", "fingerprints")
    )
    if options.profile == "full":
        print(f"{added} runs added to the records. --again retrains those already there.")
    else:
        print(f"{rechecked} retrained runs and {fingerprints} fingerprints match the records.")
    for name, why in {k: v for log in logs.values() for k, v in log.missing.items()}.items():
        print(f"Without {name}, its rows are shown as recorded. {why}")
    return runner, logs


def _audit(options: Namespace) -> None:
    from recbook.publishing.audit import audit

    others = options.parameters, options.jobs, options.scheduler, options.device
    if options.profile == "full" or options.again is not None or any(others):
        raise RecbookError("--audit takes only a chapter, --seed and --strict.")
    seed = random.randrange(10**6) if options.seed is None else options.seed
    print(f"Auditing with --seed {seed}.", flush=True)
    print(audit(_runner(options), options.chapter, options.audit, seed))


def _minutes(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"expected a number of minutes, not {text!r}")
    return float(text)


def data(options: Namespace) -> None:
    from recbook.data.download import fetch, find
    from recbook.data.registry import REGISTRY

    if options.name:
        print(*fetch(options.name).values(), sep="\n")
        return
    for name, entry in REGISTRY.items():
        print(f"{name:<22}{'ready' if find(name) else 'not here':<10}{entry.about}")
