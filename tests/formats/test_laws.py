"""The laws that every format obeys, on texts in several scripts, with spans that end inside words."""

import json
import shutil
from itertools import accumulate, pairwise
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from phraseproj_cp import Settings
from phraseproj_cp.corpus.evaluation.marks import read_marked
from phraseproj_cp.formats import WRITERS as ALL_WRITERS

WRITABLE = {name: kind for name, kind in ALL_WRITERS.items() if kind.holds[0] == "labels"}
EXTRAS = {"parquet": "pyarrow", "parquet-shards": "pyarrow", "spacy": "spacy"}

# A language's words, each as the pieces between which a span may start or end.
WORDS = {
    "en": "Kra4|-|Mol7 binds $|250 Orlo|’s green river anti|gen (|delta|) under lamps,",
    "ru": "Москва|-|река течёт мимо старых дом|ов «|Заря|» тихо ночью",
    "ar": "و|القاهرة مدينة كبيرة على ضفاف النيل ب|مصر",
    "zh": "小|明 昨天 在 北京|大学 买 了 三|本 新书 ， 非常 高兴",
    "th": "นัก|เรียน อ่าน หนังสือ ที่ โรง|เรียน ทุก วัน 2567",
}
SPACED = ("en", "ru", "ar")

often = settings(max_examples=6, suppress_health_check=list(HealthCheck))
every_format = pytest.mark.parametrize("name", WRITABLE)


@st.composite
def records(draw, holds, languages=tuple(WORDS)):
    """A language, and a record with as much annotation as the format `holds`."""
    language = draw(st.sampled_from(languages))
    words = draw(st.lists(st.sampled_from(WORDS[language].split()), min_size=4, unique=True))
    gap = " " * (language in SPACED)
    pieces = f"|{gap}|".join(words).split("|")
    places = [p for p, piece in zip(pairwise(accumulate(map(len, pieces), initial=0)), pieces) if piece[:1].isalnum()]  # fmt: skip
    chosen = sorted(draw(st.sets(st.sampled_from(places), min_size=2, max_size=4)))
    spans = [{"start": a, "end": b, "label": f"L{k}"} for k, (a, b) in enumerate(chosen)]
    if "overlaps" in holds and draw(st.booleans()):
        spans.append({"start": chosen[0][0], "end": chosen[1][1], "label": "OUTER"})
    record = {"id": "a", "text": "".join(pieces), "spans": spans}
    if "answers" in holds:
        record["questions"] = [{"label": span["label"], "question": "?"} for span in spans]
    if "relations" in holds:
        head, tail = draw(st.permutations([0, 1]))
        record["relations"] = [{"tail": tail, "type": "Near", "head": head}]
    return language, record


def annotation(path):
    """Spans by their characters, spaces aside, and relations by their spans."""
    (found,) = read_marked(path, Settings())
    marks = found.marks(True, False)
    return {mark[:3] for own in marks for mark in own}, found.relations(marks)


def project(desk, path, text, language, name, out):
    shutil.rmtree(out, ignore_errors=True)
    flags = ["--overlaps", "keep", "--output-format", name, "--translation-format", "text"]
    return desk.ok(
        "project",
        path,
        desk.write("text", text),
        "--tokenize",
        language,
        "--min-parallel",
        0,
        *flags,
        "-o",
        out,
    )


def saved_as(desk, name, language, record):
    if name in EXTRAS:
        pytest.importorskip(EXTRAS[name], reason=f"needs the {name} extra")
    project(desk, desk.write("start", [record]), record["text"], language, name, "in")
    return "in"


@every_format
@often
@given(data=st.data())
def test_onto_its_own_text_every_span_and_relation_comes_back(desk, name, data):
    language, record = data.draw(records(WRITABLE[name].holds))
    path = saved_as(desk, name, language, record)
    project(desk, path, record["text"] + " too", language, name, "out")
    assert annotation("out") == annotation("start")


@every_format
@often
@given(data=st.data())
def test_there_and_back_nothing_changes(desk, name, data):
    language, record = data.draw(records(WRITABLE[name].holds))
    path = saved_as(desk, name, language, record)
    project(desk, path, record["text"], language, "jsonl", "out")
    assert annotation("out") == annotation(path) == annotation("start")


@every_format
@often
@given(data=st.data())
def test_either_side_may_be_a_language_without_spaces(desk, name, data):
    """The translation is word for word, in reverse, so the right spans are known."""
    pairs = [
        ("工程师", "engineer"),
        ("昨天", "yesterday"),
        ("医院", "hospital"),
        ("自行车", "bicycle"),
    ]
    chosen = data.draw(st.permutations(pairs))
    side, k = data.draw(st.integers(0, 1)), data.draw(st.integers(0, 3))
    texts = [("", " ")[s].join(pair[s] for pair in own) for s, own in ((side, chosen), (1 - side, chosen[::-1]))]  # fmt: skip
    start = texts[0].index(chosen[k][side])
    record = {"text": texts[0], "spans": [[start, start + len(chosen[k][side]), "X"]]}
    path = saved_as(desk, name, ("zh", "en")[side], record)
    desk.write("words", "".join(f"{a}\t{b}\n" for a, b in pairs))
    Path("out").unlink(missing_ok=True)
    desk.ok(
        "project", path, desk.write("text", texts[1]), "--tokenize", ("en", "zh")[side],
        "--dictionary", "words", "--min-parallel=0", "--output-format", "brackets", "-o", "out",
    )  # fmt: skip
    assert f" : {chosen[k][1 - side]}]" in desk.read("out"), json.dumps(record)


@every_format
@often
@given(data=st.data())
def test_converted_there_and_back_nothing_changes(desk, name, data):
    if name in EXTRAS:
        pytest.importorskip(EXTRAS[name], reason=f"needs the {name} extra")
    desk.write("start", [data.draw(records(WRITABLE[name].holds))[1]])
    desk.ok("convert", "start", "--output-format", name, "-o", "there")
    desk.ok("convert", "there", "--output-format", "jsonl", "-o", "back")
    assert annotation("back") == annotation("there") == annotation("start")
