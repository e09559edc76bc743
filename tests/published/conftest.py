import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

HTML = Path(__file__).parents[2] / "_build/html"
PATIENCE = 90_000  # ms; a busy machine fails no test
expect.set_options(timeout=PATIENCE)
BARE_PAGE = """<!doctype html><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@contextmanager
def watched_page(browser, home, **options):
    """The test fails on any console error, failed request or outside request."""
    page, problems = browser.new_page(**options), []
    page.set_default_timeout(PATIENCE)
    page.on(
        "console",
        lambda m: (
            m.type == "error" and "favicon" not in m.location["url"] and problems.append(m.text)
        ),
    )
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.route(
        lambda url: not url.startswith(home),
        lambda route: (problems.append(f"outside: {route.request.url}"), route.abort()),
    )
    yield page
    page.close()
    assert not problems


@pytest.fixture(scope="session")
def site():
    assert (HTML / "index.html").is_file(), "Build the site first: make book"
    with served(HTML) as address:
        yield address


@pytest.fixture(scope="session")
def browser():
    program = (
        os.environ.get("CHROMIUM") or shutil.which("google-chrome") or shutil.which("chromium")
    )
    assert program, "Put chromium on PATH, or name it in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, site):
    """Open a page of the built site, on a laptop."""
    with watched_page(browser, site, viewport={"width": 1280, "height": 900}) as page:

        def go(path):
            page.goto(site + path)
            page.evaluate("window.MathJax?.startup?.promise?.then(() => true)")
            return page

        yield go


@pytest.fixture(scope="session")
def scratch_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorers")
    with served(folder) as address:
        yield folder, address


@pytest.fixture
def show(browser, scratch_site):
    """Open explorers by themselves, on a phone."""
    folder, home = scratch_site
    phone = {"viewport": {"width": 390, "height": 1400}, "has_touch": True}
    with watched_page(browser, home, **phone) as page:

        def go(*explorers, query=""):
            html = BARE_PAGE + "".join(explorer.data for explorer in explorers)
            name = f"{len(list(folder.iterdir()))}.html"
            (folder / name).write_text(html, "utf-8")
            page.goto(f"{home}{name}?{query}")
            return page

        yield go
