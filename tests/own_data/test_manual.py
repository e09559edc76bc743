"""The manual's examples in Python run as they are printed."""

import re
import runpy
from pathlib import Path

import pytest

BOOK = Path(__file__).parents[2] / "book"


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(page):
        blocks = re.findall(r"```python\n(.*?)```", (BOOK / page).read_text("utf-8"), re.DOTALL)
        Path("page.py").write_text("\n".join(blocks), "utf-8")
        return runpy.run_path("page.py")

    monkeypatch.chdir(tmp_path)
    return run


def test_the_librarys_page_saves_a_model_that_answers(run):
    assert run("library.md")["model"].recommend("c", n=1)["item"].tolist() == ["y"]


def test_the_page_on_files_compares_trains_and_saves(run, planted):
    rows = planted.interactions.to_frame()
    ids = dict(zip(planted.items.index, [260, 1196, *range(29)]))
    rows.assign(item=rows["item"].map(ids)).to_csv("ratings.csv", index=False)
    assert run("your_files.md")["lists"]["rank"].max() == 10


def test_the_page_goes_from_a_model_to_a_table(run):
    found = run("your_model.md")["found"]
    assert found.tried().model.value_counts().to_dict() == {"Walk": 5, "ease": 5, "item-knn": 5}
    gain = found.ranked["Walk"] - found.ranked["popular"]
    assert gain.low > 0
    table = Path("table.tex").read_text("utf-8")
    assert "Recall@20 & Difference from Walk" in table
    assert rf"$-{gain.value:.3f} \pm {gain.margin:.3f}$" in table
