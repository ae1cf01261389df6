"""What `annotate` takes for text, and what it does before and after the tagger."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from phraseproj_cp import InputError, Settings, annotate
from phraseproj_cp.tagging.classifier import phrases_of, words_of

TEXTS = ["Vimos Lima, y volvimos.", "Dormimos en Quito."]


def names(texts):
    """Each run of capitalised words, but for a text's first word."""
    return [
        [(*run.span(), "X") for run in re.finditer(r"(?<= )[A-Z][a-z]+(?: [A-Z][a-z]+)*", text)]
        for text in texts
    ]


def labelled(desk, name, content, **settings):
    desk.write(name, content)
    (path,) = annotate(name, "es", "data", Settings(from_language="es", **settings), tagger=names)
    return desk.records(f"data/{path}")


def spans_of(record):
    return [record["text"][span["start"] : span["end"]] for span in record["spans"]]


@pytest.mark.parametrize(
    "lines",
    [
        ["Fue <b>muy</b> bonito.", "Era <i>tan</i> caro."],
        ["Dijo [nota : sic] que sí.", "Llovía.", "Hacía frío."],
        ["Hola, amigo", "Adiós, buen amigo", "Sí, claro que sí"],
    ],
)
def test_lines_with_signs_of_other_formats_are_text(desk, lines):
    assert [record["text"] for record in labelled(desk, "own.txt", "\n".join(lines))] == lines


def test_lines_that_mostly_have_labels_are_records(desk):
    with pytest.raises(InputError, match="has labels already"):
        labelled(desk, "own.txt", "<PER>Ana</PER> ríe\nen <LOC>Lima</LOC>\n")


@pytest.mark.parametrize("sign", [",", ";", "\t"])
@pytest.mark.parametrize(
    ("start", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("Mis reseñas de 2024\n\n", "\n\n")]
)
@pytest.mark.parametrize("name", ["own.csv", "own.txt"])
def test_a_tables_column_of_text_is_labelled(desk, sign, start, end, name):
    cells = [f'"{text}"' if sign in text else text for text in TEXTS]
    rows = [("id", "reseña", "nota"), ("7", cells[0], "5"), ("", "", ""), ("8", cells[1], "3")]
    records = labelled(desk, name, start + "".join(sign.join(row) + end for row in rows))
    assert [(r["id"], r["nota"], r["text"], spans_of(r)) for r in records] == [
        ("7", "5", TEXTS[0], ["Lima"]),
        ("8", "3", TEXTS[1], ["Quito"]),
    ]


def test_of_two_columns_of_text_the_user_chooses_and_a_cell_may_have_lines(desk):
    content = 'título,cuerpo\nMuy bien,"Vimos Lima.\nDijo ""sí""."\n'
    with pytest.raises(InputError, match=r"título, cuerpo\. Name the one"):
        labelled(desk, "own.csv", content)
    (record,) = labelled(desk, "own.csv", content, fields="text=cuerpo")
    assert (record["título"], record["text"]) == ("Muy bien", 'Vimos Lima.\nDijo "sí".')
    with pytest.raises(InputError, match=r"own.csv:5: this row has too many cells"):
        labelled(desk, "own.csv", content + "Mal,Muy caro\nMal,Caro, y feo\n", fields="text=cuerpo")


def test_a_json_record_keeps_the_name_of_its_text(desk):
    (record,) = labelled(desk, "own.jsonl", [{"body": TEXTS[1]}], fields="text=body")
    assert record.keys() == {"id", "body", "spans"}


def test_no_span_crosses_a_paragraph(desk):
    (record,) = labelled(desk, "own.jsonl", [{"text": "Para Ana\r\n \r\nOmar Ruiz y San\nJuan"}])
    assert spans_of(record) == ["Ana", "Omar Ruiz", "San\nJuan"]


