"""`--rename`, in every format that has labels."""

import json
from pathlib import Path

import pytest

from phraseproj_cp import InputError, Settings, annotate, transfer
from phraseproj_cp.formats import WRITERS

TOKENS = ["Polish", "Ana", "left", "Lima"]


def record(spans, relations):
    return {
        "tokens": TOKENS,
        "spans": [{"start": start, "end": start + 1, "label": label} for start, label in spans],
        "relations": [{"type": kind, "head": head, "tail": tail} for kind, head, tail in relations],
    }


BEFORE = record([(0, "MISC"), (1, "PER"), (3, "LOC")], [("is", 1, 0), ("from", 1, 2)])
AFTER = record([(1, "PER"), (3, "PLACE")], [("from", 0, 1)])
WITH_LABELS = [name for name, writer in WRITERS.items() if "labels" in writer.holds]


def meaning(desk, path):
    desk.ok("convert", path, "--output-format", "brat", "-o", f"{path}.brat")
    (lines,) = (desk.read(file).splitlines() for file in Path(f"{path}.brat").glob("*.ann"))
    names = {line.split()[0]: line.split()[-1] for line in lines}
    return sorted(
        [names.get(word.partition(":")[2], word) for word in line.split()[1:]] for line in lines
    )


@pytest.mark.parametrize("name", sorted(set(WITH_LABELS) - {"squad"}))
def test_a_renamed_file_says_what_one_written_so_says(desk, name):
    for library, extra in (("pyarrow", "parquet"), ("spacy", "spacy")):
        if name.startswith(extra) and name != "spacy-json":
            pytest.importorskip(library, reason=f"needs the {extra} extra")
    for path, content in (("before", BEFORE), ("after", AFTER)):
        desk.ok("convert", desk.write(f"{path}.in", [content]), "--output-format", name, "-o", path)
    desk.ok("convert", "before", "--rename", "LOC=PLACE, MISC=", "-o", "renamed")
    assert meaning(desk, "renamed") == meaning(desk, "after")
    assert ["PLACE", "16", "20", "Lima"] in meaning(desk, "renamed")


def test_an_empty_tag_stays_beside_its_word_when_a_label_is_dropped(desk):
    desk.write("in", "<MISC>Polish</MISC> Ana<br/> left <LOC>Lima</LOC>\n")
    written = desk.ok("convert", "in", "--rename", "MISC=", "-o", "-").out
    assert written == "Polish Ana<br/> left <LOC>Lima</LOC>\n"


def test_two_labels_are_swapped_and_a_bad_rule_is_refused(desk):
    desk.write("in", "Ana B-LOC\nLima B-PER\n")
    written = desk.ok("convert", "in", "--rename", "LOC=PER,PER=LOC", "-o", "-").out
    assert written.split() == ["Ana", "B-PER", "Lima", "B-LOC"]
    for rule in ("LOC", "=X", "LOC=A,LOC=B"):
        assert "--rename cannot take" in desk.refused("convert", "in", "--rename", rule, "-o", "-")
    with pytest.raises(InputError, match="the label is 'LOC'"):
        transfer("in", "es", "data", Settings(rename={"loc": "PLACE"}), translator=spanish)


def spanish(texts, *languages):
    return [text.replace("left", "dejó").replace("salió de", "left") for text in texts]


def test_a_taggers_labels_are_fitted_and_so_are_those_of_earlier_corrections(desk):
    desk.write("own.txt", "Ana salió de Lima\nOmar salió de Quito\n")
    desk.write("fixes", "[MISC : Omar] salió [LOC : de Quito]\n")

    def tagger(texts):
        return [
            [(0, text.index(" "), "MISC"), (text.rindex(" ") + 1, len(text), "LOC")]
            for text in texts
        ]

    settings = Settings(rename="LOC=PLACE,MISC=", corrections="fixes")
    annotate("own.txt", "es", "data", settings, tagger=tagger, translator=spanish)
    assert [
        [(found["text"][span["start"] : span["end"]], span["label"]) for span in found["spans"]]
        for found in desk.records("data/es/own.jsonl")
    ] == [[("Lima", "PLACE")], [("de Quito", "PLACE")]]
    assert desk.read("data/labels.txt") == "PLACE\n"


def test_a_renamed_tag_keeps_its_number(desk):
    desk.write("in", [{"tokens": TOKENS, "ner_tags": [3, 1, 0, 2]}])
    desk.write("names", json.dumps(["O", "B-PER", "B-LOC", "B-MISC"]))
    desk.ok("convert", "in", "--labels", "names", "--rename", "LOC=PLACE,MISC=", "-o", "out")
    assert desk.records("out")[0]["ner_tags"] == [0, 1, 0, 2]
