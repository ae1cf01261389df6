"""A test set, labelled from nothing on the page of `view --sample`."""

import json

from tests.review.reviewer import downloaded, ids, mark, press, record

RECORDS = [record(f"s{k}", f"Ana vive en Quito día{k}") for k in range(30)]


def test_a_sample_hides_our_spans_and_a_larger_one_starts_with_the_smaller(desk, show):
    page = show(RECORDS, "--sample", 5)
    few = ids(page)
    assert len(few) == 5 and few != sorted(few, key=lambda name: int(name[1:]))
    assert page.locator("tr.phrase").count() == 0
    assert "lives" not in page.inner_text("main")
    assert ids(show(None, "--sample", 8))[:5] == few


def test_a_sample_is_labelled_by_keys_or_by_mouse_and_serves_as_gold(desk, show):
    page = show(RECORDS, "--sample", 4)
    # The labels are in the order of the alphabet: 1 is LOC, and 2 is PER.
    press(page, "j", "2", "ArrowRight", "Shift+ArrowRight", "1", "Enter")
    card = page.locator("article").nth(1)
    mark(card, 3, 3)
    press(page, "Enter", "Enter")  # the third sentence has no span, and the fourth is not seen
    downloaded(page, "test.jsonl")
    desk.ok("convert", "test.jsonl", "-o", "test.conll")
    spans = [line.split("\t") for line in desk.read("test.conll").split("\n") if "-" in line]
    assert sorted(spans) == [
        ["Ana", "B-PER"],
        ["Quito", "B-LOC"],
        ["Quito", "I-LOC"],
        ["en", "B-LOC"],
    ]
    scores = json.loads(desk.ok("evaluate", "out", "test.jsonl", "--json").out)
    assert [scores[key] for key in ("sentences", "gold", "predicted", "correct")] == [3, 3, 6, 2]


def test_the_download_of_a_queue_is_no_gold(desk, show):
    page = show(RECORDS, "--suggest", 3)
    press(page, "j", "Enter")
    downloaded(page, "queue.jsonl")
    assert "no random sample" in desk.refused("evaluate", "out", "queue.jsonl")
