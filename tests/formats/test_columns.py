"""`convert` keeps what a file says of its tokens, as those do not change."""

import pytest

ROWS = "Aino\tNNP\taino\tB-PER\nsleeps\tVBZ\tsleep\tO\n\nGreta\tNNP\tgreta\tB-PER\nwaits\tVBZ\twait\tO\n\n"
TREE = (
    "# sent_id = 1\n# text = Aino sleeps\n"
    "1\tAino\tAino\tPROPN\tNNP\tNumber=Sing\t2\tnsubj\t_\tNER=B-PER\n"
    "2\tsleeps\tsleep\tVERB\tVBZ\tTense=Pres\t0\troot\t_\tNER=O\n\n"
)
EXTRAS = {"parquet": "pyarrow", "spacy": "spacy"}


def there_and_back(desk, name, content, extension):
    if extension in EXTRAS:
        pytest.importorskip(EXTRAS[extension], reason=f"needs the {extension} extra")
    said = desk.ok("convert", desk.write(name, content), "-o", f"between.{extension}").err
    desk.ok("convert", f"between.{extension}", "-o", f"back.{name}")
    assert "removed" not in said
    return f"back.{name}"


@pytest.mark.parametrize("extension", ["conll", "jsonl", "json", "parquet", "conllu"])
def test_columns_of_conll_come_back(desk, extension):
    back = desk.read(there_and_back(desk, "in.conll", ROWS, extension))
    assert [line for line in back.split("\n") if line[:1] != "#"] == ROWS.split("\n")


@pytest.mark.parametrize("extension", ["conllu", "jsonl", "parquet", "spacy"])
def test_a_parse_comes_back(desk, extension):
    assert desk.read(there_and_back(desk, "in.conllu", TREE, extension)) == TREE


@pytest.mark.parametrize("extension", ["jsonl", "json", "parquet"])
def test_fields_that_point_into_the_text_come_back(desk, extension):
    spans = [
        {"start": 5, "end": 11, "label": "ACT", "token_start": 1},
        {"start": 0, "end": 4, "label": "PER", "token_start": 0},
    ]
    tokens = [{"text": "Aino", "start": 0, "end": 4}, {"text": "sleeps", "start": 5, "end": 11}]
    over_text = {"text": "Aino sleeps", "tokens": tokens, "spans": spans, "clauses": [[0, 11]]}
    tagged = {"tokens": ["Aino", "sleeps"], "pos_tags": ["N", "V"], "ner_tags": ["B-PER", "O"]}
    for record in (over_text, tagged):
        assert desk.records(there_and_back(desk, "in.jsonl", [record], extension)) == [record]


def test_a_format_with_no_room_for_a_column_says_so(desk):
    done = desk.ok("convert", desk.write("in", ROWS), "--output-format", "inline", "-o", "-")
    assert 'inline holds no column "column2"' in done.err


def test_a_layer_that_a_record_lacks_is_not_written_as_outside(desk):
    first = {"tokens": ["Aino"], "ner_tags": ["B-PER"], "chunk_tags": ["B-NP"]}
    desk.project([first, {"tokens": ["Greta"], "ner_tags": ["B-PER"]}], "A\nG\n", "0-0\n0-0\n")
    assert ["chunk_tags" in record for record in desk.records("out")] == [True, False]


@pytest.mark.parametrize(
    ("name", "start"),
    [("out.jsonl", "{"), ("OUT.JSON", "["), ("out.conllu", "# sent_id"), ("out.txt", "Aino\t")],
)
def test_the_outputs_extension_chooses_its_format(desk, name, start):
    desk.ok("convert", desk.write("in", ROWS), "-o", name)
    assert desk.read(name).startswith(start)
    desk.ok("project", "in", desk.write("de", "Aino schläft\nGreta wartet\n"), "-o", name)
    assert desk.read(name).startswith(start)
