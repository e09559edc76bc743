import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

HTML = Path(__file__).parents[2] / "_build/html"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def site():
    assert (HTML / "index.html").is_file(), "Build the site first: make book"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=HTML)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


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
    """Open a page. The test fails on any console error, failed request or outside request."""
    page, problems = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on(
        "console",
        lambda m: (
            m.type == "error" and "favicon" not in m.location["url"] and problems.append(m.text)
        ),
    )
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.route(
        lambda url: not url.startswith(site),
        lambda route: (problems.append(f"outside: {route.request.url}"), route.abort()),
    )

    def go(path):
        page.goto(site + path)
        page.evaluate("window.MathJax?.startup?.promise?.then(() => true)")
        return page

    yield go
    page.close()
    assert not problems
