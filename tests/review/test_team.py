"""Three people edit at random over four rounds, and a plain model says what must be written."""

import random
from collections import defaultdict
from dataclasses import dataclass
from itertools import count

import pytest

from tests.review.reviewer import ROWS, downloaded, mark, opened, rewrite

PEOPLE = ["Ann", "Bob", "Cy"]
PHRASES = ["p0", "p1", "p2"]
# Each phrase has two words to choose from, and each person one for an added span.
WORDS = ["a0", "b0", "a1", "b1", "a2", "b2", *PEOPLE]
NEW_LABEL = "OTHER"
NO_SPAN, TAKEN_BACK = "no span", None


@dataclass(frozen=True, eq=False)
class Decision:
    sentence: str
    about: str
    value: object
    seen: frozenset


def standing(decisions, sentence):
    """By thing, the values that nobody who saw them has replaced."""
    seen = {earlier for decision in decisions for earlier in decision.seen}
    values = defaultdict(set)
    for decision in decisions - seen:
        if decision.sentence == sentence and decision.value is not TAKEN_BACK:
            values[decision.about].add(decision.value)
    return values


def corpus(round_number):
    """Each round has a new first record. Later ones rename the label, and have another phrase."""
    label = "PER" if round_number < 2 else "PERSON"
    return [
        {
            "id": f"s{number}",
            "tokens": [*PHRASES, f"n{number}"],
            "spans": [[k, k + 1, label] for k in range(2 if round_number < 1 else 3)],
            "translation": [*WORDS, f"n{number}"],
            "links": [[k, 2 * k + round_number % 2] for k in range(3)],
        }
        for number in reversed(range(3 + round_number))
    ]


def checked_rows(card):
    values = {}
    for phrase, label, words, note in card.evaluate(ROWS):
        if note == "checked":
            values[phrase or words] = (words, label == NEW_LABEL) if words else NO_SPAN
    return values


def edit(card, person, known, rng):
    """Do one thing on a sentence. Gives what that decides, by thing."""
    before, name = checked_rows(card), card.locator("h2 bdi").inner_text()
    words = card.locator(".translation .token").all_text_contents()
    rows, keys, draw = card.locator("tr.phrase"), card.page.keyboard, rng.random()
    index = rng.randrange(rows.count())
    phrase = card.evaluate(ROWS)[index][0]
    rows.nth(index).dispatch_event("click")
    is_about = {decision.about for decision in known if decision.sentence == name}
    if draw < 0.15:
        changed = rng.randrange(6) - 10  # of the phrases' words, counted from the end
        words[changed] += "s"
        text = " ".join([f"x{len(words)}"] * rng.randrange(2) + words)
        rewrite(card, text)
        return {"translation": text}
    if draw < 0.2:
        is_rejected = "rejected" in card.get_attribute("class")
        keys.press("X")
        return {"rejection": TAKEN_BACK if is_rejected else True}
    if draw < 0.25:
        keys.press("r")
        spans = standing(known, name).keys() - {"translation", "rejection"}
        return dict.fromkeys(spans, TAKEN_BACK)
    if draw < 0.5:
        card.get_by_text("Accept sentence").dispatch_event("click")
    elif draw < 0.6 and person not in is_about:
        keys.press("+")
        mark(card, words.index(person), words.index(person))
    elif draw < 0.75 or not phrase:
        keys.press("x")
    elif draw < 0.8 and before.get(phrase, NO_SPAN) != NO_SPAN:
        card.locator(".editor .label").fill(NEW_LABEL)
        keys.press("Enter")
    else:
        first = len(words) - 10 + 2 * PHRASES.index(phrase)
        mark(card, *sorted(rng.choices([first, first + 1], k=2)))
    after = checked_rows(card)
    removed = dict.fromkeys(before.keys() - after.keys(), NO_SPAN)
    return removed | {thing: value for thing, value in after.items() if before.get(thing) != value}


def expected(decisions, record):
    """The words, and the undisputed value of each span. None if the sentence is left out."""
    values = standing(decisions, record["id"])
    texts = values.pop("translation", {" ".join(record["translation"])})
    if values.pop("rejection", None) or len(texts) > 1:
        return None
    (text,) = texts
    spans = {}
    for thing, rivals in values.items():
        left = {value for value in rivals if value == NO_SPAN or f" {value[0]} " in f" {text} "}
        if len(left) > 1:
            return None
        spans |= dict.fromkeys([thing], *left) if left else {}
    return text.split(), spans


def spans_of(found):
    """By thing, as `checked_rows` has them."""
    spans = {}
    for start, end, label in found["spans"]:
        words = " ".join(found["tokens"][start:end])
        thing = words if words in PEOPLE else f"p{words[1]}"
        assert thing not in spans
        spans[thing] = words, label == NEW_LABEL
    return spans


def check(desk, visitor, records, decisions):
    """Gives how many sentences are left out, and how many are checked."""
    written = {found["id"]: found for found in desk.records("out")}
    visitor.select_option("#work", "checked")
    checked = visitor.locator("h2 bdi").all_text_contents()
    for record in records:
        wanted, found = expected(decisions, record), written.get(record["id"])
        assert (wanted is None) == (found is None), record["id"]
        if wanted:
            words, decided = wanted
            spans = spans_of(found)
            assert found["tokens"] == words
            assert {thing: spans.get(thing, NO_SPAN) for thing in decided} == decided
            assert record["id"] not in checked or spans.keys() <= decided.keys()
    return len(records) - len(written), len(checked)


@pytest.mark.parametrize("seed", range(4))
def test_the_data_has_each_undisputed_decision_and_no_span_that_nobody_chose(desk, browser, seed):
    rng, numbers = random.Random(seed), count()
    pages = {name: browser.new_context().new_page() for name in [*PEOPLE, "visitor"]}
    made = defaultdict(set)  # by person
    files, late = {}, {}  # each has the decisions that its page showed
    shown, counts = [], []
    for round_number in range(5):
        records = corpus(round_number)
        desk.project(records, flags="".join(rng.sample(sorted(files), len(files))))
        desk.ok("view", "report", "-o", f"page{round_number}.html")
        shown.append(set().union(*files.values()))
        visitor = opened(pages["visitor"], f"page{round_number}.html")
        counts.append(check(desk, visitor, records, shown[-1]))
        files, late = files | late, {}
        for person in rng.sample(PEOPLE, 3) if round_number < 4 else ():
            version = max(round_number - (rng.random() < 0.2), 0)  # some keep to an old page
            page = opened(pages[person], f"page{version}.html")
            page.fill("#maker", person)
            for card in rng.sample(page.locator("article").all(), 2):
                name, known = card.locator("h2 bdi").inner_text(), shown[version] | made[person]
                for about, value in edit(card, person, known, rng).items():
                    seen = {k for k in known if (k.sentence, k.about) == (name, about)}
                    made[person].add(Decision(name, about, value, frozenset(seen)))
            if page.locator("#download").is_enabled():
                flag = downloaded(page, f"file{next(numbers)}")
                there = set(page.locator("h2 bdi").all_text_contents())
                held = {k for k in shown[version] | made[person] if k.sentence in there}
                (late if rng.random() < 0.2 else files)[flag] = held
    for page in pages.values():
        page.context.close()
    assert any(left_out for left_out, _ in counts) and any(checked for _, checked in counts)
