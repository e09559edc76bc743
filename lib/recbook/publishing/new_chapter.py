"""A small chapter that already runs: a model, a tuned comparison and a claim."""

import json
import re
from pathlib import Path

from recbook.errors import RecbookError
from recbook.publishing.headlines import as_text
from recbook.publishing.sources import require_unused

TEMPLATE = Path(__file__).with_name("template")
CLAIMS_PART = re.compile(r"^  - caption: .*\n(?:    .*\n)*?.*book/claims", re.MULTILINE)


def write_chapter(root: Path, name: str, title: str | None) -> Path:
    """Write it into the book at `root`, and list it in the table of contents."""
    toc, folder = root / "_toc.yml", root / "notebooks" / name
    if not toc.is_file():
        raise RecbookError("There is no book here. Make one with: recbook init FOLDER")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise RecbookError(f"A chapter's name has small letters, digits and _, unlike {name!r}.")
    require_unused(folder)
    folder.mkdir(parents=True, exist_ok=True)
    title = " ".join((title or name).split())
    page = (TEMPLATE / "page.ipynb.txt").read_text("utf-8").replace("CHAPTER", name)
    page = page.replace("TITLE", json.dumps(as_text(title), ensure_ascii=False)[1:-1])
    (folder / "1_reproduction.ipynb").write_text(page, "utf-8")
    (folder / f"{name}_model.py").write_bytes((TEMPLATE / "model.py.txt").read_bytes())
    caption = json.dumps(title, ensure_ascii=False)
    part = f"  - caption: {caption}\n    chapters:\n      - glob: notebooks/{name}/*\n"
    text = toc.read_text("utf-8").rstrip("\n") + "\n"
    place = found.start() if (found := CLAIMS_PART.search(text)) else len(text)
    toc.write_text(text[:place] + part + text[place:], "utf-8")
    return folder
