"""The findings in brief, from the records, for the README and the page of claims."""

import re
from collections import Counter
from pathlib import Path
from statistics import mean

from recbook.atomic import write_atomically
from recbook.reproduction.claims import claims_path
from recbook.reproduction.records import read_rows

# chapter: its paper's name, and its model's class in the closing chapter's records
PAPERS = {
    "fuzzy_cf": ("Fuzzy clustering with CF", "FuzzyCF"),
    "item2vec": ("item2vec", "Item2Vec"),
    "dmf": ("Deep Matrix Factorization", "DMF"),
    "mfm_hnn": ("MFM-HNN", "GenresAsText"),
}
VERDICTS = ("holds", "inconclusive", "does not hold")
IN_README = re.compile(r"(?<=<!-- findings -->\n).*?(?=<!-- /findings -->)", re.DOTALL)


def headlines(root: Path) -> str:
    """A Markdown table; empty for a book with no closing chapter."""
    ndcg: dict[str, list[float]] = {}
    for row in read_rows(root / "data/results/closing.csv"):
        if (row["experiment"], row["dataset"], row["metric"]) == ("all-models", "ml-100k", "ndcg"):
            ndcg.setdefault(row["model"], []).append(float(row["value"]))
    if not all(model in ndcg for model in ["EASE", *(model for _, model in PAPERS.values())]):
        return ""
    lines = ["| Paper | Tests that hold | Inconclusive | Do not hold | NDCG@10 on ML-100K |"]
    lines.append("|---|--:|--:|--:|--:|")
    for chapter, (paper, model) in PAPERS.items():
        counts = Counter(row["verdict"] for row in read_rows(claims_path(root, chapter)))
        cells = [paper, *(str(counts[v]) for v in VERDICTS), f"{mean(ndcg[model]):.3f}"]
        lines.append(f"| {' | '.join(cells)} |")
    lines.append(f"| EASE, a linear baseline | | | | {mean(ndcg['EASE']):.3f} |")
    return "\n".join(lines) + "\n"


def update_readme(root: Path) -> None:
    readme = root / "README.md"
    if readme.is_file() and (table := headlines(root)):
        before = readme.read_text("utf-8")
        if (after := IN_README.sub(lambda _: table, before)) != before:
            write_atomically(readme, after)
