import pytest

RECORD = {
    "tokens": ["a", "b"],
    "spans": [{"start": 0, "end": 1, "label": "X"}],
    "translation": ["p", "q"],
    "links": [[0, 1]],
}


def projected(desk, record, flags=""):
    desk.project([record], flags=flags)
    return desk.records("out")[0]


def test_unknown_fields_pass_through(desk):
    record = RECORD | {"id": "s1", "big": 10**30, "spans": [RECORD["spans"][0] | {"kb": "Q1"}]}
    spans = [{"start": 1, "end": 2, "label": "X", "kb": "Q1"}]
    assert projected(desk, record) == {
        "id": "s1",
        "big": 10**30,
        "tokens": ["p", "q"],
        "spans": spans,
    }


def test_whole_numbers_may_be_written_with_a_point(desk):
    record = RECORD | {"spans": [[0.0, 1.0, "X"]], "links": [[0.0, 1.0]]}
    assert projected(desk, record)["spans"] == [[1, 2, "X"]]


def test_ner_tags_stay_ner_tags(desk):
    record = {
        "tokens": ["a", "b"],
        "ner_tags": ["S-X", "O"],
        "translation": "p q",
        "links": [[0, 1]],
    }
    assert projected(desk, record) == {"tokens": ["p", "q"], "ner_tags": ["O", "S-X"]}


def test_character_offsets_count_the_untouched_translation(desk):
    record = {
        "text": "Go to New York!",
        "entities": [[6, 14, "LOC"]],
        "translation": "😀  Ve a «Nueva  York»!",
        "links": [[2, 3], [3, 4]],
    }
    assert projected(desk, record) == {"text": record["translation"], "entities": [[9, 20, "LOC"]]}


def test_character_offsets_work_through_a_tokeniser(desk):
    record = {
        "text": "I love Beijing",
        "spans": [{"start": 7, "end": 14, "label": "L", "text": "Beijing", "token_start": 2}],
        "translation": " 我爱北京。",
        "links": [[2, 2]],
    }
    assert projected(desk, record, "--tokenize zh")["spans"] == [
        {"start": 3, "end": 5, "label": "L", "text": "北京"}
    ]


def test_links_that_stop_late_in_a_file_are_refused_with_the_line(desk):
    records = [RECORD] * 300 + [RECORD | {"links": None}]
    assert "annotated:301: a sentence has no links" in desk.refused(*desk.command(records))


def test_formats_convert(desk):
    assert desk.project([RECORD], flags="--output-format conll") == "p\tO\nq\tB-X\n\n"
    desk.project("a B-X\n", "p q\n", "0-1\n", "--output-format jsonl")
    assert desk.records("out") == [
        {"text": "p q", "tokens": ["p", "q"], "spans": [{"start": 1, "end": 2, "label": "X"}]}
    ]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"tokens": "a b"}, '"tokens" must be a list of strings'),
        ({"spans": [{"start": "0", "end": 1}]}, '"spans" must be a list of spans'),
        ({"spans": [{"start": 0, "end": 3}]}, "phrase 0-3"),
        ({"links": [[0, True]]}, '"links" must be'),
        ({"links": [[0, 2]]}, "link 0-2 is out of range"),
        ({"translation": None}, "this record has no translation"),
        ({"tokens": ["\ud800", "b"]}, "this is not UTF-8"),
    ],
)
def test_a_bad_record_is_refused_with_its_line(desk, change, complaint):
    assert f"annotated:2: {complaint}" in desk.refused(*desk.command([RECORD, RECORD | change]))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"tokens": [', "not JSON"),
        ('[{"tokens": [], "spans": []}', "the array is not closed"),
        ('{"a":' + "[" * 100_000, "nested too deeply"),
        ('{"tokens": ["a"], "ner_tags": [3]}', "--labels FILE"),
    ],
    ids=["cut", "array", "deep", "ids"],
)
def test_what_is_not_our_json_is_explained(desk, text, complaint):
    assert complaint in desk.refused(*desk.command(text))
