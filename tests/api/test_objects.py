"""The API on strings, tags, documents and data sets."""

import numpy as np
import pytest

from phraseproj_cp import InputError, Projector, Settings

PROJECTOR = Projector(Settings(tokenize="de"))
TEXT, SAID = "Ingrid visits Oslo.", "Oslo besucht Ingrid."


def test_spans_come_back_in_the_form_that_they_had():
    assert PROJECTOR.project_text(TEXT, [(np.int64(0), 6, "PER")], SAID) == [(13, 19, "PER")]
    given = [{"start": 14, "end": 18, "label": "LOC", "kb": "Q585"}]
    assert PROJECTOR.project_text(TEXT, given, SAID) == [given[0] | {"start": 0, "end": 4}]


def test_tags_keep_their_scheme():
    found = PROJECTOR.project_tags(["Ingrid", "visits", "Oslo"], ["S-PER", "O", "S-LOC"], SAID)
    assert found == (["Oslo", "besucht", "Ingrid", "."], ["S-LOC", "O", "S-PER", "O"])


def test_a_doc_keeps_its_entities_groups_and_categories():
    spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
    doc = spacy.blank("en")(TEXT)
    doc.ents, doc.spans["g"], doc.cats = [doc.char_span(0, 6, "PER")], [doc[2:3]], {"trip": 1.0}
    for translation in (SAID, spacy.blank("de")(SAID)):
        found = PROJECTOR.project_doc(doc, translation)
        assert (found.text, found.cats, found.spans["g"][0].text) == (SAID, doc.cats, "Oslo")
        assert [(own.start_char, own.label_) for own in found.ents] == [(13, "PER")]


def test_a_dataset_keeps_its_features_and_other_columns():
    datasets = pytest.importorskip("datasets", reason="needs the dev extra")
    row = {
        "tokens": ["Ingrid", "visits", "Oslo"],
        "ner_tags": [1, 0, 0],
        "topic": "trip",
        "de": SAID,
    }
    tags = datasets.List(datasets.ClassLabel(names=["O", "B-PER", "I-PER"]))
    rows = datasets.Dataset.from_list([row | {"topic": "not this"}, row]).cast_column(
        "ner_tags", tags
    )
    found = PROJECTOR.project_dataset(datasets.DatasetDict(train=rows.select([1])), "de")["train"]
    assert [*found] == [
        {"tokens": ["Oslo", "besucht", "Ingrid", "."], "ner_tags": [0, 0, 1, 0], "topic": "trip"}
    ]
    assert found.features["ner_tags"] == tags
    with pytest.raises(InputError, match="no column 'fr'"):
        PROJECTOR.project_dataset(rows, "fr")


@pytest.mark.parametrize(
    ("method", "given", "expected"),
    [
        ("project_text", (["a"], [], "b"), "the text must be a string"),
        ("project_text", ("a", [(0, 1)], "b"), "a span must be"),
        ("project_text", ("a", [(0, 5, "X")], "b"), "out of range"),
        ("project_tags", ("a b", ["O", "O"], "b"), "tokens must be a list of strings"),
        ("project_tags", (["a"], ["O", "O"], "b"), "1 tokens have 2"),
        ("project_doc", ("a", "b"), "must be a spaCy Doc"),
        ("project_dataset", ([], "de"), "must be a Hugging Face Dataset"),
    ],
)
def test_wrong_input_is_told_what_was_expected(method, given, expected):
    with pytest.raises(InputError, match=expected):
        getattr(PROJECTOR, method)(*given)
