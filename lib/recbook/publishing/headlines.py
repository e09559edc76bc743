"""The findings in brief, from the records, for the README."""

import re
from pathlib import Path

import yaml

from recbook.atomic import write_atomically
from recbook.reproduction.claims import claims_path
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


def as_text(words: str) -> str:
    """`words` in Markdown, with no sign taken for markup."""
    return re.sub(r"([\\`*_{}\[\]<>$#&])", r"\\\1", words)


def in_sentences(rows: list[dict[str, str]]) -> str:
    """The findings of these claims, as a Markdown list. Older records have only a verdict."""
    main = [row for row in rows if row.get("main") != "no"]
    sentences = (row.get("finding") or f"{row['claim']}: {row['verdict']}." for row in main)
    return "".join(f"- {as_text(sentence)}\n" for sentence in sentences)


def headlines(root: Path) -> str:
    return "\n".join(
        f"**{as_text(title)}**\n\n{found}"
        for chapter, title in chapter_titles(root).items()
        if (found := in_sentences(read_rows(claims_path(root, chapter))))
    )


def update_readme(root: Path) -> None:
    readme = root / "README.md"
    if readme.is_file() and IN_README.search(before := readme.read_text("utf-8")):
        write_atomically(readme, IN_README.sub(lambda _: headlines(root), before))
