"""From `recbook init` to a recorded chapter, as the manual has it."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from bs4 import BeautifulSoup

import recbook
from recbook.cli import main

ROOT = Path(__file__).parents[2]
TITLE = 'Walks: "a" <b>*$x$'
SHOWN = "Walks: “a” <b>*$x$"  # Sphinx curls the quotes


def text(page):
    return BeautifulSoup(Path("_build/html", page).read_text(), "html.parser").article.get_text()


def test_a_new_chapter_runs_and_reaches_the_claims_and_the_readme(tmp_path, monkeypatch, fails):
    monkeypatch.chdir(tmp_path)
    assert "recbook init" in fails("new", "rp3")
    assert main(["init", "."]) == main(["references"]) == 0
    manual = (ROOT / "book/adding_a_paper.md").read_text()
    new, build, record = (
        shlex.split(line, comments=True) for line in re.findall(r"^recbook (.*)", manual, re.M)
    )
    assert main([*new[:-1], TITLE]) == main(build) == 0
    page = text("notebooks/rp3/1_reproduction.html")
    assert SHOWN in page and "your own run" in page and "does not hold for yours" not in page
    assert "was not run" in text("notebooks/dmf/4_reproduction.html")
    for words in (SHOWN, "On ml-100k, damping changes NDCG@10", "nce against ce"):
        assert words in text("book/claims.html")
    assert not list(tmp_path.glob("data/results/rp3.*"))

    assert main(record) == main(["run", "rp3", "--strict"]) == 0
    assert "**\n\n- On ml-100k, damping changes NDCG@10" in Path("README.md").read_text()
    assert "is in use" in fails("new", "rp3") and "small letters" in fails("new", "../up")
    lint = [sys.executable, "-m", "ruff", "check", "--config", ROOT / "notebooks/ruff.toml"]
    subprocess.run([*lint, "--ignore=I", "notebooks/rp3"], check=True)


def test_the_version_is_the_one_to_cite():
    printed = subprocess.check_output([Path(sys.executable).with_name("recbook"), "--version"])
    assert printed.decode() == f"recbook {recbook.__version__}\n"
    assert f"version: {recbook.__version__}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"Version {recbook.__version__}." in (ROOT / "book/running.md").read_text()
