"""The build, end to end, on the miniature book."""

import json
import os
import re
import shutil
import sys
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import pandas as pd
import psutil
import pytest

from recbook.cli import main
from recbook.data.registry import REGISTRY, Entry


def test_a_build_retrains_a_sample_and_follows_the_code(book, fails):
    before = book.records.read_bytes()
    assert main(["build", "--strict"]) == 0
    assert book.fits() == ["0.0/0"]
    assert book.records.read_bytes() == before
    page = book.html.read_text()
    assert re.search(r"<th>exact</th>\s*<td>[^<]* ✓</td>", page) and page.count("✓</td>") == 1
    assert "run/s" not in page
    assert pd.read_csv(book.root / "_build/claims.csv").verdict.tolist() == ["holds"]

    assert main(["run"]) == 0
    assert book.fits() == []

    book.edit(book.model, "+= self.offset", "+= self.offset + 0.25")
    message = fails("build")
    assert "notebooks/toy/page.ipynb failed" in message
    assert "Toy left its record in 'errors'" in message


def test_an_edited_record_fails(book, fails):
    book.edit(book.records, ",mae,0.0,", ",mae,0.001,")
    assert "mae is 0.00000, but the record has 0.00100 (tolerance 0.0002)" in fails("build")


def test_an_edited_verdict_fails(book, fails):
    book.edit(book.records.with_suffix(".claims.csv"), "holds", "inconclusive")
    assert "The claim 'Exact is better' differs" in fails("build")


def test_removing_the_last_claim_is_noticed(book, fails):
    book.write_page("1")
    assert "The claim 'Exact is better' differs" in fails("run")


def test_verdicts_of_an_earlier_rule_fail_a_strict_build(book, fails, capfd):
    book.edit(book.records.with_suffix(".claims.csv"), ",size,", ",other,")
    assert main(["run"]) == 0 and "follows an earlier rule" in capfd.readouterr().out
    assert "follows an earlier rule" in fails("run", "--strict")


def test_a_full_run_notices_an_edited_model_and_names_the_remedy(book, fails):
    book.edit(book.model, "+= self.offset", "+= self.offset + 0.25")
    assert fails("run", "--profile", "full").endswith("toy --profile full --again Toy\n")


def test_a_page_follows_a_helper_in_another_folder(book, fails):
    (helper := book.root / "helper.py").write_text("SHIFT = 0")
    book.edit(book.model, "import os", "import os, sys\nsys.path.append('../..')\nimport helper")
    book.edit(book.model, "+= self.offset", "+= self.offset + helper.SHIFT")
    assert main(["run"]) == 0
    helper.write_text("SHIFT = 0.25")
    assert "Toy left its record" in fails("run")


def test_a_page_runs_again_once_the_data_that_it_missed_appear(book, monkeypatch, capfd):
    files = {"file": sha256(b"").hexdigest()}
    monkeypatch.setitem(REGISTRY, "late", Entry("", "", "", files, []))
    monkeypatch.setenv("RECBOOK_CACHE", str(book.root / "cache"))
    shutil.rmtree(book.root / "data")
    book.model.write_text(
        "from recbook.data.registry import REGISTRY, Entry\nNAME = 'late'\n"
        f"REGISTRY[NAME] = Entry('', '', '', {files}, [])"
    )
    book.write_page("import toy, recbook.reproduction.lab as l\nl.Lab('toy').available(toy.NAME)")
    for expected in ("Without late", "up to date"):
        assert main(["run"]) == 0 and expected in capfd.readouterr().out
    (book.root / "cache/late/file").touch()
    assert main(["run"]) == 0
    assert not re.search("Without late|up to date", capfd.readouterr().out)


def test_a_redirected_log_has_one_line_a_page_whatever_the_folder_is_called(book, capfd):
    os.chdir(shutil.move(book.root, book.root.with_name("{draft}")))
    notebook = json.loads((page := Path("notebooks/toy/page.ipynb")).read_text())
    page.write_text(json.dumps(notebook | {"metadata": {}}))  # with no kernelspec
    capfd.readouterr()
    assert main(["run"]) == 0
    out, err = capfd.readouterr()
    assert not err and re.fullmatch(r"notebooks/toy/page.ipynb: \d+ s\n1 retrained.*\n", out)


def test_a_failing_cell_names_its_page_every_time(book, fails):
    book.write_page("1 / 0")
    for _ in range(2):
        assert "notebooks/toy/page.ipynb failed: ZeroDivisionError" in fails("build")


def test_a_misspelt_parameter_stops_before_anything_runs(book, fails):
    assert "Did you mean offset? Valid names: offset." in fails("build", "-p", "ofset", "1")
    assert not (book.root / "_build").exists()


@pytest.mark.parametrize("value", ["half", "[1]", "true"])
def test_a_parameter_of_the_wrong_type_stops_before_anything_runs(book, fails, value):
    assert "parameter offset must be a number" in fails("build", "-p", "offset", value)
    assert not (book.root / "_build").exists()


def test_pages_run_on_this_python_whatever_kernel_is_installed(book, monkeypatch, tmp_path):
    (tmp_path / "kernels/python3").mkdir(parents=True)
    other = {"argv": ["false"], "display_name": "Another", "language": "python"}
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps(other))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    shutil.rmtree(book.root / "data")
    book.write_page(f"import sys; assert sys.executable == {sys.executable!r}")
    assert main(["run"]) == 0


def test_a_changed_parameter_is_shown_but_never_recorded(book):
    before = book.records.read_bytes()
    assert main(["run", "--profile", "full", "-p", "offset", "0.25"]) == 0
    assert book.fits() == ["0.25/0", "0.25/1"]
    assert "not the recorded one" in (book.root / "_build/notebooks/toy/page.ipynb").read_text()
    assert book.records.read_bytes() == before


