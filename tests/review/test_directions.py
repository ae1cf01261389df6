"""Text that runs right to left."""

import pytest

from tests.review.reviewer import BOTH_WAYS, LINKS_THAT_MISS, middle, press, record


@pytest.mark.parametrize("width", [1280, 900, 2500])
def test_every_link_ends_on_its_own_word(show, width):
    page = show(BOTH_WAYS)
    page.set_viewport_size({"width": width, "height": 700})
    page.wait_for_timeout(300)
    assert page.locator("article line").count() == sum(len(pair["links"]) for pair in BOTH_WAYS)
    assert page.evaluate(f"({LINKS_THAT_MISS})()") == []


def test_in_a_wide_window_the_two_lines_stand_over_each_other(show):
    page = show([record("a", "تسكن أنا في كيتو اليوم")])
    page.set_viewport_size({"width": 2500, "height": 700})
    above, below = (middle(row.locator(".token").nth(2))[0] for row in page.locator(".row").all())
    assert abs(above - below) < 150


def test_a_time_reads_as_it_is_written(show):
    tokens = show([record("a", "أيقظني في 7 : 30 صباحا")]).locator(".translation .token")
    hours, colon, minutes = (middle(tokens.nth(k))[0] for k in (2, 3, 4))
    assert hours < colon < minutes


@pytest.mark.parametrize(
    ("text", "key"), [("قال Tom Van Dyke ذلك", "ArrowRight"), ("قال توم فان دايك ذلك", "ArrowLeft")]
)
def test_an_arrow_moves_an_edge_the_way_that_it_points(show, text, key):
    page = show([record("a", text, [(1, 3, "PER")]), record("b", "تسكن أنا في كيتو اليوم")])
    press(page, "j", key)
    assert page.locator("td.span bdi").first.text_content() == " ".join(text.split()[1:4])


BROWSERS_ORDER = """(row) => {
  const tokens = [...row.querySelectorAll(".token")], words = tokens.map((token) => token.textContent);
  const plain = Object.assign(document.createElement("p"), { dir: row.dir, textContent: words.join(" ") });
  document.body.append(plain);
  let at = 0;
  const lefts = words.map((word) => {
    const range = new Range();
    range.setStart(plain.firstChild, at);
    range.setEnd(plain.firstChild, at + word.length);
    at += word.length + 1;
    return range.getBoundingClientRect().x;
  });
  const order = (xs) => [...xs.keys()].sort((a, b) => xs[a] - xs[b]);
  return [order(tokens.map((token) => token.getBoundingClientRect().x)), order(lefts)];
}"""


@pytest.mark.parametrize(
    "text", ["أحب نظام Windows 10 كثيرا", "אני ( Windows 10 ) אוהב", "اشتريت 3 - 5 كتب جديدة"]
)
def test_right_to_left_words_stand_in_the_browsers_own_order_and_links_meet_them(show, text):
    page = show([record("a", text)])
    ours, browsers = page.locator(".row.translation").evaluate(BROWSERS_ORDER)
    assert ours == browsers
    end = page.locator("article svg").bounding_box()["x"] + float(
        page.locator('line[data-to="3"]').get_attribute("x2")
    )
    assert end == pytest.approx(middle(page.locator(".translation .token").nth(3))[0], abs=1)