def test_a_text_that_is_too_long_is_refused_before_anything_is_translated(desk):
    desk.write("own.txt", "Vimos Lima.\n" + "sí, " * 2600)
    asked = []

    def translator(texts, *languages):
        asked.extend(texts)
        return ["We saw Lima."]

    with pytest.raises(InputError, match=r"own.txt:2: 5,200 tokens"):
        annotate("own.txt", "es", "data", tagger=names, translator=translator)
    annotate(
        "own.txt", "es", "data", Settings(skip_invalid=True), tagger=names, translator=translator
    )
    assert asked == ["Vimos Lima."]


def test_a_line_in_capitals_keeps_the_names_that_other_lines_show(desk):
    desk.write("own.txt", "VIMOS QUITO CON OMAR\nVimos a Omar con prisa en Quito\n")
    asked = []

    def translator(texts, *languages):
        asked.extend(texts)
        return [text.replace("Vimos", "We saw").replace("con", "with") for text in texts]

    annotate("own.txt", "es", "data", tagger=names, translator=translator)
    assert asked[0] == "Vimos Quito con Omar"
    assert spans_of(desk.records("data/es/own.jsonl")[0]) == ["QUITO", "OMAR"]


def test_a_command_that_cannot_work_is_refused_before_anything_is_translated(desk):
    desk.write("own.txt", "\n".join(TEXTS))
    with pytest.raises(ChildProcessError, match=r"absent\.py"):
        annotate(
            "own.txt",
            "es",
            "data",
            tagger_command=f"{shlex.quote(sys.executable)} absent.py",
            translator=lambda *given: pytest.fail("it was asked to translate"),
        )
    assert not Path("data/translations").exists()


def test_a_spacy_pipeline_must_be_of_the_language_and_find_spans_under_any_key(desk):
    spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
    pipeline = spacy.blank("es")
    pipeline.add_pipe("sentencizer")
    pipeline.to_disk("useless")
    ruler = pipeline.add_pipe("span_ruler", config={"spans_key": "places"})
    ruler.add_patterns([{"label": "LOC", "pattern": "Lima"}])
    pipeline.to_disk("tagger")
    command = "annotate", desk.write("own.txt", TEXTS[0]), "--language", "es", "-o", "data"
    desk.write("en.txt", "We saw Lima, and came back.")
    assert "--from es" in desk.refused(*command, "--tagger", "tagger", "--translations", "en.txt")
    assert "no component" in desk.refused(*command, "--tagger", "useless", "--from", "es")
    desk.ok(*command, "--tagger", "tagger", "--from", "es")
    assert spans_of(desk.records("data/es/own.jsonl")[0]) == ["Lima"]


def test_an_initial_keeps_its_stop_unless_that_ends_the_text():
    assert words_of("Ask T. S. Ruiz of the U.S., or take plan B.") == [
        *["Ask", "T.", "S.", "Ruiz", "of", "the", "U.S.", ",", "or", "take", "plan", "B", "."]
    ]


@pytest.mark.parametrize("tags", ["B_LOC I_LOC B_LOC", "LOC-B LOC-I LOC-B", "B-LOC E-LOC S-LOC"])
def test_a_models_tags_may_be_spelt_in_other_ways(tags):
    found = [(*phrase.place, phrase.label) for phrase in phrases_of(tags.split())]
    assert found == [(0, 2, "LOC"), (2, 3, "LOC")]


def test_a_table_with_no_prose_is_not_taken_for_lines_of_text(desk):
    with pytest.raises(InputError, match="this is a table with the columns id, nota"):
        labelled(desk, "own.csv", "id,nota\n1,5\n2,3\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,text\n1,Muy bien\n2,"Muy mal\n3,Muy caro\n', "own.csv:3: this row cannot be read"),
        ("Genial\nMuy mal\nMuy caro\n", "If each line is a text"),
    ],
)
def test_a_table_that_could_lose_a_text_is_refused(desk, content, message):
    with pytest.raises(InputError, match=message):
        labelled(desk, "own.csv", content)
