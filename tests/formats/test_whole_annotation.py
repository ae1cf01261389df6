"""Formats that hold more than flat spans, each against its real consumer where it has one."""

import json
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

import phraseproj_cp

TEXT = "Ada Byron left the Bank of England.\nShe hurt her left and right hand.\n"
ANN = """T1\tPER 0 9\tAda Byron
T2\tORG 19 34\tBank of England
T3\tLOC 27 34\tEngland
T4\tLeave 10 14\tleft
T5\tBODY 49 53;64 68\tleft hand
T6\tBODY 58 68\tright hand
R1\tWorksFor Arg1:T1 Arg2:T2
E1\tLeave:T4 Agent:T1 Place:T2
A1\tTense E1 Past
#1\tAnnotatorNotes T3\ta country
"""
NESTED = {
    "id": "a",
    "tokens": ["Ada", "left", "the", "Bank", "of", "England"],
    "spans": [[0, 1, "PER"], [3, 6, "ORG"], [5, 6, "LOC"]],
}
FLAT = NESTED | {"spans": NESTED["spans"][:2]}
GERMAN = "Die Bank von England verließ Ada\n"
LINKS = "0-5 1-4 2-0 3-1 4-2 5-3\n"
OUTPUTS = [
    "jsonl",
    "parquet",
    "spacy",
    "spacy-json",
    "brat",
    "squad",
    "brackets",
    "conll",
    "conllu",
]
EXTRAS = {"parquet": "pyarrow", "spacy": "spacy"}


def need(*formats):
    for name in formats:
        if name in EXTRAS:
            pytest.importorskip(EXTRAS[name], reason=f"needs the {name} extra")


def brat(desk, name, text=TEXT, lines=ANN):
    Path(name).mkdir()
    desk.write(f"{name}/doc.txt", text)
    desk.write(f"{name}/doc.ann", lines)
    return name


def words_of(path):
    """Of each phrase in a file of any format."""
    return [
        sorted(" ".join(s.tokens[p.start : p.end]) for p in s.phrases)
        for s in phraseproj_cp.read(path, path)
    ]


def as_format(desk, record, name, path, copies=1):
    need(name)
    own = {"translation": record["tokens"], "links": [[k, k] for k in range(6)]}
    desk.write("start", [record | own | {"id": f"a{k}"} for k in range(copies)])
    desk.ok(
        "project",
        "--min-parallel=0",
        "start",
        "-o",
        path,
        "--output-format",
        name,
        "--overlaps",
        "keep",
        "--objective",
        "links",
    )
    return path


@pytest.mark.parametrize(("first", "second"), list(product(OUTPUTS, OUTPUTS)))
def test_any_format_converts_to_any_other(desk, first, second):
    need(first, second)
    nests = not {first, second} & {"conll", "conllu"}
    as_format(desk, NESTED if nests else FLAT, first, "in")
    desk.ok(
        "project", "--min-parallel=0", "in", desk.write("de", GERMAN), "--links", desk.write("links", LINKS), "-o", "out",
        "--output-format", second, "--overlaps", "keep",
    )  # fmt: skip
    assert set(words_of("out")[0]) == {"Ada", "Bank von England", *["England"] * nests}


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_format_projected_onto_its_own_text_gives_back_its_annotation(desk, name):
    as_format(desk, FLAT if name in ("jsonl", "conll", "conllu") else NESTED, name, "in")
    desk.ok("project", "--min-parallel=0", "in", "in", "-o", "out", "--report", "report")
    scores = phraseproj_cp.evaluate("out", "in")
    assert (scores["f1"], scores["gold"] > 1) == (1, True)
    assert "as gold" in desk.ok("view", "report", "--id", 1, "--gold", "in").out


def contents(path):
    files = sorted(Path(path).iterdir()) if Path(path).is_dir() else [Path(path)]
    return [file.read_bytes() for file in files]


@pytest.mark.parametrize("name", ["parquet", "spacy", "brat", "squad"])
def test_a_packed_format_is_the_same_with_workers_and_after_resuming(desk, monkeypatch, name):
    from phraseproj_cp.pipeline.project import Project

    as_format(desk, NESTED, name, "in", 600)
    job = [
        "project",
        "in",
        desk.write("de", GERMAN * 600),
        "--links",
        desk.write("links", LINKS * 600),
        "--objective",
        "links",
        "--min-parallel=0",
    ]
    desk.ok(*job, "-o", "two", "--workers", 2)
    run = Project.__call__

    def interrupted(stage, chunk, shelf):
        if chunk.first > 1:
            raise KeyboardInterrupt
        return run(stage, chunk, shelf)

    with monkeypatch.context() as patch:
        patch.setattr(Project, "__call__", interrupted)
        assert desk.run(*job, "-o", "one", "--workers", 1).status == 130
    assert not Path("one").exists()
    assert "resumed after 256" in desk.ok(*job, "-o", "one", "--workers", 1, "--resume").err
    assert contents("one") == contents("two")
    assert len(words_of("one")) == 600


