"""Nothing takes on another meaning, or goes without a note; and what people publish is read."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import phraseproj_cp

TOKENS = ["Ida", "sold", "Orlo", "Ben"]
SPANS = [[0, 1, "PER"], [2, 3, "ORG"], [3, 4, "PER"]]
RECORD = {"id": "d", "tokens": TOKENS, "spans": SPANS}
GERMAN, LINKS = "Ida verkaufte Orlo Ben\n", "0-0 1-1 2-2 3-3\n"


def run(desk, path, flags="", out="out", text=GERMAN, links=LINKS):
    words = path, desk.write("de", text), "--links", desk.write("links", links), "-o", out
    return desk.ok(
        "project", *words, "--objective", "links", "--min-parallel=0", *flags.split()
    ).err


def brat(desk, lines, text="Ida sold Orlo Ben", name="in"):
    Path(name).mkdir()
    desk.write(f"{name}/d.txt", text)
    desk.write(f"{name}/d.ann", lines)
    return name


def as_brat(desk, **more):
    said = run(desk, desk.write("in", [RECORD | more]), "--output-format brat")
    return desk.read("out/d.ann").splitlines()[3:], said


@pytest.mark.parametrize(
    ("english", "span", "german", "expected"),
    [
        ("the Kra4-Mol7 pair", "Mol7", "das Kra4-Mol7-Paar hier", "Mol7"),
        ("paid €75 today", "75", "zahlte 75€ heute", "75"),
        ("a Vienna-based firm", "Vienna", "eine Wien-basierte Firma", "Wien"),
        ("in Orlo’s shop", "Orlo", "in Orlos Laden", "Orlos"),
    ],
)
def test_a_span_inside_a_word_gets_the_matching_part(desk, english, span, german, expected):
    start = english.index(span)
    record = {"text": english, "spans": [[start, start + len(span), "X"]]}
    run(desk, desk.write("in", [record]), text=german, links="0-0 1-1 2-2")
    assert german[slice(*desk.records("out")[0]["spans"][0][:2])] == expected


def test_a_cut_that_no_span_uses_leaves_the_word_whole(desk):
    record = {"text": "Kra4-Mol7 helps", "spans": [[0, 4, "X"]]}
    run(
        desk,
        desk.write("in", [record]),
        "--output-format conll",
        text="Kra4-Mol7 hilft Ost-West",
        links="0-0 1-1",
    )
    assert desk.read("out").split() == ["Kra4", "B-X", "-Mol7", "O", "hilft", "O", "Ost-West", "O"]


def test_chinese_is_cut_into_words_unless_a_file_counts_the_old_ones(desk, root):
    desk.write(
        "in",
        [
            {
                "text": "小明在北京读书",
                "spans": [[3, 5, "LOC"]],
                "translation": "Ming reads in Beijing",
            }
        ],
    )

    def tokens(*flags):
        desk.ok("project", "in", "-o", "out", "--report", "report", *flags)
        return desk.records("report")[0]["tokens"]

    assert tokens() == tokens("--from", "zh") == ["小明", "在", "北京", "读书"]
    assert tokens("--lexicon", root / "tests/stored/lexicon-2.json") == ["小明在", "北京", "读书"]
    old = {
        "kind": "phraseproj-corrections",
        "format": 1,
        "translation": ["Ming", "reads", "in", "Beijing"],
    }
    fix = {"start": 1, "end": 2, "label": "LOC", "span": [2, 4]}
    tokens("--corrections", desk.write("fixes", [old | {"phrases": [fix]}]))
    assert desk.records("out")[0]["spans"] == [[11, 21, "LOC"]]


@pytest.mark.parametrize(
    "roles", [("subject", "object"), ("head", "child"), ("from_id", "to_id"), ("arg0", "arg1")]
)
def test_a_relation_points_as_its_roles_say(desk, roles):
    relation = {roles[1]: 1, "type": "Sold", roles[0]: 0}
    assert as_brat(desk, relations=[relation])[0] == ["R1\tSold Arg1:T1 Arg2:T2"]
    for head, score in ((0, 1), (1, 0)):
        gold = RECORD | {"relations": [{"head": head, "tail": 1 - head, "type": "Sold"}]}
        assert phraseproj_cp.evaluate("in", desk.write("gold", [gold]))["relations"]["f1"] == score


@pytest.mark.parametrize("between", ["jsonl", "parquet"])
def test_every_line_of_brat_survives_another_format(desk, between):
    pytest.importorskip("pyarrow", reason="needs the parquet extra")
    lines = (
        "T1\tPER 0 3\tIda\nT2\tSale 4 8\tsold\nT3\tORG 9 13\tOrlo\nT4\tPER 14 17\tBen\n"
        "R1\tOwns Owned:T3 Owner:T1\n*\tSame T1 T3 T4\nE1\tSale:T2\nA1\tNegated E1\n"
        "A2\tSize T3 big\nN1\tRef T3 db:7\tOrlo Ltd\n#1\tAnnotatorNotes T1\tan odd name\n"
    )
    text = "Ida sold Orlo Ben"
    run(desk, brat(desk, lines), f"--output-format {between}", "between", text)
    run(desk, "between", "--output-format brat", text=text)
    assert desk.read("out/d.ann") == lines


def test_brat_gets_only_what_its_parser_reads(desk):
    event = {
        "type": "Deal:Sale",
        "trigger": {"start": 1, "end": 2},
        "arguments": [{"role": "By", "span": 0}],
    }
    three = {"type": "Deal", "arguments": [{"role": f"r{k}", "span": k} for k in range(3)]}
    lines, said = as_brat(desk, relations=[three], events=[event])
    assert lines == ["T4\tDeal_Sale 4 13\tverkaufte", "E1\tDeal_Sale:T4 By:T1"]
    assert "1 of 2 kept, 0 lost an argument, 1 do not fit" in said


def test_an_equivalence_stands_while_two_members_do(desk):
    lines = "T1\tA 0 3\tIda\nT2\tA 9 13\tOrlo\nT3\tA 14 17\tBen\n*\tEquiv T1 T2 T3\n"
    run(desk, brat(desk, lines), links="0-0 3-3")
    assert desk.read("out/d.ann").endswith("*\tEquiv T1 T3\n")


@pytest.mark.parametrize("start", [10, 11, 12])
def test_offsets_may_count_a_bom_and_crlf_either_way(desk, start):
    path = brat(desk, f"T1\tORG {start - 1} {start + 3}\tOrlo\n", "\ufeffIda sold\r\nOrlo Ben")
    run(desk, path)
    assert desk.read("out/d.ann") == "T1\tORG 14 18\tOrlo\n"


def squad(*qas):
    return json.dumps({"data": [{"paragraphs": [{"context": "Ida sold Orlo Ben", "qas": qas}]}]})


def questions(desk):
    whole = json.loads(desk.read("out"))
    return whole["version"], whole["data"][0]["paragraphs"][0]["qas"]


def test_an_unanswerable_question_stays_so_through_any_format(desk):
    plausible = [{"text": "Ben", "answer_start": 14}]
    asked = {"id": "q", "question": "Why?", "is_impossible": True, "answers": []}
    desk.write("in", squad(asked | {"plausible_answers": plausible}))
    run(desk, "in", "--output-format jsonl", "between", "Ida sold Orlo Ben")
    run(desk, "between", "--output-format squad")
    moved = [{"text": "Ben", "answer_start": 19}]
    assert questions(desk) == ("v2.0", [asked | {"plausible_answers": moved}])
    assert "plausible answers" in run(desk, "in", "--output-format brackets")
    assert desk.read("out") == GERMAN


def test_a_start_is_mended_and_a_bad_answer_costs_only_itself(desk):
    qas = [
        {"id": k, "answers": [{"text": text, "answer_start": 2}]}
        for k, text in enumerate(["Orlo", "Eve"])
    ]
    said = run(desk, desk.write("in", squad(*qas)), "--skip-invalid")
    assert questions(desk) == (
        "1.1",
        [{"id": 0, "answers": [{"text": "Orlo", "answer_start": 14}]}],
    )
    assert "is mended" in said
    assert "an answer to question 1 is left out" in said


def test_spacy_keeps_what_is_missing_and_the_data_of_spans(desk):
    tokens = pytest.importorskip("spacy.tokens", reason="needs the spacy extra")
    from spacy.vocab import Vocab

    tokens.Span.set_extension("doubt", default=0, force=True)
    doc = tokens.Doc(Vocab(), TOKENS)
    doc.set_ents([tokens.Span(doc, 2, 3, "ORG", kb_id="Q1")], default="missing")
    doc.ents[0]._.doubt, doc.user_data["pairs"] = 3, {(0, 2): 1}
    doc.spans["g"] = tokens.SpanGroup(doc, spans=[doc[0:1]], attrs={"round": 2})
    desk.write("in", tokens.DocBin(docs=[doc], store_user_data=True).to_bytes())
    assert "'pairs' is of tokens" in run(desk, "in")
    (found,) = tokens.DocBin(store_user_data=True).from_disk("out").get_docs(Vocab())
    assert [token.ent_iob_ for token in found] == ["", "", "B", ""]
    assert (found.ents[0]._.doubt, found.spans["g"].attrs) == (3, {"round": 2})
    for name in ("conll", "brat", "inline", "spacy-json", "dygie"):
        flags = "-o", "other", "--output-format", name
        assert "is marked as missing" in desk.refused("convert", "in", *flags)
    desk.ok("convert", "in", "-o", "between.jsonl")
    assert "is marked as missing" in desk.refused("convert", "between.jsonl", "-o", "other.conll")
    assert '"key": removed' in run(
        desk, desk.write("in", [RECORD | {"key": 2**70}]), out="out.spacy"
    )


def test_a_field_fares_alike_in_every_row(desk):
    rows = [
        {"end": 2, "head_span": [], "lang": "en"},
        {"end": 700, "head_span": [0, 1], "lang": "en"},
    ]
    run(
        desk,
        desk.write("in", [RECORD | row for row in rows]),
        "--tokenize de",
        text=GERMAN * 2,
        links=LINKS * 2,
    )
    kept = [{k: v for k, v in row.items() if k not in RECORD} for row in desk.records("out")]
    assert kept == [{"end": 2, "lang": "de"}, {"end": 700, "lang": "de"}]


def test_a_column_of_intents_is_kept_and_others_are_noted(desk):
    rows = zip(TOKENS, "NVNN", ["B-PER", "O", "O", "O"])
    table = "word\tpos\tintent\ttag\n" + "".join(f"{w}\t{p}\tsale\t{t}\n" for w, p, t in rows)
    assert "column 2 is not projected" in run(
        desk, desk.write("in", table), "--output-format jsonl"
    )
    assert desk.records("out")[0]["intent"] == "sale"


def test_tags_have_the_numbers_of_labels_or_none(desk):
    parquet = pytest.importorskip("pyarrow.parquet", reason="needs the parquet extra")
    desk.write("in", "Ida B-PER\nsold O\nOrlo B-ORG\nBen O\n")
    desk.write("names", "O\nB-LOC\nB-ORG\nB-PER\n"), desk.write("others", "B-PER\nB-ORG\nO\n")
    for path, flags, out, expected in (
        ("in", "", "a.parquet", ["B-PER", "O", "B-ORG", "O"]),
        ("a.parquet", "--labels names", "b.parquet", [3, 0, 2, 0]),
        ("in", "--labels names", "c.parquet", [3, 0, 2, 0]),
        ("c.parquet", "--labels others", "d.parquet", [0, 2, 1, 2]),
    ):
        run(desk, path, flags, out)
        assert parquet.read_table(out)["ner_tags"].to_pylist() == [expected]
    desk.write("bad", Path("a.parquet").read_bytes().replace(b"Orlo", b"O\xfflo"))
    assert "cannot be read" in desk.refused("project", "bad", "de", "-o", "out")


def row(number, form, misc="_"):
    return "\t".join([str(number), form, *"_______", misc]) + "\n"


def test_conllu_names_its_tags_for_what_they_are_and_takes_a_late_layer(desk):
    run(
        desk,
        desk.write("in", "Ida PROPN\nsold VERB\nOrlo X\nBen X\n"),
        "--tag-column 2 --output-format conllu",
    )
    assert "2\tverkaufte\t_\tVERB\t_\t_\t_\t_\t_\t_\n" in desk.read("out")
    early = f"# pad = {'x' * 300_000}\n{row(1, 'Ida', 'NER=B-PER')}\n"
    desk.write("in", row(1, "Ida", "NER=B-PER") + "\n" + early + row(1, "Ida", "NER=O|Role=B-BY"))
    run(desk, "in", text="Ida\n" * 3, links="0-0\n" * 3)
    assert desk.read("out").endswith("NER=O|Role=B-BY\n\n")


def test_the_text_of_a_parsed_translation_has_its_contractions(desk):
    parsed = (
        row(1, "Ida")
        + row("2-3", "zum")
        + row(2, "zu")
        + row(3, "dem")
        + row(4, "Meer", "SpaceAfter=No")
        + row(5, "!")
    )
    record = {"text": "Ida to the sea", "spans": [[11, 14, "LOC"]]}
    run(desk, desk.write("in", [record]), text=parsed)
    assert desk.records("out") == [{"text": "Ida zum Meer!", "spans": [[8, 12, "LOC"]]}]


def test_the_ud_validator_accepts_our_conllu(desk):
    pytest.importorskip("udtools", reason="needs the dev extra")
    desk.write("in", [RECORD | {"id": "a b", "topic": "x"}])
    run(desk, "in", "--output-format conllu --tokenize de", text=" Ida  ka\u0308me Orlo\xa0Ben.\n")
    validator = Path(sys.executable).with_name("udvalidate")
    done = subprocess.run([validator, "--lang", "de", "--level", "1", "out"], capture_output=True)
    assert done.returncode == 0, done.stderr
    assert "# sent_id = a_b\n# text = Ida käme Orlo Ben.\n" in desk.read("out")


def test_jamr_gets_no_character_above_the_basic_plane_and_a_head_for_each_word(desk):
    desk.write("in", "# ::tok Ida\n# ::alignments 0-1|0\n(p / person)\n")
    desk.write("parses", row(1, "𩸽") + row(2, "🙂"))
    run(desk, "in", "--jamr-files --parses parses", text="𩸽 🙂", links="0-0")
    assert all(max(file.read_text("utf-8")) <= "\uffff" for file in Path().glob("out*"))
    assert [line.split("\t")[6] for line in desk.read("out.snt.deps").split("\n")[:2]] == ["0", "1"]


@pytest.mark.parametrize("first", ["0.8", "17"])
def test_a_dictionary_may_start_with_a_number_and_a_useless_one_is_named(desk, first):
    desk.write(
        "in", [{"tokens": ["cat", "naps"], "spans": [[0, 1, "X"]], "translation": "döst Mieze"}]
    )
    desk.ok(
        "project", "in", "--dictionary", desk.write("words", f"{first},Mieze,cat\n"), "-o", "out"
    )
    assert desk.records("out")[0]["spans"] == [[1, 2, "X"]]
    said = desk.ok(
        "project", "in", "--dictionary", desk.write("words", "chat,gato\n"), "-o", "out"
    ).err
    assert "none of the pairs in words occurs" in said
