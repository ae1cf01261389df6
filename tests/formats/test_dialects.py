"""Files as other tools and people write them."""

import pytest

ROWS = "Ida\tB-PER\nsings\tO\n\nsee\tO\nLund\tB-LOC\n\n"
SAME = "Ida sings\nsee Lund\n", "0-0 1-1\n0-0 1-1\n"


@pytest.mark.parametrize(
    "table",
    [
        "0.0\tIda\tB-PER\n0.0\tsings\tO\n\n1.0\tsee\tO\n1.0\tLund\tB-LOC\n",
        "doc\tword\ttag\nd7\tIda\tB-PER\nd7\tsings\tO\n\nd7\tsee\tO\nd7\tLund\tB-LOC\n",
        "sentence,word,tag\ns1,Ida,B-PER\ns1,sings,O\ns2,see,O\ns2,Lund,B-LOC\n",
    ],
)
def test_a_column_of_numbers_or_ids_is_not_the_tokens(desk, table):
    assert desk.project(table, *SAME) == ROWS
    assert desk.records("report")[1]["tokens"] == ["see", "Lund"]


@pytest.mark.parametrize("rows", ["a\tB-X\nb\tM-X\nc\tE-X\nd\tO\n\n", "a\tX\nb\tX\nc\tX\nd\tO\n\n"])
def test_bmes_and_bare_tags_come_back_as_they_were(desk, rows):
    assert desk.project(rows, "a b c d\n", "0-0 1-1 2-2\n") == rows
    assert desk.records("report")[0]["spans"] == [[0, 3]]


def test_brackets_and_a_slash_do_not_make_tags_an_amr_file(desk):
    rows = "(\tO\nx\tO\n/\tO\nLund\tB-LOC\n\n"
    assert desk.project(rows, "( x / Lund\n", "3-3\n") == rows


def test_a_space_may_be_a_token(desk):
    assert desk.project("a B-X\n  I-X\nb I-X\n", "p q\n", "0-0 2-1\n") == "p\tB-X\nq\tI-X\n\n"


COMMENTED = (
    "# text = see Lund\n# intent = go\n# relations = 0-3:4-8\n1\tsee\tx\tO\n2\tLund\ty\tB-LOC\n"
)


def test_comments_that_still_hold_are_kept_in_any_output_unless_unwanted(desk):
    job = COMMENTED, "Lund sehen\n", "1-0\n"
    rows = "Lund\tB-LOC\nsehen\tO\n\n"
    assert desk.project(*job) == "# text = Lund sehen\n# intent = go\n" + rows
    assert desk.project(*job, "--no-comments") == rows
    said = desk.ok(*desk.command(*job, "--output-format jsonl")).err
    assert "'# relations' points into the annotated sentence" in said
    assert "conll (tokens in column 2, IOB2 tags in column 4)" in said
    assert desk.records("out")[0]["intent"] == "go"


def test_a_corpus_with_no_phrase_gets_a_warning(desk):
    assert "warning: no phrase was found" in desk.ok(*desk.command("a\tO\nb\tO\n", "p\n", "\n")).err


def swapped(desk, record, flags=""):
    desk.project([record], "Lund mag Ida sehr\n", "0-2 2-0\n", flags)
    return desk.records("out")[0]


TOKENS = {"tokens": ["Ida", "likes", "Lund"]}
TYPED = [{"type": "PER", "start": 0, "end": 1}, {"type": "LOC", "start": 2, "end": 3}]


def test_relations_follow_sorted_entities_and_stale_fields_go(desk):
    more = {"relations": [{"head": 0, "tail": 1}], "pos_tags": [1, 2, 1], "topic": "x"}
    found = swapped(desk, TOKENS | {"entities": TYPED} | more)
    assert [e["type"] for e in found["entities"]] == ["LOC", "PER"]
    assert found["relations"] == [{"head": 1, "tail": 0}]
    assert (found["topic"], "pos_tags" in found) == ("x", False)


def test_labels_under_type_are_evaluated(desk):
    wrong = [span | {"type": "ORG"} for span in TYPED]
    files = [desk.write(n, [TOKENS | {"entities": e}]) for n, e in (("p", wrong), ("g", TYPED))]
    assert "2 wrong label" in desk.ok("evaluate", *files).out


