"""Mending translations on the page, and never losing a person's work."""

import json
from pathlib import Path

import pytest

from phraseproj_cp import Settings
from tests.review.reviewer import (
    as_another_person,
    downloaded,
    ids,
    middle,
    press,
    record,
    reload,
    written,
)

pytest.importorskip("playwright.sync_api", reason="needs the dev extra")


TWO = [record("a"), record("b", "Ana mora en Quito ya")]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()


def test_a_rewritten_translation_keeps_the_checked_spans_whose_words_stay(desk, show):
    page = show(TWO)
    press(page, "j", "Enter", "X", "k", "t")
    page.fill("textarea", "Hoy Anita vive en Quito.")
    press(page, "Enter")
    first = downloaded(page, "first")
    assert list(written(desk, TWO, first)) == ["a"], "the other is rejected"
    assert desk.records("out")[0]["tokens"] == ["Hoy", "Anita", "vive", "en", "Quito", "."]
    assert (desk.records("report")[0]["corrected"], desk.records("report")[0]["spans"][1]) == (
        [1],
        [4, 5],
    )
    assert desk.ok("view", "report", "--suggest", 1).out == "a\n"
    page = show(None)
    page.locator("tr.phrase").first.click()
    page.locator(".translation .token").nth(1).click()
    second = downloaded(page, "second")
    for given in (second, first + second):
        assert written(desk, TWO, given) == {"a": [("Anita", "PER"), ("Quito", "LOC")]}


def test_a_correction_whose_translation_was_edited_is_named_and_the_run_goes_on(desk, show):
    page = show(TWO)
    press(page, "j", "Enter", "Enter")
    fixes = downloaded(page, "fixes")
    changed = [record("a", "Anita vive en Quito hoy"), record("c", "Ana está en Quito ya")]
    said = desk.ok(*desk.command(changed, flags=fixes)).err
    assert (
        "fixes:1: stale corrections are set aside, as the translation no longer has their words: 1"
        in said
    )
    assert "fixes:2: the correction of b is stale, and is set aside" in said
    assert "matches nothing" in desk.refused(*desk.command(changed[1:], flags=fixes))


def test_transfer_takes_a_rewriting_and_annotate_offers_only_rejection(desk, show):
    from phraseproj_cp import annotate, transfer

    desk.write("in.conll", "Ana B-PER\nsings O\nwell O\n\nLuis B-PER\nruns O\n")
    job = {
        "annotated": "in.conll",
        "to": "es",
        "folder": "data",
        "translations": desk.write("es", "\nLuis corre\n"),
        "settings": Settings(max_left_out=0.5),
    }
    transfer(**job)
    desk.write("report", desk.read("data/reports/es/in.jsonl"))
    page = show(None)
    press(page, "j", "t")
    page.fill("textarea", "Ana canta bien")
    press(page, "Enter", "j", "X")
    downloaded(page, "fixes")
    (counts,) = transfer(**job | {"settings": Settings(corrections="fixes")}).values()
    assert desk.read("data/es/in.conll") == "Ana\tB-PER\ncanta\tO\nbien\tO\n\n"
    assert (counts["edited"], counts["rejected"]) == (1, 1)
    annotate(
        desk.write("own", "Luis corre"),
        "es",
        "data",
        tagger=lambda texts: [[(0, 4, "PER")]],
        translations=desk.write("en", "Luis runs"),
    )
    desk.write("report", desk.read("data/reports/es/own.jsonl"))
    page = show(None)
    assert [
        page.get_by_role("button", name=name).count()
        for name in ("Rewrite translation", "Reject sentence")
    ] == [0, 1]


def test_unchecking_beats_an_untouched_copy_and_a_later_download_takes_back_an_earlier(desk, show):
    page = show(TWO)
    press(page, "j", "x")
    first = downloaded(page, "first")
    press(page, "u")
    assert len(written(desk, TWO, first + downloaded(page, "again"))["a"]) == 2
    page = as_another_person(show(TWO, settings=first))
    untouched = downloaded(page, "untouched")
    press(as_another_person(page), "j", "r")
    assert len(written(desk, TWO, untouched + downloaded(page, "unchecked"))["a"]) == 2


def test_work_that_was_not_downloaded_outlasts_a_new_report(desk, show):
    page = show(TWO)
    press(page, "j", "x", "j", "ArrowDown", "a")
    assert page.text_content("#unsaved") == "Not downloaded: 2"
    later = [TWO[0], record("b", "Ana habita en Quito ya")]
    page = show(later, settings="--objective logprob")
    assert (page.text_content("#unsaved"), page.text_content("#orphan-count")) == (
        "Not downloaded: 1",
        "1",
    )
    files = downloaded(page, "kept") + downloaded(page, "earlier", "#earlier")
    assert page.text_content("#unsaved") == "All is downloaded"
    desk.project(later, flags=files)
    assert [own["corrected"] for own in desk.records("report")] == [[0], [1]]


def test_work_since_the_last_download_stays_when_that_download_is_applied(desk, show):
    page = show(TWO)
    press(page, "j", "a")
    first = downloaded(page, "first")
    page.locator("tr.phrase").nth(1).click()
    press(page, "ArrowRight")
    page = show(TWO, settings=first)
    assert written(desk, TWO, downloaded(page, "second"))["a"] == [
        ("Ana", "PER"),
        ("Quito hoy", "LOC"),
    ]


