"""Files come back as they went in, and nothing in them changes silently."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from phraseproj_cp import Settings, transfer
from phraseproj_cp.formats.tokenizers.catalan import with_enclitics_apart

WORDS = {"visits": "besucht heute", "Rome": "Rom", "Greece": "Griechenland"}


def german(texts, origin, to):
    for english, own in WORDS.items():
        texts = [text.replace(english, own) for text in texts]
    return texts


def transferred(desk, name, content=None, **settings):
    if content is not None:
        desk.write(name, content)
    transfer(name, "de", "data", Settings(max_left_out=1, **settings), translator=german)
    return Path("data/de", name)


def inline(desk, name, *flags):
    """Without the spans' ids."""
    done = desk.ok("convert", name, "--output-format", "inline", "-o", "-", *flags)
    return done._replace(out=re.sub(r' id="\w+"', "", done.out))


def test_conll_with_no_comments_gains_none_and_spacy_converts_it(desk):
    pytest.importorskip("spacy", reason="needs the spacy extra")
    conll = "it O\nis O\nstill O\nhere O\n\n" + "Ivo B-PER\nvisits O\nRome B-LOC\n\n" * 2
    output = transferred(desk, "in.conll", conll)
    subprocess.run(
        [sys.executable, "-m", "spacy", "convert", output, ".", "-c", "ner"],
        check=True,
        capture_output=True,
    )
    desk.write("gold", "es O\n\n" + output.read_text())
    assert "1 gold sentences were left out" in desk.ok("evaluate", output, "gold").out
    assert transferred(desk, "in.conll", comments=True).read_text().startswith("# id = 2\n")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_table_comes_back_as_pandas_read_it(desk, separator):
    pandas = pytest.importorskip("pandas", reason="needs the dev extra")
    columns = {
        "sentence": [4, 4, 4, 9, 9, 9, 9],
        "word": ["Ivo", "visits", "Rome", "Uma", ",", "visits", "Rome"],
        "tag": ["B-PER", "O", "B-LOC", "B-PER", "O", "O", "B-LOC"],
    }
    pandas.DataFrame(columns).to_csv("in.csv", sep=separator, index=False)
    found = pandas.read_csv(transferred(desk, "in.csv"), sep=separator).to_dict("list")
    assert found == {
        "sentence": [4] * 4 + [9] * 5,
        "word": ["Ivo", "besucht", "heute", "Rom", "Uma", ",", "besucht", "heute", "Rom"],
        "tag": ["B-PER", "O", "O", "B-LOC", "B-PER", "O", "O", "O", "B-LOC"],
    }


def test_gliner_has_inclusive_ends_on_both_sides(desk):
    given = [
        {
            "tokenized_text": ["Ivo", "Lenz", "visits", "Rome"],
            "ner": [[0, 1, "person"], [3, 3, "city"]],
        }
    ]
    (record,) = json.loads(transferred(desk, "in.json", json.dumps(given)).read_text())
    words = [
        (record["tokenized_text"][first : last + 1], label) for first, last, label in record["ner"]
    ]
    assert words == [(["Ivo", "Lenz"], "person"), (["Rom"], "city")]


def test_a_folder_of_sequences_comes_back(desk):
    Path("train").mkdir()
    for name, content in {
        "seq.in": "Ivo visits Rome\r\n\r\n",
        "seq.out": "O O B-city",
        "label": "\ufefftravel\n",
    }.items():
        desk.write(f"train/{name}", content)
    output = transferred(desk, "train")
    assert [(output / name).read_text() for name in ("seq.in", "seq.out", "label")] == [
        "Ivo besucht heute Rom\n",
        "O O O B-city\n",
        "travel\n",
    ]
    desk.write("train/seq.in", "Ivo visits Rome\nand more\n")
    assert "seq.out:2: this line is empty or missing" in desk.refused("text", "train")


def test_named_fields_keep_their_layout_and_copies_and_masks_are_renewed(desk):
    span = {"from": 11, "to": 16, "kind": "LAND", "value": "Greece", "wiki": "Greece"}
    given = {
        "body": "Ivo visits Greece",
        "text": "other",
        "hidden": "Ivo visits [LAND]",
        "found": [span],
    }
    assert "--fields text=body" in desk.refused(
        "text", desk.write("in.jsonl", [{"body": "a", "found": []}])
    )
    fields = "text=body,spans=found,start=from,end=to,label=kind,ends=inclusive"
    (record,) = desk.records(transferred(desk, "in.jsonl", [given], fields=fields))
    assert record == {
        "id": 1,
        "body": "Ivo besucht heute Griechenland",
        "text": "other",
        "hidden": "Ivo besucht heute [LAND]",
        "found": [span | {"from": 18, "to": 29, "value": "Griechenland"}],
    }
    assert "Did you mean 'body'" in desk.refused("text", "in.jsonl", "--fields", "text=bodi")