def test_doccano_and_wikiann_records_are_read(desk):
    assert swapped(desk, {"text": "Ida likes Lund", "label": [[0, 3, "PER"]]})["label"] == [
        [9, 12, "PER"]
    ]
    record = TOKENS | {"ner_tags": ["B-PER", "O", "O"], "spans": ["PER: Ida"]}
    assert swapped(desk, record)["ner_tags"] == ["O", "O", "B-PER", "O"]


def test_indonesian_is_not_the_id_field(desk):
    record = {"id": "x", "tokens": ["Bali"], "spans": [], "translation": "ke Bali.", "links": []}
    desk.project([record], flags="--tokenize id")
    assert desk.records("out")[0]["tokens"] == ["ke", "Bali", "."]


def test_a_number_too_large_for_json_is_refused(desk):
    assert "1e400 is too large" in desk.refused(
        *desk.command('{"tokens": [], "spans": [], "p": 1e400}', "\n", "\n")
    )


def test_of_a_bitext_only_the_right_side_is_the_translation(desk):
    assert desk.project(ROWS, "a b ||| Ida sings\nc d ||| see Lund\n", SAME[1]) == ROWS
    desk.ok("align", "translation", "-o", "out", "--tokens", "tokens")
    assert desk.read("tokens") == desk.read("translation")


def test_bare_markers_are_alignments_and_a_block_with_no_graph_never_vanishes(desk):
    blocks = "# ::tok birds fly\n(f / fly-01~1 :ARG0 (b / bird~0))\n\n# ::id gone\n# ::tok x\n"
    job = blocks, "p q\nr\n", "0-1 1-0\n\n"
    assert "annotated:4: this block has no line" in desk.refused(*desk.command(*job))
    assert "1-2|0.0 0-1|0 " in desk.project(*job, "--skip-invalid")
    assert [(r["id"], r["status"]) for r in desk.records("report")] == [
        (1, "optimal"),
        ("gone", "invalid"),
    ]


def test_a_record_past_the_size_limit_is_skipped_with_its_id(desk):
    good = {"tokens": [], "spans": [], "translation": [], "links": []}
    desk.project([good, {"id": "big", "pad": "x" * 5_000_000}, good], flags="--skip-invalid")
    assert [r["id"] for r in desk.records("report") if r["status"] == "invalid"] == ["big"]
    assert len(desk.records("out")) == 2


def test_sentences_that_trouble_amrlib_are_aligned(desk):
    pytest.importorskip("amrlib", reason="needs the amr extra")
    graphs = "# ::snt\n(c / cat)\n\n# ::snt a million-thousand cats\n(c / cat)\n"
    desk.ok("project", desk.write("in", graphs), desk.write("t", "p\ncats\n"), "-o", "out")
    assert "0-1|0 " in desk.read("out")


@pytest.mark.parametrize(
    ("row", "entry"),
    [
        ("Airbus\tAirbus 320", ("Airbus", "320")),
        ("dog\tHund\tnoun, masculine", ("dog", "Hund")),
        ("&apos;s ||| des ||| 0.5 0.5 0.5 0.5", ("'s", "des")),
    ],
)
def test_dictionary_rows_are_read_as_meant(desk, row, entry):
    from phraseproj_cp.formats.files.source import Source
    from phraseproj_cp.learning.dictionary import read_table

    with Source(desk.write("table", f"{row}\n")) as source:
        assert entry in [found[:2] for found in read_table(source, set(), set())]


def test_a_config_may_merge_keys_but_not_in_a_ring(desk):
    config = (
        "base: &base {solver: bfs, objective: logprob}\nsettings:\n  <<: *base\n  time-limit: 3\n"
    )
    job = desk.command(ROWS, *SAME, "--config c.yaml")
    desk.write("c.yaml", config)
    assert "solver=bfs time_limit=3" in desk.ok(*job).err
    desk.write("c.yaml", "settings: &s {<<: *s}\n")
    assert "c.yaml:1: these merges" in desk.refused(*job)
