"""Layouts that people publish. The translation is the sentence backwards, word for word."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from phraseproj_cp import Settings, evaluate
from phraseproj_cp.corpus.evaluation.marks import read_marked

WORDS, BACK = ["Ida", "met", "Bo", "Lund"], ["Lund", "Bo", "traf", "Ida"]
TEXT, SAID, LINKS = " ".join(WORDS), " ".join(BACK), "0-3 1-2 2-1 3-0\n"


def tacred(tokens, subject, first, last):
    ends = {"subj_start": subject, "subj_end": subject, "obj_start": first, "obj_end": last}
    return {"id": "r", "token": tokens, "relation": "met", "subj_type": "A", "obj_type": "B"} | ends


def question(context, text):
    answers = {"text": [text], "answer_start": [context.index(text)]}
    return {"id": "q", "context": context, "question": "Who?", "answers": answers}


LAYOUTS = {
    "doccano": ({"data": TEXT, "label": [[0, 3, "A"]]}, {"data": SAID, "label": [[13, 16, "A"]]}),
    "columns": (
        {"tokens": WORDS, "spans": {"start": [0, 2], "end": [1, 4], "label": ["A", "B"]}},
        {"tokens": BACK, "spans": {"start": [0, 3], "end": [2, 4], "label": ["B", "A"]}},
    ),
    "two tag fields": (
        {"tokens": WORDS, "ner_tags": ["B-A", "O", "O", "O"], "roles": ["O", "O", "B-X", "I-X"]},
        {"tokens": BACK, "ner_tags": ["O", "O", "O", "B-A"], "roles": ["B-X", "I-X", "O", "O"]},
    ),
    "questions": (question(TEXT, "Bo Lund"), question(SAID, "Lund Bo")),
    "tacred": (tacred(WORDS, 0, 2, 3), tacred(BACK, 3, 0, 1)),
}  # fmt: skip


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_written_as_it_came_in_lines_or_in_an_indented_array(desk, name):
    given, expected = LAYOUTS[name]
    assert json.loads(desk.project([given], SAID, LINKS, "--min-parallel 0")) == expected
    assert json.loads(
        desk.project(json.dumps([given], indent=1), SAID, LINKS, "--min-parallel 0")
    ) == [expected]


@pytest.mark.parametrize("name", LAYOUTS)
def test_onto_its_own_text_and_through_another_format_a_layout_keeps_its_spans(desk, name):
    desk.ok(
        "project",
        "--min-parallel=0",
        desk.write("in", [LAYOUTS[name][0]]),
        desk.write("same", f"{TEXT} too"),
        "-o",
        "out",
    )
    before, after = (
        next(read_marked(path, Settings())).marks(True, True) for path in ("in", "out")
    )
    assert before == after
    desk.ok("convert", "in", "--output-format", "brat", "-o", "brat")
    assert evaluate("brat", "in")["f1"] == 1
    desk.ok("project", "--min-parallel=0", "in", desk.write("same", TEXT), "-o", "out")
    assert desk.records("out") == [LAYOUTS[name][0]]


@pytest.mark.parametrize("name", LAYOUTS)
def test_datasets_loads_a_layout_with_the_features_that_it_came_with(desk, name):
    datasets = pytest.importorskip("datasets", reason="needs the dev extra")
    given, expected = LAYOUTS[name]
    if name == "doccano":
        given, expected = ({"data": own["data"], "label": [dict(zip(("start", "end", "label"), own["label"][0]))]} for own in (given, expected))  # fmt: skip
    rows = datasets.Dataset.from_list([given])
    rows.to_parquet("in")
    desk.ok(
        "project",
        "--min-parallel=0",
        "in",
        desk.write("said", SAID),
        "--links",
        desk.write("links", LINKS),
        "-o",
        "out.parquet",
    )
    found = datasets.Dataset.from_parquet("out.parquet", cache_dir="cache")
    assert (found.features, found[0]) == (rows.features, expected)


def test_shards_large_lists_and_numbered_labels_come_back_so(desk):
    datasets = pytest.importorskip("datasets", reason="needs the dev extra")
    number, label = datasets.Value("int32"), datasets.ClassLabel(names=["A", "B"])
    spans = datasets.LargeList({"start": number, "end": number, "label": label})
    features = datasets.Features(tokens=datasets.LargeList(datasets.Value("string")), spans=spans)
    for k in range(2):
        row = {"tokens": WORDS, "spans": [{"start": 0, "end": 1, "label": k}]}
        datasets.Dataset.from_list([row], features).to_parquet(f"in/train-0000{k}-of-00002.parquet")
    job = (
        "project",
        "in",
        desk.write("said", f"{SAID}\n" * 2),
        "--links",
        desk.write("links", LINKS * 2),
    )
    desk.ok(*job, "-o", "out")
    second = datasets.Dataset.from_parquet("out/train-00001-of-00002.parquet", cache_dir="cache")
    assert (second.features, second["spans"][0]) == (features, [{"start": 3, "end": 4, "label": 1}])
    assert desk.ok(*job, "--output-format", "brackets", "-o", "-").out.endswith("[B : Ida]\n")
    Path("in/train-00000-of-00002.parquet").rename("in/test-00000-of-00001.parquet")
    assert "the shards of 2 splits" in desk.refused(*job, "-o", "out")


@pytest.mark.parametrize("name", ["questions", "tacred"])
def test_a_record_that_would_mean_something_else_without_its_span_is_left_out(desk, name):
    said = desk.ok(*desk.command([LAYOUTS[name][0]], SAID, "0-3\n")).err
    assert (desk.read("out"), desk.records("report")[0]["written"]) == ("", False)
    assert "1 records are left out" in said


def test_questions_are_translated_on_the_lines_that_text_writes(desk):
    rows = [question(TEXT, "Ida")] * 2
    assert desk.ok("text", desk.write("in", rows)).out == f"{TEXT}\nWho?\n" * 2
    desk.project(rows, f"{SAID}\nWer?\n{SAID}\nWen?\n", LINKS * 2)
    assert [row["question"] for row in desk.records("out")] == ["Wer?", "Wen?"]
    assert "3 lines, for 2 records with 2 questions" in desk.refused(
        *desk.command(rows, "a\nb\nc\n")
    )


def test_a_dygie_document_counts_over_its_sentences_and_notes_what_it_loses(desk):
    document = {"doc_key": "d", "sentences": [["Hi"], WORDS], "ner": [[], [[1, 1, "A"], [3, 4, "B"]]], "relations": [[], [[1, 1, 3, 4, "met"]]], "clusters": [[[0, 0], [1, 1]]]}  # fmt: skip
    said = desk.ok(*desk.command([document], f"Na du\n{SAID}\n", f"0-0\n{LINKS}")).err
    assert desk.records("out") == [{"doc_key": "d", "sentences": [["Na", "du"], BACK], "ner": [[], [[5, 5, "A"], [2, 3, "B"]]], "relations": [[], [[5, 5, 2, 3, "met"]]]}]  # fmt: skip
    assert '"clusters" points into' in said


def test_bionlp_keeps_its_two_files_and_a_fault_names_its_own(desk):
    Path("in").mkdir()
    for suffix, text in (
        ("txt", TEXT),
        ("a1", "T1\tA 0 3\tIda\n"),
        ("a2", "T2\tMeet 4 7\tmet\nE1\tMeet:T2 Who:T1\n"),
    ):
        desk.write(f"in/d.{suffix}", text)
    job = (
        "project",
        "in",
        desk.write("said", SAID),
        "--links",
        desk.write("links", LINKS),
        "-o",
        "out",
    )
    desk.ok(*job)
    assert [desk.read(f"out/d.a{k}") for k in (1, 2)] == [
        "T1\tA 13 16\tIda\n",
        "T2\tMeet 8 12\ttraf\nE1\tMeet:T2 Who:T1\n",
    ]
    desk.write("in/d.a2", "\nE1\tMeet:T9\n")
    assert "d.a2:2: E1 names T9" in desk.refused(*job)


@pytest.mark.parametrize(
    ("line", "said", "expected"),
    [
        ('<a href="x?a=1&amp;b">Ida</a> met <b>Bo <i>Lund</i></b>', SAID, '<b><i>Lund</i> Bo</b> traf <a href="x?a=1&amp;b">Ida</a>'),
        ("<b>A&amp;B</b> met Bo & co", "co <3 traf A&B", "co &lt;3 traf <b>A&amp;B</b>"),
        ('<x id="1"/>Ida met<br> Bo <b>Lund</b><y/>', SAID, '<x id="1"/><b>Lund</b> Bo traf<br/> Ida<y/>'),
    ],
)  # fmt: skip
def test_inline_markup_stays_well_formed(desk, line, said, expected):
    found = desk.project(line, said, LINKS)
    assert found == expected + "\n"
    assert "".join(ElementTree.fromstring(f"<r>{found}</r>").itertext()).strip() == said


def test_a_label_that_is_no_name_is_an_attribute_and_bad_tags_are_named(desk):
    found = desk.project("Ida\tB-a/b\nmet\tO\n", "traf Ida\n", "0-1\n", "--output-format inline")
    assert found == 'traf <span label="a/b">Ida</span>\n'
    assert "annotated:1: </b> closes a tag, but <i> is still open" in desk.refused(
        *desk.command("<b><i>x</b></i>", "x")
    )


def test_the_root_of_top_stays_round_the_whole_translation(desk):
    line = "[IN:MEET Ida met [SL:WHO [IN:PERSON Bo [SL:NAME Lund ] ] ] ]\n"
    assert (
        desk.project(line, f"{SAID} [\n", LINKS)
        == "[IN:MEET [SL:WHO [IN:PERSON [SL:NAME Lund ] Bo ] ] traf Ida \\[ ]\n"
    )


@pytest.mark.parametrize(
    ("content", "found"),
    [
        ('[{"sents": [["a"]], "vertexSet": []}]', 'JSON with the keys "sents", "vertexSet"'),
        ("nlu:\n- intent: go\n", 'YAML, with the keys "nlu"'),
        ("1\tIda\t_\t_\t_\t_\t0\troot\t_\tEntity=(1-x)\n", 'which has "Entity"'),
    ],
)
def test_an_unknown_layout_is_described_and_the_recipe_is_named(desk, root, content, found):
    message = desk.refused(*desk.command(content, "a\nb\n"))
    assert "annotated:1:" in message and found in message and '"Any other layout"' in message
    assert "## Any other layout" in (root / "docs" / "api.md").read_text("utf-8")


def test_verbatim_puts_the_original_back_and_moves_the_other_spans(desk):
    record = {
        "text": "play Blue in Green now",
        "spans": [[5, 18, "song"], [13, 18, "colour"], [19, 22, "time"]],
    }
    desk.project(
        [record],
        "spiel „Blau-in Grün“ jetzt!",
        "0-0 1-1 2-1 3-2 4-3\n",
        "--overlaps keep --verbatim song",
    )
    assert desk.records("out") == [{"text": "spiel „Blue in Green“ jetzt!", "spans": [[7, 20, "song"], [15, 20, "colour"], [22, 27, "time"]]}]  # fmt: skip


RELATED = {"id": "a", "text": TEXT, "spans": [[0, 3, "A"], [8, 15, "B"]], "relations": [{"type": "met", "head": 0, "tail": 1}]}  # fmt: skip


def test_label_studio_accepts_our_tasks_and_its_export_comes_back_exact(desk):
    sdk = pytest.importorskip("label_studio_sdk.label_interface", reason="needs the dev extra")
    job = [RELATED], f"🙂 {SAID}", "0-4 1-3 2-2 3-1\n"
    (task,) = json.loads(desk.project(*job, "--output-format label-studio"))
    config = sdk.LabelInterface(desk.read("out.xml"))
    assert config.validate_prediction(task["predictions"][0], return_errors=True) == []
    assert config.validate_task(
        {"data": task["data"]}
    )  # with predictions in it, this call itself fails
    ida, bo, relation = results = json.loads(json.dumps(task["predictions"][0]["result"]))
    assert not config.validate_prediction(
        {"result": [ida | {"value": ida["value"] | {"labels": ["Z"]}}]}
    )
    bo["value"] |= {"start": 7, "end": 9, "text": "Bo", "labels": ["C"]}
    relation |= {"direction": "left", "labels": ["saw"]}
    unseen = task | {"data": {"text": "not looked at"}}
    desk.write(
        "export", json.dumps([task | {"id": 7, "annotations": [{"result": results}]}, unseen])
    )
    desk.project(*job, "--corrections export")
    found = desk.records("out")[0]
    assert (found["spans"], found["relations"]) == (
        [[7, 9, "C"], [15, 18, "A"]],
        [{"type": "saw", "head": 0, "tail": 1}],
    )


def test_a_label_studio_result_that_is_no_span_is_not_removed_silently(desk):
    result = {"from_name": "mood", "type": "choices", "value": {"choices": ["glad"]}}
    task = {"data": {"text": "Ada sings"}, "annotations": [{"result": [result]}]}
    done = desk.ok("convert", desk.write("in", json.dumps([task])), "-o", "out")
    assert 'results of the type "choices" are removed' in done.err
