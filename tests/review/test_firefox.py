"""The main path in Firefox: open the page from a file, correct, reload and download."""

import shutil
from pathlib import Path

import pytest

from tests.review.reviewer import BOTH_WAYS, LINKS_THAT_MISS, READY

RECORDS = [
    {
        "tokens": ["Ana", "sings"],
        "spans": [[0, 1, "PER"]],
        "translation": ["Ana", "María", "canta"],
        "links": [[0, 0], [1, 2]],
    }
]


@pytest.fixture
def firefox(desk):
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs the dev extra")
    if not (shutil.which("firefox") and shutil.which("geckodriver")):
        pytest.skip("needs firefox and geckodriver on the PATH")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)  # a folder of one's own
    options.set_preference("browser.download.dir", str(Path.cwd()))
    with webdriver.Firefox(
        options, webdriver.FirefoxService(shutil.which("geckodriver"))
    ) as driver:
        driver.implicitly_wait(20)
        yield driver


def load_page(firefox):
    firefox.get(Path("page.html").resolve().as_uri())
    firefox.find_element("css selector", READY)


def test_a_correction_outlasts_a_reload_and_is_downloaded(desk, firefox):
    from selenium.webdriver import ActionChains
    from selenium.webdriver.support.wait import WebDriverWait

    desk.project(RECORDS)
    desk.ok("view", "report", "-o", "page.html")
    load_page(firefox)
    firefox.find_element("css selector", "tr.phrase td").click()
    first, second, _ = firefox.find_elements("css selector", ".translation .token")
    ActionChains(firefox).drag_and_drop(first, second).perform()
    load_page(firefox)
    firefox.find_element("id", "download").click()
    download = Path("corrections.jsonl")
    WebDriverWait(firefox, 20).until(
        lambda _: download.exists() and download.read_bytes().endswith(b"\n")
    )
    desk.project(RECORDS, flags=f"--corrections {download}")
    assert desk.records("out")[0]["spans"] == [[0, 2, "PER"]]


def test_every_link_ends_on_its_own_word_in_right_to_left_text(desk, firefox):
    desk.project(BOTH_WAYS, flags="--min-parallel 0")
    desk.ok("view", "report", "-o", "page.html")
    load_page(firefox)
    assert len(firefox.find_elements("css selector", "article line")) > 30
    assert firefox.execute_script(f"return ({LINKS_THAT_MISS})()") == []