def test_tacreds_ends_are_told_from_the_whole_file_or_by_the_user(desk):
    def record(subject, other):
        return {
            "token": [*"abcde"],
            "relation": "r",
            "subj_start": subject[0],
            "subj_end": subject[1],
            "obj_start": other[0],
            "obj_end": other[1],
            "subj_type": "S",
            "obj_type": "T",
        }

    desk.write("in", [record((0, 1), (3, 4))])
    assert "does not show whether its ends are inclusive" in desk.refused(
        "convert", "in", "-o", "out"
    )
    assert inline(desk, "in", "--fields", "ends=exclusive").out == "<S>a</S> b c <T>d</T> e\n"
    desk.write("in", [record((0, 1), (3, 4))] * 3000 + [record((0, 1), (4, 5))])
    done = inline(desk, "in")
    assert done.out.startswith("<S>a</S> b c <T>d</T> e\n") and "does not show" not in done.err


def test_shards_that_differ_in_their_labels_or_are_missing_are_refused(desk):
    pytest.importorskip("pyarrow", reason="needs the parquet extra")
    Path("train").mkdir()
    desk.write("in", "Ivo B-A\nRome B-B\n")
    for number, names in enumerate(("O\nB-A\nB-B", "O\nB-B\nB-A")):
        desk.ok(
            "convert",
            "in",
            "--labels",
            desk.write("names", names),
            "-o",
            f"train/t-0{number}-of-02.parquet",
        )
        assert ("shard 01 of 02 is missing", "ClassLabels differ")[number] in desk.refused(
            "text", "train"
        )


def test_label_studios_unlabelled_tasks_are_left_out_and_its_text_is_the_quoted_one(desk):
    region = {
        "type": "labels",
        "from_name": "label",
        "value": {"start": 0, "end": 3, "text": "Ivo", "labels": ["PER"]},
    }
    annotations = [[{"result": [region]}], [], [{"result": [], "was_cancelled": True}]]
    desk.write(
        "in",
        json.dumps(
            [
                {"data": {"origin": "a long newspaper", "body": "Ivo sings"}, "annotations": own}
                for own in annotations
            ]
        ),
    )
    done = inline(desk, "in")
    assert (
        done.out == "<PER>Ivo</PER> sings\n"
        and "2 tasks were skipped, rejected or never labelled" in done.err
    )
    assert (
        "2 tasks were skipped"
        in desk.ok("project", "in", desk.write("de", "Ivo singt\n" * 3), "-o", "out").err
    )
    assert len(json.loads(desk.read("out"))) == 1


def test_label_studios_config_lists_a_label_that_lost_its_span(desk):
    desk.project("Ivo B-PER\ntoday B-DATE\n", "Ivo\n", "0-0\n", "--output-format label-studio")
    assert all(f'<Label value="{label}"' in desk.read("out.xml") for label in ("PER", "DATE"))


def test_a_second_field_of_bare_tags_is_a_layer(desk):
    given = {
        "tokens": ["Ivo", "visits", "Rome"],
        "ner_tags": ["person", "O", "place"],
        "fine_ner_tags": ["person-actor", "O", "place-city"],
    }
    (record,) = desk.records(transferred(desk, "in.jsonl", [given]))
    assert record["fine_ner_tags"] == ["person-actor", "O", "O", "place-city"]


