from pathlib import Path

import pytest

from recbook.cli import main
from recbook.reproduction.records import Records

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("folder", sorted(ROOT.glob("notebooks/*/")), ids=lambda path: path.name)
def test_every_record_of_the_book_has_a_fingerprint_and_is_current(folder):
    for record in Records(ROOT, folder.name).by_id.values():
        assert record.fingerprint is not None and not record.state


def test_an_audit_retrains_every_seed_and_names_its_own(book, fails, capfd):
    assert main(["run", "--audit", "5"]) == 0
    out = capfd.readouterr().out
    assert "Auditing with --seed " in out and "4 of the 4 recorded runs" in out
    assert sorted(book.fits()) == ["0.0/0", "0.0/1", "0.5/0", "0.5/1"]

    book.records.write_text(book.records.read_text().replace(",1,mae,0.", ",1,mae,1.", 1))
    message = fails("run", "--audit", "5", "--seed", "7")
    assert "With seed 7, 3 runs matched and 1 did not" in message and "'errors': mae" in message
