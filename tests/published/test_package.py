"""The package as others get it, used from an empty folder. Its dependencies come from here."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree in one commit. Never the checkout: on a shallow one, pip's git hangs."""
    folder = tmp_path_factory.mktemp("repository")
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    call("git", "init", cwd=folder)
    call("git", "add", "--all", cwd=folder)
    call("git", *author, "commit", "--no-verify", "--no-gpg-sign", "-m", "The book", cwd=folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, repository, tmp_path_factory):
    """Run `python` with the installed copy ahead of the checkout."""
    folder, pip = tmp_path_factory.mktemp(request.param), [sys.executable, "-m", "pip"]
    source = f"git+{repository.as_uri()}"
    if request.param == "wheel":
        call(*pip, "wheel", "--no-deps", "-w", folder, repository)
        source = next(folder.glob("*.whl"))
    call(*pip, "install", "--no-deps", "--target", folder / "site", source)
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}

    def python(*arguments, cwd):
        return call(sys.executable, *arguments, cwd=cwd, env=environment)

    assert str(folder) in python("-c", "import recbook; print(recbook.__file__)", cwd=folder)
    return python, folder / "site/bin/recbook"


def test_init_copies_the_whole_book_and_a_chapter_builds(installed, tmp_path):
    python, recbook = installed
    python(recbook, "init", "copy", cwd=tmp_path)
    book = tmp_path / "copy"
    for file in call(
        "git", "ls-files", "book", "notebooks/*/*", "data", "_*.yml", cwd=ROOT
    ).split():
        assert (book / file).is_file(), file
    for page in book.glob("notebooks/*/*.ipynb"):  # the whole book would take minutes
        if page.name != "1_problem.ipynb":
            page.unlink()
    (book / "book/index.md").write_text("# A short book\n")
    toc = "format: jb-book\nroot: book/index\nchapters: [{file: notebooks/foundations/1_problem}]"
    (book / "_toc.yml").write_text(toc)
    short = book / "notebooks/foundations/1_problem.ipynb"
    short.write_text(short.read_text().replace("](../", "](https://example.invalid/"))
    assert "The book is at" in python(recbook, "build", cwd=book)


def test_compare_writes_its_report(installed, tmp_path, planted):
    python, recbook = installed
    planted.interactions.to_frame().to_csv(tmp_path / "rows.csv")
    python(recbook, "compare", "rows.csv", "--models", "ease", cwd=tmp_path)
    assert "Start with <code>ease" in (tmp_path / "report.html").read_text()


def test_a_downloaded_notebook_finds_its_records_and_modules(tmp_path):
    shutil.copy(
        ROOT / "_build/html/_sources/notebooks/closing/1_all_models.ipynb", tmp_path / "in.ipynb"
    )
    offline = os.environ | {"PIP_NO_INDEX": "1"}  # its first cell must find nothing to install
    call(sys.executable, "-m", "papermill", "in.ipynb", "out.ipynb", cwd=tmp_path, env=offline)
    assert "matched the record" in (tmp_path / "out.ipynb").read_text("utf-8")
    assert (tmp_path / "recbook-book/book/glossary.md").is_file()
