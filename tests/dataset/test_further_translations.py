"""The ids of a record's further translations, and learning once for `annotate`."""

import pytest

from phraseproj_cp import annotate
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.dataset.made import Renaming
from phraseproj_cp.formats import recognise, writer_for
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.record import Translation
from phraseproj_cp.formats.writer import WriteOptions
from phraseproj_cp.model.learning import passes


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ('{"doc_id": 1, "id": 1, "tokens": ["a"], "spans": []}\n', '"doc_id": 1, "id": 21'),
        ('{"note": "id: x", "id": "x", "text": "a", "spans": []}\n', '"note": "id: x", "id": "x-2"'),
        ("# doc_id = 7\n# id = 7\na B-X\n", "# doc_id = 7\n# id = 7-2\n"),
        ("# ::doc-id s ::id s\n# ::tok a\n# ::alignments 0-1|0\n(a / all)\n", "::doc-id s ::id s-2"),
        ("sentence,token,tag\n4,a,B-X\n4,b,O\n", "4-2,a,B-X\n4-2,b,O"),
        ('{"id": "q", "context": "a", "question": "?", "answers": {"text": ["a"], "answer_start": [0]}}\n', '"id": "q-2"'),
    ],
)  # fmt: skip
def test_only_the_id_changes(given, wanted):
    with Source("in", content=given.encode()) as source:
        reader = recognise(source, None, ReadOptions())
        ((_, text),) = reader.records(source)
    record = reader.renamed(reader.read(text), Renaming.beside({1}, 2))
    placement = Placement(
        Translation(record.words), [phrase.place for phrase in record.phrases], set()
    )
    assert wanted in writer_for(reader, None, WriteOptions()).render(record, placement)


def test_annotate_learns_its_words_once(desk, monkeypatch, caplog):
    calls, learn_words = [], passes.learn_words
    monkeypatch.setattr(
        passes, "learn_words", lambda *given: calls.append(1) or learn_words(*given)
    )
    desk.write("es.txt", "Omar vive en Lima.\nAino canta hoy.\n")
    desk.write("en.txt", "Omar lives in Lima.\nAino sings today.\n")
    annotate(
        "es.txt", "es", "data", tagger=lambda texts: [[(0, 4, "PER")]] * 2, translations="en.txt"
    )
    assert len(calls) == 1
    assert [len(record["spans"]) for record in desk.records("data/es/es.jsonl")] == [1, 1]


def test_a_bad_record_beside_a_span_that_ends_inside_a_word_is_skipped(desk):
    good = {
        "text": "Lisbon-based firm",
        "spans": [[0, 6, "LOC"]],
        "translation": "firma de Lisboa",
        "links": [[0, 2]],
    }
    desk.write("in", [good, good | {"spans": [[0, 99, "LOC"]]}])
    desk.ok("project", "in", "-o", "out", "--from", "en", "--skip-invalid")
    assert [record["spans"] for record in desk.records("out")] == [[[9, 15, "LOC"]]]
