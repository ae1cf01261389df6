"""Disputes, and decisions that outlive the changes around them."""

import pytest

from phraseproj_cp import Settings, annotate, transfer
from tests.review.reviewer import (
    as_another_person,
    downloaded,
    ids,
    mark,
    press,
    record,
    rewrite,
    written,
)

ONE = [record("a")]
TWO = [record("a"), record("b", "Ana mora en Quito ya")]


def test_a_rewriting_cuts_no_word_and_a_checked_no_span_outlives_it(desk, show):
    page = show(ONE)
    press(page, "j", "ArrowDown", "x", "Enter")
    rewrite(page.locator("article"), "Anabel vive en Quito hoy")
    assert written(desk, ONE, downloaded(page, "fixes")) == {"a": [("Anabel", "PER")]}
    page = show(None)
    assert [
        row.split("\t")[-1] == "checked" for row in page.locator("tr.phrase").all_inner_texts()
    ] == [False, True]
    assert "✓ checked" not in page.inner_text("h2")


def test_a_dispute_shows_both_sides_and_a_decision_there_settles_it(desk, show):
    page = as_another_person(show(TWO), "Ann")
    press(page, "j", "ArrowRight")
    ann = downloaded(page, "ann")
    press(as_another_person(page, "Bob"), "j", "a", "j", "x")
    bob = downloaded(page, "bob")
    said = desk.ok(*desk.command(TWO, flags=ann + bob)).err
    assert "Ann (ann:1) has PER on 'Ana vive'" in said and "Bob (bob:1) has PER on 'Ana'" in said
    assert [found["id"] for found in desk.records("out")] == ["b"]
    assert "not written, as it is disputed" in desk.ok("view", "report", "--id", "a").out
    page = show(None)
    assert page.locator("tr.dispute button").all_text_contents() == [
        "Ann: Ana vive as PER",
        "Bob: Ana as PER",
    ]
    page.get_by_text("Ann: Ana vive").click()
    settled = downloaded(page, "settled")
    for files in (ann + bob + settled, settled + bob + ann, ann + settled, settled):
        assert written(desk, TWO, files) == {
            "a": [("Ana vive", "PER"), ("Quito", "LOC")],
            "b": [("Quito", "LOC")],
        }


def test_removing_an_added_span_and_changing_it_is_a_dispute(desk, show):
    page = show(ONE)
    press(page, "j", "+")
    mark(page.locator("article"), 1, 1)
    page = show(ONE, settings=downloaded(page, "first"))
    files = ""
    for name, key in (("Ann", "x"), ("Bob", "ArrowRight")):
        as_another_person(page, name).locator("tr.phrase").last.click()
        press(page, key)
        files += downloaded(page, name)
    assert "Ann (Ann:1) has no span" in desk.ok(*desk.command(TWO, flags=files)).err
    assert [found["id"] for found in desk.records("out")] == ["b"]


def test_a_decision_outlives_a_new_name_of_its_label(desk, show):
    page = show(TWO)
    press(page, "j", "ArrowDown", "Shift+ArrowLeft", "j", "X")
    renamed = [pair | {"spans": [(0, 1, "PER"), (3, 4, "PLACE")]} for pair in TWO]
    assert written(desk, renamed, downloaded(page, "fixes")) == {
        "a": [("Ana", "PER"), ("en Quito", "PLACE")]
    }


def test_a_decision_outlives_another_verdict_of_the_tagger(desk, show):
    def tagged(span, **settings):
        annotate(
            desk.write("mine", "Luis corre\nRosa Paz canta\n"),
            "es",
            "data",
            tagger=lambda texts: [[span] for _ in texts],
            translations=desk.write("en", "Luis runs\nRosa Paz sings\n"),
            settings=Settings(**settings),
        )
        return desk.records("data/es/mine.jsonl")

    tagged((0, 4, "PER"))
    desk.write("report", desk.read("data/reports/es/mine.jsonl"))
    page = show(None)
    press(page, "j", "X", "j", "ArrowRight")
    downloaded(page, "fixes")
    for span in ((0, 4, "ORG"), (5, 8, "ORG")):
        (found,) = tagged(span, corrections="fixes")
        assert [(span["start"], span["end"], span["label"]) for span in found["spans"]] == [
            (0, 8, "PER")
        ]


