"""The cells that run in the page, and the assignments, in Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect
from tests.course.reader import ASSIGNMENTS, LESSONS, name_of, typed, work_of

FIRST = "notebooks/foundations/5_assignment.html"


def cell_of(page, name):
    return page.locator(f".cell.tag_id-{name} .live")


def write(cell, code):
    cell.locator(".cm-content").focus()
    cell.page.keyboard.press("ControlOrMeta+a")
    cell.page.keyboard.insert_text(code)


def run(cell, code=None):
    if code is not None:
        write(cell, code)
    cell.get_by_role("button", name="Run").click()
    expect(cell.get_by_role("button", name="Run")).to_be_visible()
    return cell.locator(".live-output").text_content()


@pytest.mark.parametrize("path", ASSIGNMENTS, ids=name_of)
def test_stubs_fail_slips_are_named_and_the_solutions_train(visit, path):
    page = visit(f"notebooks/{name_of(path)}.html")
    for name, step in work_of(path).steps.items():
        cell = cell_of(page, name)
        assert "returns nothing" in run(cell)
        for slip in step.slips:
            assert run(cell, typed(name, step.slipped(slip))) == f"✗ {name}: {slip.message}\n"
        shown = page.locator("details:not(.hide) pre", has_text=f"def {name}(").text_content()
        assert run(cell, typed(name, shown)).startswith("✓")
    assert "(199" in run(cell_of(page, "train"))  # a title's year


@pytest.mark.parametrize("path", LESSONS, ids=name_of)
def test_a_lessons_cells_all_run(visit, path):
    page = visit(f"notebooks/{name_of(path)}.html")
    last = page.locator(".cell.tag_live:not(.tag_solution) .live").last
    run(last)
    expect(last.get_by_role("status")).to_have_text("Done.")
    solution = page.locator(".cell.tag_live.tag_solution").last
    solution.locator("summary").first.click()
    assert run(solution.locator(".live"))
    expect(solution.get_by_role("status")).to_have_text("Done.")


def test_python_loads_on_the_first_run_and_a_loop_can_be_stopped(visit):
    page, fetched = visit("book/index.html"), []
    page.context.on("request", lambda request: fetched.append(request.url))
    cell = cell_of(visit(FIRST), "gram")
    write(cell, "while True: pass")
    assert not [url for url in fetched if "pyodide" in url or "numpy" in url]
    page.keyboard.press("Shift+Enter")
    expect(cell.get_by_role("status")).to_have_text("Running…")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(cell.get_by_role("status")).to_have_text("Stopped.")
    markup = "<img src=x onerror=alert(1)> $x$"
    assert run(cell, f"print({markup!r})") == markup + "\n"
    assert not cell.locator(".live-output img").count()
    run(cell, "x = 1\n1 / 0")
    said = run(cell_of(page, "top"))
    assert "Cell 2, further up" in said and "line 2: 1 / 0" in said and "ZeroDivision" in said


def test_code_survives_a_reload_and_can_be_downloaded_and_reset(visit):
    page = visit(FIRST)
    page.set_viewport_size({"width": 390, "height": 800})
    cell = cell_of(page, "gram")
    write(cell, "mine = 42")
    page.keyboard.press("ArrowLeft")  # elsewhere it turns the page
    page.reload()
    expect(cell.locator(".cm-content")).to_have_text("mine = 42")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download my code").click()
    code = Path(saved.value.path()).read_text("utf-8")
    assert "mine = 42" in code and "from assignment import work" in code
    cell.get_by_role("button", name="Reset").click()
    expect(cell.locator(".cm-content")).to_contain_text("def gram")
    page.keyboard.press("ControlOrMeta+z")
    expect(cell.locator(".cm-content")).to_have_text("mine = 42")
    cell.get_by_role("button", name="Reset").click()
    page.reload()
    expect(cell.locator(".cm-content")).to_contain_text("def gram")