def test_dygie_goes_there_and_back_and_gets_no_key_that_it_refuses(desk):
    document = {
        "doc_key": "d",
        "sentences": [["a"], ["b"]],
        "ner": [[[0, 0, "X"]], [[1, 1, "X"]]],
        "relations": [[], []],
    }
    desk.ok("convert", desk.write("in", [document]), "--output-format", "jsonl", "-o", "middle")
    desk.write("middle", [own | {"topic": "t"} for own in desk.records("middle")])
    assert (
        'holds no field "topic"'
        in desk.ok("convert", "middle", "--output-format", "dygie", "-o", "out").err
    )
    assert desk.records("out") == [document]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("#FORMAT=WebAnno TSV 3.2\n\n#Text=Ivo\n1-1\t0-3\tIvo\tPER\n", "this is WebAnno TSV"),
        (
            '7\t"The <e1>lid</e1> of the <e2>jar</e2>."\nComponent-Whole(e1,e2)\nComment:\n',
            "SemEval-2010",
        ),
        (
            '{"doc_key":"d","sentences":[["a"]],"ner":[[]],"relations":[[[0,0,0,0]]]}',
            "in:1: a document needs",
        ),
        (
            '[{"data": {"text": "a"}, "annotations": []},\n{"data": "b", "annotations": []}]',
            "in:2: this task is misshapen",
        ),
    ],
)
def test_what_would_be_misread_is_refused_by_name(desk, content, expected):
    assert expected in desk.refused("convert", desk.write("in", content), "-o", "out")


def test_inline_markup_that_starts_with_a_bracket_is_no_graph(desk):
    assert (
        inline(desk, desk.write("in", "( <ORG>Lenz</ORG> ) wins\n")).out
        == "( <ORG>Lenz</ORG> ) wins\n"
    )


def test_a_translated_name_loses_no_word_and_its_number_stays_one(desk):
    graph = '# ::tok Gate 9\n# ::alignments 0-1|0 1-2|0.0+0.0.0+0.0.1\n(g / gate :name (n / name :op1 "Gate" :op2 9))\n'
    assert ':op1 "Puerta" :op2 9' in desk.project(
        graph, "Puerta 9\n", "0-0 1-1\n", "--names translation"
    )


def test_catalans_pronouns_come_off_the_verb():
    tokens = ["Ajuda'", "ns", "l'", "any", "posar-s'", "hi", "dóna-me-la", "nord-est"]
    assert with_enclitics_apart(tokens) == [
        "Ajuda",
        "'ns",
        "l'",
        "any",
        "posar",
        "-s'",
        "hi",
        "dóna",
        "-me",
        "-la",
        "nord-est",
    ]


def test_a_span_that_ends_its_text_takes_no_stray_word_after_its_stop(desk):
    given = {
        "text": "Yes, ten years.",
        "spans": [[5, 15, "X"]],
        "translation": "Sí, diez años. OK",
        "links": [[1, 1], [2, 2], [2, 3]],
    }
    (record,) = map(json.loads, desk.project([given]).splitlines())
    assert record["text"][slice(*record["spans"][0][:2])] == "diez años."


@pytest.mark.parametrize(
    ("language", "before", "phrase"),
    [("zh", "这座古城距今", "约3750～3295年。"), ("en", 'He said "it costs ', 'ten times more."')],
)
def test_a_span_comes_back_whole_from_its_own_text_with_a_word_added(
    desk, language, before, phrase
):
    text = before + phrase
    given = {"text": text, "spans": [[len(before), len(text), "X"]], "translation": text + " OK"}
    desk.ok(
        "project",
        desk.write("given", [given]),
        "--tokenize",
        language,
        "--min-parallel",
        0,
        "-o",
        "out",
    )
    record = json.loads(desk.read("out"))
    assert record["text"][slice(*record["spans"][0][:2])] == phrase


def test_offsets_that_just_miss_a_spans_own_copy_of_its_words_are_refused(desk):
    span = {"start": 4, "end": 13, "label": "NAME", "value": "Nora Ruiz"}
    given = desk.write("given", [{"text": "Call Nora Ruiz today", "spans": [span]}])
    assert "Nora Ruiz" in desk.refused("convert", given, "-o", "out.conll")


def test_a_spans_copy_of_its_words_shows_that_offsets_count_units_of_utf_16(desk):
    span = {"start": 8, "end": 17, "label": "NAME", "value": "Nora Ruiz"}
    given = desk.write("given", [{"text": "😀 Call Nora Ruiz today", "spans": [span]}])
    desk.ok("convert", given, "--output-format", "brackets", "-o", "out")
    assert desk.read("out") == "😀 Call [NAME : Nora Ruiz] today\n"


def test_a_message_calls_fields_by_the_names_that_the_user_gave(desk):
    given = desk.write("given", [{"body": "Call Nora", "found": [{"from": "5", "to": 9}]}])
    fields = "text=body,spans=found,start=from,end=to,label=kind"
    message = desk.refused("convert", given, "--fields", fields, "-o", "out.conll")
    assert '"found" must be a list of spans such as {"from": 0, "to": 2, "kind": "X"}' in message
