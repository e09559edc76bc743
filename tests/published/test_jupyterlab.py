"""A page of the book as a reader meets it in JupyterLab, with one parameter changed."""

import json
import os
import re
import secrets
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect

from recbook.publishing.sources import copy_book

PAGE = "notebooks/fuzzy_cf/2_math.ipynb"
WITH_A_BAR = "from recbook.progress import bar\n\nprint('total', sum(bar(range(5), desc='adding')))"
BROKEN_SOLUTION = "# Solution\nprint('so far', 'so good')\n1 / 0"
# With each kind of character that the book's links hold.
SECTIONS = {
    "Validation data": "../../book/glossary.md#Validation-data",
    "iALS": "../../book/glossary.md#iALS",
    "Which DMF is the paper's?": "../dmf/4_reproduction.ipynb#Which-DMF-is-the-paper's?",
    "Step 2: let old items fade": "../order/1_models.ipynb#Step-2:-let-old-items-fade",
    "Choice 3: a sample of the items, or all of them?": (
        "../foundations/2_measuring.ipynb#Choice-3:-a-sample-of-the-items,-or-all-of-them?"
    ),
    "Ten films": "2_math.ipynb#Ten-films",
}
RED = ".jp-OutputArea-output:is([data-mime-type$='.stderr'], [data-mime-type$='.error'])"
PATIENCE = 90_000


@pytest.fixture(scope="module")
def lab_address(tmp_path_factory):
    book, home = tmp_path_factory.mktemp("book"), tmp_path_factory.mktemp("jupyter")
    copy_book(book)
    notebook = nbformat.read(book / PAGE, 4)
    notebook.cells[1].source = notebook.cells[1].source.replace("0.15", "0.25")
    links = " ".join(f"[to {heading}]({address})" for heading, address in SECTIONS.items())
    notebook.cells += [
        nbformat.v4.new_markdown_cell(links),
        nbformat.v4.new_code_cell("from recbook.pages.checks import expect\nexpect(0)\nexpect(0)"),
        nbformat.v4.new_code_cell(WITH_A_BAR),
        nbformat.v4.new_code_cell(BROKEN_SOLUTION, metadata={"tags": ["solution"]}),
    ]
    nbformat.write(notebook, book / PAGE)

    settings = home / "lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    token = secrets.token_hex()
    folders = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    options = [
        "--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser",
        "--LabApp.news_url=", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]  # fmt: skip
    environment = os.environ | folders | {"JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=book, env=environment) as server:
        try:
            while not list(home.glob("jpserver-*-open.html")):  # written after the address
                assert server.poll() is None
                time.sleep(0.2)
            address = json.loads(next(home.glob("jpserver-*.json")).read_text())["url"]
            yield f"{address}lab/tree/{PAGE}?token={token}"
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def after_run_all(browser, lab_address):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(PATIENCE)
    page.goto(lab_address)
    page.get_by_text("| Idle").wait_for()
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    page.get_by_text("division by zero").wait_for(state="attached")
    yield page
    page.close()


@pytest.fixture
def lab(after_run_all):
    """With the page in front, wherever the last test's link led."""
    after_run_all.evaluate(
        "path => void jupyterapp.commands.execute('docmanager:open', {path})", PAGE
    )
    return after_run_all


def test_a_changed_parameter_is_announced_once(lab):
    notice = lab.locator(".jp-OutputArea-output", has_text="This is your own run")
    expect(notice).to_have_count(1)
    expect(notice.locator("code")).to_have_text("threshold = 0.25")


def test_a_progress_bar_leaves_nothing_behind(lab):
    assert lab.locator(".jp-OutputArea", has_text="total 10").inner_text().strip() == "total 10"


def test_a_false_statement_leaves_one_note(lab):
    expect(lab.get_by_text("does not hold for yours")).to_have_count(1)


def test_only_an_error_is_red_and_it_shows_even_in_a_folded_solution(lab):
    expect(lab.locator(RED)).to_have_count(1)
    expect(lab.locator(RED)).to_contain_text("ZeroDivisionError")
    expect(lab.locator(RED)).to_be_visible()
    expect(lab.get_by_text("so far so good")).to_be_hidden()


def test_a_solution_stays_folded_until_it_is_asked_for(lab):
    cell = lab.locator(".jp-CodeCell", has_text="in no cluster from k = 7")
    result = cell.get_by_text("in no cluster from k = 7")
    expect(result).to_be_hidden()
    assert "Equal distances" not in cell.inner_text()
    cell.locator("summary").click()
    expect(result).to_be_visible()


def test_an_explorer_runs_and_keeps_the_arrow_keys(lab):
    toy = lab.locator("[data-explorer=c_means]")
    toy.get_by_role("button", name="Step").click()
    expect(toy.get_by_role("status")).to_contain_text("Step 1 updated the memberships")
    film = toy.get_by_role("button", name="Film 1,")
    film.click()
    lab.keyboard.press("ArrowDown")
    lab.keyboard.press("ArrowDown")
    expect(film).to_have_attribute("aria-label", "Film 1, at 0.12, 0.16")
    lab.wait_for_url("**c_means.places=0.12_0.16*")
    assert lab.locator("picture img").evaluate("image => image.naturalWidth") > 0


def test_a_citation_opens_its_own_entry(lab):
    lab.get_by_role("link", name="Bezdek, 1981").click()
    entry = lab.locator(".jp-MarkdownCell.jp-mod-active", has_text="Pattern Recognition with Fuzzy")
    expect(entry).to_be_in_viewport(timeout=PATIENCE)
    lab.wait_for_function("jupyterapp.shell.currentWidget.sessionContext.session?.kernel")
    expect(lab.get_by_role("dialog")).to_have_count(0)


@pytest.mark.parametrize("heading", SECTIONS)
def test_a_link_lands_on_its_section(lab, heading):
    lab.get_by_role("link", name=f"to {heading}").click()
    found = lab.locator(":is(h2, h3):visible", has_text=re.compile(f"^{re.escape(heading)}"))
    expect(found).to_be_in_viewport(timeout=20_000)
