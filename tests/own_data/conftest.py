import shlex

import pytest

from recbook.cli import main


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def files(planted, tmp_path, monkeypatch):
    """About 200 rows, and their catalogue."""
    monkeypatch.chdir(tmp_path)
    rows = planted.interactions.to_frame()
    rows[rows.user.str.fullmatch(r"[ab][1-9]")].to_csv("rows.csv", index=False)
    items = planted.items.assign(genres=planted.items.genres.str.join("|"))
    items.to_csv("items.csv", index_label="item")
    return tmp_path


@pytest.fixture
def run(capfd):
    def command(line, status=0):
        assert main(shlex.split(line)) == status
        return capfd.readouterr()

    return command
