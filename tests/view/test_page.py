"""The page in a real browser."""

import shutil
from pathlib import Path

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="needs the dev extra")

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"><!--"
RECORDS = [
    {
        "id": HOSTILE,
        "tokens": [HOSTILE, "b", "c"],
        "spans": [[0, 2, "$data"], [2, 3, "Y"]],
        "translation": ["猫", "q", "r"],
        "links": [[0, 0], [1, 2], [2, 1]],
    },
    {
        "id": "rtl",
        "tokens": ["big", "house"],
        "spans": [[1, 2, "Y"], [0, 1, "Z"]],
        "translation": ["بيت", "كبير"],
        "links": [[1, 0]],
    },
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def show(desk, browser):
    page = browser.new_page()
    troubles = []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("request", lambda r: r.url.endswith("page.html") or troubles.append(r.url))

    def open_page(records, *flags):
        desk.project(records, flags="--workers 1")
        desk.ok("view", "report", "-o", "page.html", *flags)
        page.goto(Path("page.html").resolve().as_uri())
        return page

    yield open_page
    page.close()
    assert troubles == []


def ids(page):
    return page.locator("h2 bdi").all_text_contents()


def test_users_text_stays_text_and_links_show_their_fate(show):
    page = show(RECORDS)
    assert (page.title(), page.locator("img").count()) == ("report", 0)
    assert page.locator(".token > bdi").first.text_content() == HOSTILE
    first = page.locator("article").first
    assert [first.locator(f"line.{fate}").count() for fate in ("kept", "dropped")] == [2, 1]
    assert "it has no link" in page.locator("article").last.inner_text()


def test_a_right_to_left_sentence_starts_on_the_right_and_its_link_follows(show):
    card = show(RECORDS).locator("article").last
    first, second = (
        token.bounding_box() for token in card.locator(".row").last.locator(".token").all()
    )
    assert first["x"] > second["x"]
    end = card.locator("svg").bounding_box()["x"] + float(card.locator("line").get_attribute("x2"))
    assert first["x"] < end < first["x"] + first["width"]


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ("text", "HOUSE", ["rtl"]),
        ("label", "z", ["rtl"]),
        ("most", "0.6", [HOSTILE]),
        ("text", "absent", []),
    ],
)
def test_filters_narrow_the_list(show, field, value, expected):
    page = show(RECORDS)
    page.fill(f"#{field}", value)
    assert ids(page) == expected


def test_gold_is_compared(desk, show):
    page = show(
        RECORDS, "--gold", desk.write("gold", "猫 B-$data\nq B-Y\nr O\n\nبيت B-Y\nكبير B-Z\n")
    )
    page.check("#differs")
    assert ids(page) == ["rtl"]
    assert "gold span not found" in page.locator("table").inner_text()


def test_a_large_report_is_sampled_and_paged_from_the_keyboard(show, monkeypatch):
    monkeypatch.setattr("phraseproj_cp.view.sample.MAX_SENTENCES", 10_000)
    page = show([RECORDS[1] | {"id": k} for k in range(10_500)])
    assert page.inner_text("#count") == "1–20 of 10,000 (from a random 10,000 of 10,500)"
    page.keyboard.press("n")
    assert page.inner_text("#count").startswith("21–40")
    for key in "jk":
        page.keyboard.press(key)
    assert page.inner_text("#count").startswith("1–20")
    page.keyboard.press("/")
    page.keyboard.type("jn")
    assert page.input_value("#text") == "jn"
