"""The page in a real browser."""

import pytest

from tests.review.reviewer import ids, press, reload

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


def test_users_text_stays_text_and_links_show_their_fate(show):
    page = show(RECORDS)
    assert (page.title(), page.locator("img").count()) == ("report", 0)
    assert page.locator(".token").first.text_content() == HOSTILE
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
        ("most", "0.6", [HOSTILE, "rtl"]),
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
    assert page.locator("tr.wrong .gold").all_text_contents() == ["كبير"]


def test_a_large_report_is_sampled_and_paged_from_the_keyboard(show, monkeypatch):
    monkeypatch.setattr("phraseproj_cp.review.sample.MAX_SENTENCES", 10_000)
    page = show([RECORDS[1] | {"id": k} for k in range(10_500)])
    assert page.inner_text(".count") == "1–20 of 10,000 (from a random 10,000 of 10,500)"
    page.keyboard.press("n")
    assert page.inner_text(".count").startswith("21–40")
    for key in "jk":
        page.keyboard.press(key)
    assert page.inner_text(".count").startswith("1–20")
    page.keyboard.press("/")
    page.keyboard.type("jn")
    assert page.input_value("#text") == "jn"


def copied(name, text, *spans, translation=None):
    """A sentence whose tokens are linked in order."""
    tokens = text.split()
    links = [[k, k] for k in range(len(tokens))]
    return {
        "id": name,
        "tokens": tokens,
        "spans": spans,
        "translation": (translation or text).split(),
        "links": links,
    }


def test_a_search_finds_whole_words_and_highlights_them(show):
    page = show([copied("a", "that hat"), copied("b", "what a chat"), copied("c", "such a tale")])
    page.fill("#text", "hat")
    assert (ids(page), page.locator("mark").all_text_contents()) == (["a"], ["hat", "hat"])


PEOPLE = [copied(name, "Ada saw New York", [0, 1, "PER"], [2, 4, "LOC"]) for name in "abc"]
GOLD = "".join(
    "".join(f"{token} {tag}\n" for token, tag in zip(PEOPLE[0]["tokens"], tags.split())) + "\n"
    for tags in ("B-PER O O B-LOC", "B-PER I-PER B-LOC I-LOC", "B-PER B-ACT B-LOC I-LOC")
)


@pytest.mark.parametrize(("label", "expected"), [("PER", ["b"]), ("LOC", ["a"]), ("ACT", ["c"])])
def test_filters_hold_of_one_and_the_same_span(desk, show, label, expected):
    page = show(PEOPLE, "--gold", desk.write("gold", GOLD))
    page.check("#differs")
    page.fill("#label", label)
    assert ids(page) == expected


def test_a_wrong_span_is_marked_with_the_gold_beside_it_and_drawn(desk, show):
    card = show(PEOPLE, "--gold", desk.write("gold", GOLD)).locator("article").first
    assert card.locator(".token.wrong").all_text_contents() == ["New", "York"]
    assert card.locator(".token.gold").all_text_contents() == ["York"]
    assert card.locator("tr.wrong td").all_text_contents()[3:5] == ["New York ✗", "York"]


def test_the_address_carries_the_id_and_the_filters_and_back_restores_them(show):
    page = show([copied(k, "in 199 years", [0, 1, "AB"[k % 2]]) for k in range(300)])
    page.goto(page.url + "#250")
    reload(page)
    assert page.locator("article:focus h2 bdi").text_content() == "250"
    page.fill("#text", "#199")
    assert ids(page)[0] == "199"
    page.fill("#label", "A")
    page.wait_for_function("location.hash == '#text=%23199&label=A'")
    page.go_back()
    assert (page.input_value("#label"), ids(page)[0]) == ("", "199")


def test_a_phrase_with_no_span_says_who_took_its_tokens_and_its_link_is_drawn(show):
    record = copied("a", "ice cream", [0, 1, "X"], [1, 2, "Y"], translation="Eis") | {
        "links": [[0, 0], [1, 0]]
    }
    card = show([record]).locator("article")
    assert "it wants “Eis”, which went to phrase 1 (“ice”)" in card.inner_text()
    assert not {"proved", "optimal", "probability"} & set(card.inner_text().split())
    assert card.locator("line.dropped").count() == 1


def lefts(row):
    return [token.bounding_box()["x"] for token in row.locator(".token").all()]


