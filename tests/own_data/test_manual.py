"""The manual's page about a reader's own model runs as it is printed."""

import re
import runpy
from pathlib import Path

PAGE = Path(__file__).parents[2] / "book/your_model.md"


def test_the_page_goes_from_a_model_to_a_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    Path("page.py").write_text("\n".join(blocks), "utf-8")
    found = runpy.run_path("page.py")["found"]
    assert found.tried().model.value_counts().to_dict() == {"Walk": 5, "ease": 5, "item-knn": 5}
    gain = found.ranked["Walk"] - found.ranked["popular"]
    assert gain.low > 0
    table = Path("table.tex").read_text("utf-8")
    assert "Recall@20 & Difference from Walk" in table
    assert rf"$-{gain.value:.3f} \pm {gain.margin:.3f}$" in table