def test_work_carried_to_a_new_page_is_checked_against_a_colleagues(desk, show):
    page = as_another_person(show(ONE), "Ann")
    press(page, "j", "x")
    ann = downloaded(page, "ann")
    press(as_another_person(page, "Bob"), "j", "ArrowRight")
    page = show(TWO, settings=ann)
    assert page.locator("tr.dispute button").all_text_contents() == [
        "Ann: none",
        "Bob: Ana vive as PER",
    ]
    assert list(written(desk, TWO, downloaded(page, "bob"))) == ["b"]


def test_carried_work_that_takes_a_colleagues_words_is_a_dispute(desk, show):
    page = as_another_person(show(ONE), "Ann")
    press(page, "j", "ArrowDown", "Shift+ArrowLeft")
    ann = downloaded(page, "ann")
    press(as_another_person(page, "Bob"), "j", "ArrowRight", "ArrowRight")
    page = show(ONE, settings=ann)
    assert page.locator("tr.dispute").count() == 2
    page.get_by_text("Ann: en Quito").click()
    assert written(desk, ONE, ann + downloaded(page, "bob")) == {
        "a": [("Ana", "PER"), ("en Quito", "LOC")]
    }


def test_typed_text_is_in_the_download_whatever_is_pressed_next(desk, show):
    page = show(ONE)
    press(page, "j", "t")
    page.fill("textarea", "Ana reside en Quito")
    page.get_by_text("Accept sentence").click()
    desk.project(ONE, flags=downloaded(page, "fixes"))
    assert desk.records("out")[0]["tokens"] == ["Ana", "reside", "en", "Quito"]
    page.locator("textarea").press("x")
    assert page.text_content("#unsaved") == "Not downloaded: 1"


@pytest.mark.parametrize(
    ("work", "expected"),
    [("checked", "a"), ("rewritten", "b"), ("rejected", "c"), ("disputed", "d"), ("open", "bde")],
)
def test_a_filter_finds_each_kind_of_work(desk, show, work, expected):
    records = [record(name) for name in "abcde"]
    page = show(records)
    press(page, "j", "Enter")
    rewrite(page.locator("article").nth(1), "Ana reside en Quito")
    press(page, "j", "X", "j", "x")
    ann = downloaded(page, "ann")
    press(as_another_person(page), "j", "j", "j", "j", "a")
    page = show(records, settings=ann + downloaded(page, "bob"))
    page.select_option("#work", work)
    assert ids(page) == list(expected)


def test_see_them_lists_one_repeated_decision_and_no_span_can_be_taken_back_there(desk, show):
    others = [record("c", "Anita vive en Quito hoy"), record("d", spans=[(0, 2, "PER")])]
    page = show([*TWO, *others])
    page.select_option("#view", "decisions")
    row = page.locator("article", has_text="PER")
    row.get_by_role("button", name="No span").click()
    row.get_by_role("button", name="ana (2)").click()
    row.get_by_text("see them").click()
    page.wait_for_selector("#like-note")
    assert ids(page) == ["a", "b"]
    assert page.locator("tr.fixed .span").all_text_contents() == ["Ana ✓"] * 2


def test_a_new_label_may_have_a_slash(desk, show):
    page = show(ONE)
    press(page, "j", "l", "Control+a")
    page.keyboard.type("person/name")
    press(page, "Enter")
    assert written(desk, ONE, downloaded(page, "fixes"))["a"][0] == ("Ana", "person/name")


def test_a_rewritten_sentence_is_no_longer_reported_as_untranslated(desk, show, caplog):
    texts = ["Ana sings very well today", "Luis runs home every evening"]
    desk.write("in", "".join(f"[PER : {text.replace(' ', '] ', 1)}\n" for text in texts))
    job = {
        "annotated": "in",
        "to": "es",
        "folder": "data",
        "translations": desk.write("es", f"{texts[0]}\nLuis corre a casa cada tarde\n"),
    }
    transfer(**job, settings=Settings(max_left_out=0.5))
    assert "untranslated" in caplog.text
    desk.write("report", desk.read("data/reports/es/in.jsonl"))
    page = show(None)
    rewrite(page.locator("article").first, "Ana canta muy bien hoy")
    downloaded(page, "fixes")
    caplog.clear()
    transfer(**job, settings=Settings(corrections="fixes"))
    assert "canta" in desk.read("data/es/in")
    assert "untranslated" not in caplog.text and "left out" not in caplog.text
