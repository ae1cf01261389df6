"""Files in the shapes in which data sets are published."""

import json

import pytest


def inline(desk, content, *flags):
    return desk.ok(
        "convert", desk.write("in", content), "--output-format", "inline", "-o", "-", *flags
    ).out


def test_prodigys_rejected_and_ignored_records_are_neither_data_nor_gold(desk):
    spans = [{"start": 0, "end": 3, "label": "X"}]
    records = [
        {"text": text, "spans": spans, "answer": answer}
        for text, answer in (("Ana ran", "accept"), ("Tea ran", "reject"), ("Who ran", "ignore"))
    ]
    assert inline(desk, records) == "<X>Ana</X> ran\n"
    desk.write("predicted", [{"text": record["text"], "spans": []} for record in records])
    scores = json.loads(desk.ok("evaluate", "predicted", "in", "--json").out)
    assert (scores["gold"], scores["sentences_without_gold"]) == (1, 2)


def test_comments_keep_their_whole_keys_and_may_start_with_two_signs(desk):
    comments = (
        "# doc:page = 4\n# doc:year = 1899\n# time:9:15\n# seen = a\n# seen = b\n## 7\t<Ana:X>\n"
    )
    desk.ok("convert", desk.write("in", comments + "Ana\tB-X\n##\tO\n"), "-o", "out.jsonl")
    (record,) = desk.records("out.jsonl")
    assert record | {"spans": 0} == {
        "doc:page": "4",
        "doc:year": "1899",
        "time": "9:15",
        "seen": ["a", "b"],
        "tokens": ["Ana", "##"],
        "spans": 0,
    }


@pytest.mark.parametrize(
    ("rows", "language", "text"),
    [
        ("서|울| |좋|아|!", "ko", "서울 좋아!"),
        ("안|녕", "ko", "안녕"),
        ("Hà_Nội|mùa_thu|#ha_noi|.", "vi", "Hà Nội mùa thu #ha_noi."),
        ("see|my_file", "en", "see my_file"),
    ],
)
def test_the_translator_gets_words_as_people_write_them(desk, rows, language, text):
    desk.write("in", "".join(f"{token}\tO\n" for token in rows.split("|")))
    assert desk.ok("text", "in", "--from", language).out == text + "\n"


def test_a_vietnamese_word_and_an_address_stay_one_token(desk):
    annotated = "ask O\n@bao_tang B-ORG\nin O\nHanoi B-LOC\n"
    desk.write("vi", "hỏi @bao_tang ở Hà_Nội.\n")
    desk.ok("project", desk.write("en", annotated), "vi", "--tokenize", "vi", "-o", "out")
    assert desk.read("out").split()[::2] == ["hỏi", "@bao_tang", "ở", "Hà_Nội", "."]


EXAMPLE = {"text": "to Oslo", "entities": [{"start": 3, "end": 7, "entity": "city"}]}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_records_inside_a_wrapper_come_back_inside_it(desk, indent, start):
    wrapper = {"nlu": {"synonyms": [{"value": "x"}], "examples": [EXAMPLE]}, "version": 2}
    content = start + json.dumps(wrapper, indent=indent).replace("\n", "\r\n")
    assert inline(desk, content) == "to <city>Oslo</city>\n"
    desk.ok("project", "in", desk.write("de", "nach Oslo\n"), "-o", "out")
    wrapper["nlu"]["examples"] = [
        {"text": "nach Oslo", "entities": [{"start": 5, "end": 9, "entity": "city"}]}
    ]
    assert json.loads(desk.read("out")) == wrapper


def test_of_two_lists_of_records_the_user_chooses(desk):
    content = json.dumps({"train": [EXAMPLE], "more": {"test": [EXAMPLE | {"text": "to Rome"}]}})
    assert "--fields records=" in desk.refused("text", desk.write("in", content))
    assert inline(desk, content, "--fields", "records=more.test") == "to <city>Rome</city>\n"
    assert "Did you mean 'train'" in desk.refused("text", "in", "--fields", "records=trian")


@pytest.mark.parametrize(
    ("key", "end", "flags"),
    [
        ("span", 7, ()),
        ("at", 7, ("--fields", "offsets=at")),
        ("span", 6, ("--fields", "inclusive")),
    ],
)
def test_a_pair_of_offsets_is_read_and_written(desk, key, end, flags):
    records = [{"text": "to Oslo", "entities": [{key: [3, end], "type": "LOC"}]}]
    assert inline(desk, records, *flags) == "to <LOC>Oslo</LOC>\n"
    desk.ok("project", "in", desk.write("de", "nach Oslo\n"), "-o", "out", *flags)
    assert desk.records("out")[0]["entities"] == [{key: [5, end + 2], "type": "LOC"}]


@pytest.mark.parametrize("field", ["ents", "spans"])
def test_a_span_that_is_only_white_space_is_dropped(desk, field):
    spans = [
        {"start": 0, "end": 3, "label": "X"},
        {"start": 3, "end": 5, "label": "X", "text": "  "},
    ]
    assert inline(desk, [{"text": "Ana  ran", field: spans}]) == "<X>Ana</X>  ran\n"


@pytest.mark.parametrize("sentence_count", [2, 60])
def test_an_empty_row_in_a_table_with_ids_divides_nothing(desk, sentence_count):
    rows = [
        f"{k};{row}" for k in range(sentence_count) for row in ("to;O", "San;B-LOC", "Juan;I-LOC")
    ]
    rows.insert(-1, ";;")
    content = "\r\n".join(["sentence;word;tag", *rows])
    assert inline(desk, content) == "to <LOC>San Juan</LOC>\n" * sentence_count


def test_the_files_of_a_seq_folder_are_paired_by_line(desk, tmp_path):
    (tmp_path / "seq").mkdir()
    for name, content in (("seq.in", "a\n\nb\n"), ("seq.out", "O\n\nO\n"), ("label", "x\n\ny\n\n")):
        desk.write(f"seq/{name}", content)
    desk.ok("convert", "seq", "-o", "out.jsonl")
    assert [record["intent"] for record in desk.records("out.jsonl")] == ["x", "y"]
    desk.write("seq/label", "x\nz\n")
    assert "seq.in:2" in desk.refused("convert", "seq", "-o", "out.jsonl")


def test_an_untranslated_line_in_capitals_is_left_out_but_a_name_is_not(desk):
    pairs = [("we like the town", "WE LIKE THE TOWN"), ("WE SAW THE SEA", "WE SAW THE SEA")]
    pairs += [("SAN JUAN", "SAN JUAN"), *((f"see {k}", f"ver {k}") for k in range(8))]
    records = [{"tokens": a.split(), "spans": [], "translation": b.split()} for a, b in pairs]
    desk.ok("project", desk.write("in", records), "-o", "out")
    assert [" ".join(found["tokens"]) for found in desk.records("out")] == [b for _, b in pairs[2:]]