@pytest.mark.parametrize("name", ["parquet", "brat", "squad"])
def test_an_experiment_runs_on_a_new_format(desk, name):
    as_format(desk, NESTED, name, "in")
    desk.write(
        "config.yaml",
        "version: 1\nmin_parallel: 0\ndatasets:\n  - {name: own, annotated: in, translation: in, gold: in}\n",
    )
    assert "100.0" in desk.ok("run", "config.yaml", "-o", "results").out


def test_brat_keeps_pieces_relations_events_and_notes(desk):
    done = desk.ok("project", "--min-parallel=0", brat(desk, "in"), "in", "-o", "out")
    assert (desk.read("out/doc.txt"), desk.read("out/doc.ann")) == (TEXT, ANN)
    assert "relations: 4 of 4 kept" in done.err
    assert phraseproj_cp.evaluate("out", "in")["relations"]["correct"] == 4


def test_brat_survives_a_trip_through_json_lines(desk):
    desk.ok(
        "project",
        "--min-parallel=0",
        brat(desk, "in"),
        "in",
        "-o",
        "between",
        "--output-format",
        "jsonl",
    )
    desk.ok(
        "project",
        "--min-parallel=0",
        "between",
        "between",
        "-o",
        "out",
        "--output-format",
        "brat",
        "--overlaps",
        "keep",
    )
    scores = phraseproj_cp.evaluate("out", "in")
    assert (scores["f1"], scores["gold"], scores["relations"]["correct"]) == (1, 6, 4)


def test_what_loses_an_argument_is_removed_counted_and_reported(desk):
    lines = "".join(line for line in ANN.splitlines(True) if "BODY" not in line)
    done = desk.ok(
        "project", "--min-parallel=0", brat(desk, "in", TEXT[:36], lines), desk.write("de", "verließ die Bank von England\n"),
        "--links", desk.write("links", "2-0 4-2 5-3 6-4\n"), "--objective", "links", "-o", "out", "--report", "report",
    )  # fmt: skip
    assert [line[:2] for line in desk.read("out/doc.ann").splitlines()] == ["T2", "T3", "T4", "#1"]
    assert "1 of 4 kept, 3 lost an argument" in done.err
    lost = desk.records("report")[0]["lost_relations"]
    assert [relation["label"] for relation in lost] == ["WorksFor", "Leave", "Tense"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("R2\tNear Arg1:T1 Arg2:T9", "R2 names T9, which this file does not define"),
        ("T7\tPER 0 3\tEve", "T7 is 'Eve', but at 0 3 the text has 'Ada'"),
        ("T1\tPER 0 3\tAda", "the id T1 is used twice"),
        ("T7\tPER 0 300\tAda", "span 0-300 is blank or out of range"),
    ],
)
def test_bad_brat_is_refused_with_its_file_and_line(desk, line, cause):
    assert f"doc.ann:11: {cause}" in desk.refused(
        "project", brat(desk, "in", lines=ANN + line), "in", "-o", "out"
    )
    assert not Path("out").exists()


def test_a_folder_with_other_files_is_not_replaced(desk):
    shutil.copytree(brat(desk, "in"), "mine")
    assert "would replace what is there" in desk.refused("project", "in", "in", "-o", "mine")


def test_an_output_that_cannot_hold_overlaps_says_so(desk):
    message = desk.refused(
        *desk.command([NESTED], GERMAN, LINKS, "--overlaps keep --output-format conll")
    )
    assert "cannot hold spans that overlap" in message


def test_nested_spans_are_kept_unless_the_user_asks_for_the_outermost(desk):
    desk.project([NESTED], GERMAN, LINKS)
    assert len(desk.records("out")[0]["spans"]) == len(NESTED["spans"]) == 3
    to_tags = desk.command([NESTED], GERMAN, LINKS, "--output-format conll")
    assert "Use --overlaps outermost" in desk.refused(*to_tags)
    assert (
        "--overlaps keep places them too"
        in desk.ok(*desk.command([NESTED], GERMAN, LINKS, "--overlaps outermost")).err
    )
    assert desk.records("out")[0]["spans"] == [[1, 4, "ORG"], [5, 6, "PER"]]


