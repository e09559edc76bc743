"""The findings in brief, from the records, for the README and the page of claims."""

import re
from collections import Counter
from pathlib import Path

import yaml

from recbook.atomic import write_atomically
from recbook.reproduction.claims import VERDICTS, claims_path
from recbook.reproduction.record_files import read_rows

IN_README = re.compile(r"(?<=<!-- findings -->\n).*?(?=<!-- /findings -->)", re.DOTALL)


def chapter_titles(root: Path) -> dict[str, str]:
    """Each chapter's caption in the table of contents, by its folder, in the book's order."""
    toc = yaml.safe_load((root / "_toc.yml").read_text("utf-8"))
    return {
        path.split("/")[1]: part.get("caption") or path.split("/")[1]
        for part in toc.get("parts", [toc])
        for entry in part.get("chapters", [])
        if (path := entry.get("file") or entry.get("glob", "")).startswith("notebooks/")
    }


def headlines(root: Path) -> str:
    """A Markdown table that counts each paper's main verdicts."""
    lines = [f"| Paper | {' | '.join(map(str.capitalize, VERDICTS))} |"]
    lines.append("|---|" + "--:|" * len(VERDICTS))
    for chapter, title in chapter_titles(root).items():
        rows = read_rows(claims_path(root, chapter))
        if counts := Counter(row["verdict"] for row in rows if row.get("main") != "no"):
            lines.append(f"| {title} | {' | '.join(str(counts[v]) for v in VERDICTS)} |")
    return "\n".join(lines) + "\n"


def update_readme(root: Path) -> None:
    readme = root / "README.md"
    if readme.is_file() and IN_README.search(before := readme.read_text("utf-8")):
        write_atomically(readme, IN_README.sub(lambda _: headlines(root), before))