def test_latin_words_keep_their_order_in_a_corpus_that_runs_right_to_left(show):
    page = show(
        [
            copied("a", "a b c d", translation="قرأت New York Times"),
            copied("b", "a b c", translation="CNN قناة أخبار"),
        ]
    )
    verb, new, york, times = lefts(page.locator(".translation").first)
    assert new < york < times < verb
    cnn, second, third = lefts(page.locator(".translation").last)
    assert third < second < cnn


@pytest.mark.parametrize("width", [1280, 420])
def test_long_rows_wrap_and_a_table_row_leads_to_its_tokens(show, width):
    page = show(
        [copied("a", " ".join(f"word{k}" for k in range(60)), [57, 59, "a_long_label" * 4])]
    )
    page.set_viewport_size({"width": width, "height": 400})
    assert page.evaluate(
        "[document.documentElement, ...document.querySelectorAll('article')].every((e) => e.scrollWidth <= e.clientWidth)"
    )
    page.click("tr.phrase")
    assert page.locator(".token.chosen").all_text_contents() == ["word57", "word58"] * 2
    playwright.expect(page.locator(".token.chosen").last).to_be_in_viewport()


def test_the_least_sure_come_first_and_are_marked_with_paging_at_both_ends(show):
    page = show(
        [*(copied(k, "a b", [0, 1, "X"]) for k in range(70)), RECORDS[0] | {"id": "unsure"}]
    )
    page.locator("nav").last.get_by_text("Last").click()
    assert page.locator(".count").all_text_contents() == ["61–71 of 71"] * 2
    page.locator("nav input").first.fill("2")
    page.keyboard.press("Enter")
    playwright.expect(page.locator(".count").first).to_have_text("21–40 of 71")
    page.select_option("#view", "doubt")
    assert (ids(page)[0], page.locator(".doubt").all_text_contents()) == ("unsure", ["0.50"])


DAYS = [
    copied(name, f"{verb} today", [1, 2, "DAY"], translation=f"{verb} i dag")
    | {"links": [[0, 0], [1, 2]]}
    for name, verb in zip("abc", ("rain", "snow", "hail"))
]


def projected_again(desk, page):
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as("fixes")
    desk.project(DAYS, flags="--corrections fixes")
    return [[span[:2] for span in record["spans"]] for record in desk.records("out")]


def test_a_span_is_corrected_by_mouse_kept_over_a_reload_and_projected_again(desk, show):
    page = show(DAYS)
    page.locator("tr.phrase").nth(1).click()
    tokens = page.locator("article").nth(1).locator(".translation .token")
    tokens.nth(1).drag_to(tokens.nth(2))
    reload(page)
    assert page.locator("tr.fixed .span").all_text_contents() == ["i dag ✓"]
    assert projected_again(desk, page) == [[[2, 3]], [[1, 3]], [[2, 3]]]


def test_the_queue_is_worked_through_by_keys_with_undo(desk, show):
    page = show(DAYS, "--suggest", 2)
    assert ids(page) == ["a", "b"]
    for key in ("j", "Shift+ArrowLeft", "Shift+ArrowLeft", "u", "Enter", "x"):
        page.keyboard.press(key)
    assert "2 of the 2 suggested" in page.inner_text("#progress")
    assert projected_again(desk, page) == [[[1, 3]], [], [[2, 3]]]


def test_another_likely_span_is_one_key_away(desk, show):
    page = show(DAYS, settings="--objective logprob")
    page.keyboard.press("j")
    page.keyboard.press("2")
    start, end, _ = desk.records("report")[0]["alternatives"][0][1]
    assert projected_again(desk, page)[0] == [[start, end]]


def test_a_repeated_decision_is_one_row_and_is_corrected_together(desk, show):
    page = show(DAYS)
    page.select_option("#view", "decisions")
    assert page.inner_text("article.decision h2").split()[:6] == [
        "today",
        "→",
        "dag",
        "DAY,",
        "3",
        "times,",
    ]
    page.get_by_text("i dag (3)").click()
    assert projected_again(desk, page) == [[[1, 3]]] * 3


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("grown-ups", ["7"]),
        ("don't", ["8"]),
        ("commission's", ["8"]),
        ("كتب", ["9"]),
        ("7", ["9"]),
        ("#7", ["7"]),
        ("therapist", []),
    ],
)
def test_a_search_takes_words_as_people_type_them_and_ids_only_when_asked(show, typed, expected):
    texts = "the grown - ups the rapist", "I do n't trust the Commission ’s", "كَتَبَ 7"
    page = show([copied(name, text) for name, text in zip("789", texts)])
    page.fill("#text", typed)
    assert ids(page) == expected