def test_datasets_reads_our_parquet_with_its_tag_names_and_other_columns(desk):
    datasets = pytest.importorskip("datasets", reason="needs the dev extra")
    names = ["O", "B-PER", "I-PER", "B-ORG", "I-ORG"]
    columns = {
        "tokens": [FLAT["tokens"]],
        "ner_tags": [[1, 0, 0, 3, 4, 4]],
        "topic": [1],
        "sound": [b"\0\xff"],
    }
    table = datasets.Dataset.from_dict(columns).cast_column(
        "topic", datasets.ClassLabel(names=["art", "money"])
    )
    table.cast_column("ner_tags", datasets.Sequence(datasets.ClassLabel(names=names))).to_parquet(
        "in.parquet"
    )
    desk.ok(
        "project",
        "--min-parallel=0",
        "in.parquet",
        desk.write("de", GERMAN),
        "--links",
        desk.write("links", LINKS),
        "-o",
        "out.parquet",
    )
    found = datasets.Dataset.from_parquet("out.parquet", cache_dir="cache")
    assert found[0] == {
        "tokens": GERMAN.split(),
        "ner_tags": [0, 3, 4, 4, 0, 1],
        "topic": 1,
        "sound": b"\0\xff",
    }
    assert (found.features["ner_tags"].feature.names, found.features["topic"].names) == (
        names,
        ["art", "money"],
    )


def test_a_projector_serves_inside_datasets_map():
    datasets = pytest.importorskip("datasets", reason="needs the dev extra")
    sentence = phraseproj_cp.Sentence(FLAT["tokens"], FLAT["spans"], GERMAN)
    projector = phraseproj_cp.Projector.fit([sentence], phraseproj_cp.Settings(tokenize="de"))
    rows = datasets.Dataset.from_dict({"de": [GERMAN]})
    found = rows.map(
        lambda row: {"spans": projector.project(replace(sentence, translation=row["de"])).spans}
    )
    assert found[0]["spans"] == [[5, 6], [1, 4]]


NUMBERED = [{"tokens": FLAT["tokens"], "ner_tags": [1, 0, 0, 2, 3, 3]}]


@pytest.mark.parametrize(
    "names",
    [
        "O\nB-PER\nB-ORG\nI-ORG\n",
        '["O", "B-PER", "B-ORG", "I-ORG"]',
        "3,I-ORG\r\n0,O\r\n1,B-PER\r\n2,B-ORG\r\n",
    ],
)
def test_numbered_tags_are_named_by_a_file(desk, names):
    desk.project(NUMBERED, GERMAN, LINKS, "--labels " + desk.write("names", names))
    assert desk.records("out")[0]["ner_tags"] == [0, 2, 3, 3, 0, 1]


def test_a_tag_number_with_no_name_is_refused(desk):
    message = desk.refused(
        *desk.command(NUMBERED, GERMAN, LINKS, "--labels " + desk.write("names", "O\nB-PER\n"))
    )
    assert 'annotated:1: the tag number 2 in "ner_tags" has no name' in message


@pytest.mark.parametrize("binary", [True, False])
def test_spacy_reads_our_entities_and_span_groups(desk, binary):
    spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
    from spacy.tokens import Doc, DocBin, Span

    vocabulary = spacy.vocab.Vocab()
    doc = Doc(vocabulary, FLAT["tokens"])
    doc.ents, doc.cats = [Span(doc, 0, 1, "PER", kb_id="Q7259")], {"money": 1.0}
    doc.spans["sc"] = [Span(doc, 3, 6, "ORG"), Span(doc, 5, 6, "LOC")]
    desk.write("in", DocBin(docs=[doc]).to_bytes() if binary else [doc.to_json()])
    desk.ok(
        "project",
        "--min-parallel=0",
        "in",
        desk.write("de", GERMAN),
        "--links",
        desk.write("links", LINKS),
        "-o",
        "out",
    )
    if binary:
        (found,) = DocBin().from_disk("out").get_docs(vocabulary)
    else:
        found = Doc(vocabulary).from_json(desk.records("out")[0])
    assert [(span.text, span.kb_id_) for span in found.ents] == [
        ("Ada", "Q7259" * binary)
    ]  # to_json has none
    assert [(span.text, span.label_) for span in found.spans["sc"]] == [
        ("Bank von England", "ORG"),
        ("England", "LOC"),
    ]
    assert (found.text, found.cats) == (GERMAN.strip(), {"money": 1.0})