@pytest.mark.parametrize("options", [[], ["--again"]])
def test_a_killed_run_loses_nothing_and_resumes_on_another_machine(
    book, fails, monkeypatch, options
):
    def measured():
        return pd.read_csv(book.records).query("metric != 'seconds'").drop(columns="machine")

    complete = measured()
    monkeypatch.setenv("KILL_AT", "0.5/0")
    assert "page.ipynb failed: Kernel died" in fails("run", "--profile", "full", "--again")
    assert book.fits() == ["0.0/0", "0.0/1"]
    pd.testing.assert_frame_equal(measured(), complete)
    monkeypatch.delenv("KILL_AT")
    shutil.rmtree(book.root / "_build")
    assert main(["run", "--profile", "full", *options]) == 0
    assert book.fits() == ["0.5/0", "0.5/1"]
    pd.testing.assert_frame_equal(measured(), complete)
    assert "again" not in "".join(f.read_text() for f in book.records.parent.iterdir())


def test_damaged_records_stop_a_build_in_one_line_and_a_full_run_repairs_them(book, fails):
    book.records.write_text("".join(book.records.read_text().splitlines(keepends=True)[:-2]))
    assert fails("build").startswith("data/results/toy.csv is damaged")
    assert main(["run", "--profile", "full"]) == 0
    assert book.fits() == ["0.0/1"]


@pytest.mark.parametrize("profile", ["full", "quick"])
def test_no_kernel_or_worker_outlives_sigterm(book, profile):
    shutil.copy(book.page, book.page.with_name("second.ipynb"))
    code = "import sys; from recbook.cli import main; sys.exit(main())"
    arguments = ["run", "--profile", profile, "--jobs", "2", "-p", "offset", "2"]
    command = psutil.Popen([sys.executable, "-c", code, *arguments], env=os.environ | {"HANG": "1"})
    while len(list(book.root.glob("*.pid"))) < 2 and command.poll() is None:
        time.sleep(0.1)
    children = command.children(recursive=True)
    command.terminate()
    hanging = {int(file.stem) for file in book.root.glob("*.pid")}
    assert command.wait(60) and len(hanging & {child.pid for child in children}) == 2
    deadline = time.monotonic() + 60
    while (left := list(filter(is_alive, children))) and time.monotonic() < deadline:
        time.sleep(0.1)
    for process in left:
        process.kill()
    assert not left


def test_a_failed_page_stops_the_one_beside_it_and_starts_no_other(book, fails, monkeypatch):
    monkeypatch.setenv("HANG", "1")
    beside, waiting = (book.page.with_name(f"{name}.ipynb") for name in ("beside", "waiting"))
    shutil.copy(book.page, beside)
    book.write_page("1")  # the smallest pages go last
    shutil.copy(book.page, waiting)
    shutil.copy(book.page, waiting.with_name("waiting_too.ipynb"))
    book.write_page("import glob\nwhile not glob.glob('../../*.pid'): pass\n1 / 0")
    assert "page.ipynb failed: ZeroDivisionError" in fails("run", "--jobs", "2")
    (hung,) = book.root.glob("*.pid")
    assert not psutil.pid_exists(int(hung.stem))
    started = {path.stem for path in book.root.glob("_build/notebooks/toy/*.ipynb")}
    assert not {"waiting", "waiting_too"} <= started  # one may begin as the failure is noticed


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_new_settings_need_the_full_profile_which_drops_the_old(book, fails):
    book.edit(book.page, "offset = 0.5", "offset = 0.75")
    assert "recbook run toy --profile full" in fails("run", "--strict")
    assert main(["run", "--profile", "full", "--jobs", "2"]) == 0
    assert set(pd.read_csv(book.records).params) == {"{}", '{"offset": 0.75}'}
    assert main(["run", "--strict"]) == 0
    book.edit(book.page, "Toy(offset=offset)", "Toy(offset=2.0)")
    assert "recbook run toy --profile full" in fails("run")


def test_a_parameter_saved_in_the_notebook_gives_the_readers_own_run(book, capfd):
    before = {file: file.read_bytes() for file in book.records.parent.iterdir()}
    book.edit(book.page, "offset = 0.5", "offset = 0.75")
    assert main(["run"]) == 0
    assert "saved with offset = 0.75" in capfd.readouterr().out
    assert {"0.75/0", "0.75/1"} <= set(book.fits())
    page = (book.root / "_build/notebooks/toy/page.ipynb").read_text()
    assert page.count("the prose describes the recorded one") == 1
    assert {file: file.read_bytes() for file in book.records.parent.iterdir()} == before


def test_missing_data_is_explained_unless_strict(book, fails, monkeypatch, capfd):
    monkeypatch.setitem(REGISTRY, "gone", Entry("", "", "", {"file": "0"}, []))
    monkeypatch.setenv("RECBOOK_CACHE", str(book.root / "cache"))
    shutil.rmtree(book.root / "data")
    book.write_page("1 / 0", tags=["needs:gone"])
    assert main(["build"]) == 0
    assert "leaves out what needs gone" in book.html.read_text()
    assert "recbook data gone" in capfd.readouterr().out
    assert "Could not get gone" in fails("build", "--strict")


def test_a_broken_or_empty_site_fails(book, fails):
    (book.root / "book/index.md").write_text("# Toy\n\n[a link](nowhere.md)\n")
    assert "nowhere.md" in fails("build")
    (book.root / "book/index.md").write_text("# Toy\n")
    (book.root / "_toc.yml").write_text("format: jb-book\nroot: book/index\n")
    assert "lacks notebooks/toy/page.html" in fails("build")
    book.page.unlink()
    assert "no notebooks" in fails("build")
