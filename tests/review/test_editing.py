"""Whatever the page lets a person do, the command accepts, and writes exactly."""

import random
import re
import shutil

import pytest

from phraseproj_cp import Settings
from phraseproj_cp.corpus.evaluation.marks import read_marked
from tests.review.reviewer import ROWS, downloaded, reload

KEYS = [*"axur12[]{}", "ArrowDown", "ArrowDown", "ArrowUp", "ArrowLeft", "ArrowRight", "Shift+ArrowLeft", "Shift+ArrowRight"]  # fmt: skip
JOBS = {
    "flat": "en.conll es.txt --tokenize es",
    "nested": "brat brat.es.txt --tokenize es",
    "nested, as brackets": "brat brat.es.txt --tokenize es --output-format brackets",
    "nested, as JSON": "brat brat.es.txt --tokenize es --output-format jsonl",
    "answers": "squad.en.json squad.es.json --tokenize es",
    "graphs": "en.amr zh.tok.txt --links en-zh.links",
}
UNLABELLED = "answers", "graphs"  # the page shows questions and concepts in place of their ids
RELATIONS = """(card) => [...card.querySelectorAll(".relation:not(.removed)")].map((line) => [
  line.querySelector("input").value, line.querySelector("bdi").textContent,
])"""


def shown_on(card, job):
    """The spans and the relations, as `written` has them."""
    spans = [
        words.replace(" ", "") if job in UNLABELLED else f"{label} {words.replace(' ', '')}"
        for _, label, words, _ in card.evaluate(ROWS)
        if words and not label.startswith("*")
        for _ in label.split(" + ")
    ]
    relations = [
        " ".join(
            [
                label,
                *(words.replace(" ", "") for words in re.findall(r"\d+ \((.*?)\)(?= →|,|$)", ends)),
            ]
        )
        for label, ends in card.evaluate(RELATIONS)
        if "(no span)" not in ends and "brackets" not in job
    ]
    return [sorted(spans), sorted(relations)]


def written(job):
    for own in read_marked("out", Settings()):
        marks = own.marks(True, False)
        words = [own.text[slice(*place)] for place in own.places]
        yield [
            sorted(
                words[k] if job in UNLABELLED else f"{mark.label} {words[k]}"
                for k, found in enumerate(marks)
                for mark in found
            ),
            sorted(
                " ".join([r.label, *(words[k] for _, k in r.arguments)])
                for r in own.record.annotation.relations
            ),
        ]


def edit_at_random(page, rng):
    card = page.locator("article").nth(rng.randrange(min(page.locator("article").count(), 2)))
    tokens, rows = card.locator(".translation .token"), card.locator("tr.phrase")
    rows.nth(rng.randrange(rows.count())).dispatch_event("click")
    draw = rng.random()
    if draw < 0.35:
        if draw < 0.15:
            page.keyboard.press("+")
        first = rng.randrange(tokens.count())
        tokens.nth(first).dispatch_event("mousedown")
        tokens.nth(min(first + rng.randrange(3), tokens.count() - 1)).dispatch_event("mouseup", {"altKey": True})  # fmt: skip
    elif draw < 0.5 and (fields := card.locator("input.label")).count():
        fields.nth(rng.randrange(fields.count())).fill(rng.choice(["PER", "Other", "two words"]))
        page.keyboard.press("Enter")
    elif draw < 0.7 and (buttons := card.locator(".editor button, .relation button")).count():
        buttons.nth(rng.randrange(buttons.count())).dispatch_event("click")
    else:
        for key in rng.choices(KEYS, k=3):
            page.keyboard.press(key)


def accept_all(page):
    for k in range(page.locator("article").count()):
        page.locator("article").nth(k).get_by_text("Accept sentence").dispatch_event("click")
        while "has lost its words" in page.inner_text("#message"):
            page.keyboard.press("x")
            page.locator("article").nth(k).get_by_text("Accept sentence").dispatch_event("click")


@pytest.mark.parametrize("job", JOBS)
def test_after_random_edits_in_two_rounds_the_output_is_what_the_page_showed(
    desk, show, examples, job
):
    shutil.copytree(examples, ".", dirs_exist_ok=True)
    rng, command = (
        random.Random(job),
        ["project", *JOBS[job].split(), "-o", "out", "--report", "report"],
    )
    desk.ok(*command)
    for name in ("first", "second"):
        page = show(None)
        for _ in range(30):
            edit_at_random(page, rng)
        accept_all(page)
        shown = [shown_on(card, job) for card in page.locator("article").all()]
        reload(page)
        assert [shown_on(card, job) for card in page.locator("article").all()] == shown
        command += downloaded(page, name).split()
        desk.ok(*command)
        assert [*written(job)] == shown


RECORDS = [
    {
        "id": "same",
        "text": "Ada runs Acme",
        "spans": [{"id": "p", "start": 0, "end": 3, "label": "PER"}, {"id": "o", "start": 9, "end": 13, "label": "LOC"}],
        "relations": [{"from_id": "p", "to_id": "o", "type": "runs"}],
        "translation": "Ada leitet Acmes Werk",
        "links": [[0, 0], [1, 1], [2, 2]],
    }
] * 2  # fmt: skip


def test_a_label_a_letter_an_added_span_and_a_relation_land_on_their_own_twin(desk, show):
    page = show(RECORDS)
    card = page.locator("article").last
    card.locator("tr.phrase").last.click()
    page.keyboard.press("[")
    card.locator(".editor .label").fill("ORG")
    page.keyboard.press("Enter")
    card.get_by_text("Reverse").click()
    card.get_by_text("Add a span").click()
    card.locator(".adding .label").fill("SITE")
    card.locator(".translation .token").last.click()
    desk.project(RECORDS, flags=downloaded(page, "fixes"))
    untouched, changed = desk.records("out")
    assert [span["end"] for span in untouched["spans"]] == [3, 16]
    assert changed["spans"][1:] == [
        {"id": "o", "start": 11, "end": 15, "label": "ORG"},
        {"id": "added1", "start": 17, "end": 21, "label": "SITE"},
    ]
    assert changed["relations"] == [{"from_id": "o", "to_id": "p", "type": "runs"}]


def test_undo_outlasts_a_reload_and_other_sentences_have_their_own_work(desk, show):
    page = show(RECORDS)
    for key in "jx":
        page.keyboard.press(key)
    assert show([record | {"id": "other"} for record in RECORDS]).locator("tr.fixed").count() == 0
    assert show(RECORDS).locator("tr.fixed").count() == 1
    page.click("#undo")
    assert page.locator("tr.fixed").count() == 0


def test_two_people_change_a_shown_correction_and_one_can_be_taken_back(desk, show):
    page = show(RECORDS[:1])
    page.get_by_text("Accept sentence").click()
    first = downloaded(page, "first")
    for name, keys in (("ann", ["x"]), ("ben", ["ArrowDown", "ArrowRight"]), ("cy", ["r"])):
        page = show(RECORDS[:1], settings=first)
        for key in ("j", *keys):
            page.keyboard.press(key)
        downloaded(page, name)
        page.evaluate("localStorage.clear()")
    desk.project(RECORDS[:1], flags=f"--corrections ben {first} --corrections ann")
    assert desk.records("report")[0]["spans"] == [None, [2, 4]]
    desk.project(RECORDS[:1], flags=f"{first} --corrections cy")
    assert "corrected" not in desk.records("report")[0]