def squad(context, questions, answers):
    qas = [
        {
            "id": f"q{k}",
            "question": question,
            "answers": [{"text": a, "answer_start": context.find(a)} for a in own],
        }
        for k, (question, own) in enumerate(zip(questions, answers))
    ]
    return json.dumps(
        {
            "version": "1.1",
            "data": [{"title": "T", "paragraphs": [{"context": context, "qas": qas}]}],
        },
        indent=1,
    )


def test_squad_gets_the_translations_questions_and_keeps_nested_answers(desk):
    ours = squad(
        "Ada left the Bank of England.", ["What?", "Where?"], [["Bank of England"], ["England"]]
    )
    theirs = "Ada verließ die Bank von England.", ["Was?", "Wo?"]
    desk.ok(
        "project",
        "--min-parallel=0",
        desk.write("en", ours),
        desk.write("de", squad(*theirs, [[], []])),
        "-o",
        "out",
    )
    assert json.loads(desk.read("out")) == json.loads(
        squad(*theirs, [["Bank von England"], ["England"]])
    )


def test_an_answer_that_contradicts_its_offset_and_stands_twice_is_refused(desk):
    ours = squad("Ada left the Bank for a Bank.", ["What?"], [["Bank"]]).replace(": 13", ": 4")
    message = desk.refused("project", desk.write("en", ours), "en", "-o", "out")
    assert (
        "en:1: in the paragraph of that number, question q0: the span 'Bank' has the offsets 4-8"
        in message
    )


def test_a_conllu_translation_keeps_its_columns(desk):
    rows = ["1\tAda\tAda\tPROPN\t_\t_\t2\tnsubj\t_\t", "2\tging\tgehen\tVERB\t_\t_\t0\troot\t_\t"]
    parsed = f"# sent_id = 7\n{rows[0]}_\n{rows[1]}SpaceAfter=No\n\n"
    out = desk.project("Ada B-PER\nleft O\n", parsed, "0-0 1-1\n", "--output-format conllu")
    assert (
        out
        == f"# sent_id = 7\n# text = Ada ging\n{rows[0]}NER=B-PER\n{rows[1]}SpaceAfter=No|NER=O\n\n"
    )


def test_slots_in_brackets_are_read_from_lines_and_from_massive_records(desk):
    english, german = "will it rain in [place_name : oslo]", "regnet es in oslo morgen\n"
    assert desk.project(english, german, "4-3\n") == "regnet es in [place_name : oslo] morgen\n"
    desk.project(
        [{"intent": "weather", "utt": "will it rain in oslo", "annot_utt": english}],
        german,
        "4-3\n",
    )
    assert desk.records("out") == [
        {
            "intent": "weather",
            "utt": german.strip(),
            "annot_utt": "regnet es in [place_name : oslo] morgen",
        }
    ]


def test_evaluate_compares_characters_and_takes_gold_for_some_sentences(desk):
    predicted = [
        {"id": 1, "text": "Hola.", "spans": []},
        {"id": 2, "text": "Ir a O'Hare, Chicago.", "spans": [[5, 11, "LOC"], [13, 21, "LOC"]]},
    ]
    gold = "# id = 2\nIr O\na O\nO B-LOC\n' I-LOC\nHare I-LOC\n, O\nChicago B-LOC\n. O\n"
    scores = phraseproj_cp.evaluate(desk.write("predicted", predicted), desk.write("gold", gold))
    assert (scores["correct"], scores["gold"], scores["sentences_without_gold"]) == (1, 2, 1)


@pytest.mark.parametrize("number", ["Infinity", "null", '"far"', '13, "answer_end": null'])
def test_an_answer_with_no_usable_offset_is_refused(desk, number):
    ours = squad("Ada left the Bank.", ["What?"], [["Bank"]]).replace(": 13", f": {number}")
    assert "missing or misshapen" in desk.refused(
        "project", desk.write("en", ours), "en", "-o", "out"
    )


@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_brat_annotation_may_have_any_line_ends(desk, end):
    assert (
        phraseproj_cp.evaluate(brat(desk, "a", lines=ANN.replace("\n", end)), brat(desk, "b"))["f1"]
        == 1
    )


def test_spaces_around_a_label_are_no_part_of_it(desk):
    out = desk.project(
        [FLAT | {"spans": [[0, 1, " PER "]]}], GERMAN, LINKS, "--output-format conll"
    )
    assert "Ada\tB-PER\n" in out
