import sys
import time
import tomllib
from pathlib import Path

import nbformat
import pytest

from recbook.cli import main
from recbook.pages.display import explorer
from recbook.publishing.for_readers import for_readers, site_address
from recbook.publishing.headlines import IN_README, headlines
from recbook.publishing.sources import PATTERNS
from recbook.reproduction.project import Context, import_chapter

ROOT = Path(__file__).parents[2]


def test_the_readme_states_what_the_records_say():
    assert "**MFM-HNN**\n\n- " in headlines(ROOT)
    assert IN_README.search((ROOT / "README.md").read_text("utf-8"))[0] == headlines(ROOT)


def test_init_copies_what_the_package_carries_and_overwrites_nothing(tmp_path, fails):
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    assert settings["package-data"]["recbook._book"] == PATTERNS
    assert main(["init", str(tmp_path)]) == 0
    (tmp_path / "_toc.yml").write_text("mine")
    assert "is in use" in fails("init", str(tmp_path))
    assert (tmp_path / "_toc.yml").read_text() == "mine"


@pytest.mark.parametrize("name", ["", "owner/book"])
def test_hosted_links_come_from_the_repository_that_builds(monkeypatch, name):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.com")
    monkeypatch.setenv("GITHUB_REPOSITORY", name)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# A page")])
    text = str(for_readers(notebook, ROOT, Path("notebooks/dmf/page.ipynb")))
    links = ["git+https://github.com/owner/book", "gh/owner/book/HEAD", "github/owner/book/blob"]
    assert all(link in text for link in links) if name else "http" not in text
    assert "--no-deps " + ("git+" if name else "PATH") in text
    assert site_address() == ("https://owner.github.io/book/" if name else None)
    assert "enter_chapter('dmf')" in text.replace("\\", "")


def test_a_title_cannot_close_the_explorers_script(tmp_path):
    (tmp_path / "page.html").touch()
    (tmp_path / "page.js").touch()
    html = explorer(tmp_path / "page.html", ["</script><b>"]).data
    assert html.count("</script>") == 1 and "<b>" not in html


def test_time_left_follows_the_pace_since_the_restart():
    context = Context(started=time.time() - 600, waiting=80)
    assert context.outlook(70) == "70 runs left in the chapter, about 70 min"
    assert context.outlook(80) == Context().outlook(30) == ""


def test_two_chapters_may_have_a_module_of_one_name(tmp_path):
    for chapter in "ab":
        (tmp_path / chapter).mkdir()
        (tmp_path / chapter / "shared.py").write_text(f"NAME = {chapter!r}")
        (tmp_path / chapter / "rivals.py").write_text("from shared import NAME")
        assert chapter == sys.modules[import_chapter(tmp_path / chapter) + "rivals"].NAME
