import shutil

import pytest

from tests.review.reviewer import opened


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def show(desk, browser):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(10_000)
    troubles = []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or troubles.append(r.url))

    def open_page(records, *flags, settings=""):
        """Without records, it shows the report that is there."""
        if records:
            desk.project(records, flags=f"--workers 1 --min-parallel 0 {settings}")
        desk.ok("view", "report", "-o", "page.html", *flags)
        return opened(page, "page.html")

    yield open_page
    page.close()
    assert troubles == []