def test_the_chosen_phrase_stays_in_view_in_a_long_record(show):
    text = " ".join(f"word{k}" for k in range(700))
    page = show([copied("a", text, *([k, k + 1, "X"] for k in range(5, 700, 230)))])
    for key in ("j", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
        playwright.expect(page.locator(".translation .token.chosen")).to_be_in_viewport()


def test_a_new_search_replaces_the_old_and_enter_there_accepts_nothing(show):
    page = show(DAYS)
    for word in ("rain", "snow"):
        page.keyboard.press("/")
        page.keyboard.type(word)
        for key in ("Enter", "Enter", "Escape"):
            page.keyboard.press(key)
    assert (page.input_value("#text"), ids(page)) == ("snow", ["b"])
    assert page.locator("tr.fixed").count() == 0


def spans(page):
    return page.locator("td.span").all_text_contents()


def test_a_click_on_another_span_chooses_it_and_a_checked_span_is_not_overrun(show):
    page = show(PEOPLE[:1])
    page.locator("tr.phrase").first.click()
    page.locator(".translation .token").nth(3).click()
    assert spans(page) == ["Ada", "New York"]
    press(page, "a", "ArrowUp", "ArrowRight", "ArrowRight")
    assert spans(page) == ["Ada saw ✓", "New York ✓"]
    assert "the checked one stays" in page.inner_text("#message")


def test_enter_stops_at_a_displaced_phrase_and_the_end_of_the_queue_is_told(show):
    page = show(PEOPLE[:1], "--suggest", 1)
    press(page, "j", "ArrowRight", "ArrowRight", "Enter")
    assert "New York" in page.inner_text("tr.chosen")
    assert "checked: 0" in page.inner_text("#progress") and page.is_hidden("#done")
    press(page, "x")
    assert "The queue is done" in page.inner_text("#done") and page.is_visible("#finish")


def test_a_drag_is_highlighted(show):
    page = show(PEOPLE[:1])
    tokens = page.locator(".translation .token")
    tokens.nth(1).hover()
    page.mouse.down()
    tokens.nth(3).hover()
    assert page.locator(".dragged").all_text_contents() == ["saw", "New", "York"]


def test_a_phrase_with_no_span_shows_the_figure_that_ranks_it(show):
    assert show(RECORDS).locator("article").last.locator(".doubt").inner_text() == "0.50"


def test_a_wrong_label_is_one_row_with_both(desk, show):
    page = show(PEOPLE[:1], "--gold", desk.write("gold", "[ORG : Ada] saw [LOC : New York]"))
    assert page.locator("tr.phrase").count() == 2
    assert page.locator("tr.wrong td").all_text_contents()[2:5] == ["PER", "Ada ✗", "the same, as ORG"]  # fmt: skip


def test_an_answer_is_named_by_its_question(desk, show, examples):
    files = examples / "squad.en.json", examples / "squad.es.json"
    desk.ok("project", *files, "--tokenize", "es", "-o", "out", "--report", "report")
    assert show(None).locator("tr.phrase td").nth(2).inner_text().startswith("¿")


def test_an_unknown_id_is_told_and_a_label_matches_in_any_case(show):
    page = show([*PEOPLE[:1], *DAYS[1:]])
    page.goto(page.url + "#nobody")
    playwright.expect(page.locator("#message")).to_contain_text("has the id “nobody”")
    page.fill("#label", "per")
    assert ids(page) == ["a"]


def test_the_numbers_of_a_dense_sentence_have_room(show):
    dense = copied("a", "a b c", *([k, k + 1, f"L{n}"] for k in range(3) for n in range(4)))
    room = (
        """(token) => token.offsetWidth - parseFloat(getComputedStyle(token, "::before").width)"""
    )
    tokens = show([dense], settings="--overlaps keep").locator(".translation .token").all()
    assert min(token.evaluate(room) for token in tokens) >= 0


def test_a_word_with_a_number_above_it_stands_level_with_the_others(show):
    row = show([copied("a", "a b c", [0, 2, "X"])]).locator(".translation .token")
    assert len({token.bounding_box()["y"] for token in row.all()}) == 1