def test_a_repeated_decision_leaves_what_was_corrected_by_hand(desk, show):
    records = [record(name) for name in "abc"]
    page = show(records)
    press(page, "j", "ArrowRight")
    page.select_option("#view", "decisions")
    page.locator("article", has_text="PER").get_by_role("button", name="No span").click()
    found = written(desk, records, downloaded(page, "fixes"))
    assert [[words for words, label in own if label == "PER"] for own in found.values()] == [
        ["Ana vive"],
        [],
        [],
    ]


def test_escape_drops_a_half_typed_label(show):
    page = show(TWO)
    press(page, "j", "l")
    page.keyboard.type("PE")
    press(page, "Escape")
    assert page.locator("tr.fixed").count() == 0 and page.input_value(".editor .label") == "PER"


@pytest.mark.parametrize("action", ["click", "drag"])
def test_the_first_click_or_drag_after_typing_a_label_counts(desk, show, action):
    page = show(TWO)
    press(page, "j", "l", "Control+a")
    page.keyboard.type("WHO")
    tokens = page.locator(".translation .token")
    if action == "drag":
        drag(page, middle(tokens.nth(0)), middle(tokens.nth(1)))
    else:
        page.mouse.click(*middle(page.get_by_role("button", name="+ vive")), delay=30)
    assert written(desk, TWO, downloaded(page, "fixes"))["a"][0] == ("Ana vive", "WHO")


def test_a_drag_may_end_past_the_last_word(desk, show):
    page = show(TWO)
    press(page, "j", "ArrowDown")
    tokens = page.locator(".translation .token")
    x, y = middle(tokens.nth(4))
    drag(page, middle(tokens.nth(3)), (x + 90, y))
    assert written(desk, TWO, downloaded(page, "fixes"))["a"][1] == ("Quito hoy", "LOC")


def test_enter_after_a_click_on_accept_accepts_no_other_sentence(show):
    page = show(TWO)
    press(page, "j")
    page.get_by_role("button", name="Accept sentence").last.click()
    press(page, "Enter")
    assert [card.locator("tr.fixed").count() for card in page.locator("article").all()] == [0, 2]


def test_an_undo_off_the_screen_names_its_sentence(show):
    page = show([record(f"s{k}") for k in range(30)])
    press(page, "j", "x", "n", "u")
    assert page.text_content("#message") == "Undone in sentence s0."


def test_two_questions_may_share_an_answer(desk, show):
    qas = [
        {"id": name, "question": f"{name}?", "answers": [{"text": text, "answer_start": at}]}
        for name, text, at in (("who", "Ana", 0), ("where", "Quito", 7))
    ]
    squad = json.dumps(
        {"data": [{"title": "t", "paragraphs": [{"context": "Ana in Quito", "qas": qas}]}]}
    )
    desk.project(squad, "Ana en Quito\n", "0-0 1-1 2-2\n", "--min-parallel 0")
    page = show(None)
    press(page, "j", "ArrowDown")
    page.locator(".translation .token").first.click(modifiers=["Alt"])
    found = json.loads(
        desk.project(
            squad,
            "Ana en Quito\n",
            "0-0 1-1 2-2\n",
            downloaded(page, "fixes") + " --min-parallel 0",
        )
    )
    assert [qa["answers"][0]["text"] for qa in found["data"][0]["paragraphs"][0]["qas"]] == [
        "Ana",
        "Ana",
    ]


def test_a_label_is_matched_whole_and_confidence_covers_phrases_with_no_span(show):
    page = show(
        [record("a", spans=[(0, 1, "i")]), record("b", spans=[(0, 1, "city")]) | {"links": []}]
    )
    page.fill("#label", "i")
    assert ids(page) == ["a"]
    page.fill("#label", "")
    page.fill("#most", "0.6")
    assert ids(page) == ["b"]


def test_a_search_covers_more_than_the_queue(show):
    page = show(TWO, "--suggest", 1)
    (other,) = {"a", "b"} - set(ids(page))
    page.fill("#text", f"#{other}")
    assert ids(page) == [other]


def test_an_id_in_the_address_wins_over_filters_and_a_repeated_one_opens_its_own_sentence(show):
    page = show([record("a"), record("a", "Ana mora en Quito ya")])
    address = page.locator("h2 a").last.get_attribute("href")
    page.goto(Path("page.html").resolve().as_uri() + address + "&label=absent")
    reload(page)
    assert "mora" in page.locator("article:focus").inner_text()


@pytest.mark.parametrize(
    ("typed", "expected"), [("qué", ["a"]), ("que", ["a", "b"]), ("10", ["c"])]
)
def test_a_typed_accent_counts_and_a_number_is_found_beside_han(show, typed, expected):
    page = show(
        [
            record("a", "qué hay en Quito"),
            record("b", "que hay en Quito"),
            record("c", "在 10点 去 基多"),
        ]
    )
    page.fill("#text", typed)
    assert ids(page) == expected
