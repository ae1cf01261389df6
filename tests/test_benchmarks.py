"""The benchmarks take too long to run here, so this tries the parts that reach into the package."""

import ast
import importlib

import pytest

from benchmarks import corpora
from benchmarks.quality import identity, robustness
from phraseproj_cp import Phrase, Sentence
from phraseproj_cp.translation.options import TranslationOptions


def our_imports(root):
    """Each name that a benchmark takes from the project, inside functions too."""
    trees = [ast.parse(path.read_text("utf-8")) for path in (root / "benchmarks").rglob("*.py")]
    return {
        (node.module, alias.name)
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        and node.module.startswith(("phraseproj_cp", "benchmarks"))
        for alias in node.names
    }


def test_all_that_the_benchmarks_import_from_the_project_exists(root):
    for library in ("ctranslate2", "psutil", "pycrfsuite", "sacrebleu", "transformers"):
        pytest.importorskip(library, reason="needs the translate and the dev extra")
    wanted = our_imports(root)
    missing = [
        (module, name)
        for module, name in wanted
        if not hasattr(__import__(module, fromlist=[name]), name)
    ]
    assert wanted and missing == []


@pytest.fixture
def downstream():
    pytest.importorskip("pycrfsuite", reason="needs the dev extra")
    return importlib.import_module("benchmarks.teaching.downstream")


def test_the_baseline_of_brackets_matches_labels_back(downstream, tmp_path, monkeypatch):
    def translator(texts, *languages):
        return [{"[Ana] sees [Lima]": "A [Lima] la ve [Ana]"}.get(text, text) for text in texts]

    monkeypatch.setitem(downstream.TRANSLATORS, "es", TranslationOptions(translator=translator))
    english = [(["Ana", "sees", "Lima"], [Phrase(0, 1, "PER"), Phrase(2, 3, "LOC")])]
    assert downstream.through_brackets(english, "es", tmp_path) == [
        (["A", "Lima", "la", "ve", "Ana"], [Phrase(1, 2, "LOC"), Phrase(4, 5, "PER")])
    ]


def test_sentences_are_joined_into_a_long_record_with_their_gold():
    corpus = [
        (Sentence(["Ana", "ran"], [Phrase(0, 1, "PER")], ["corrió", "Ana"]), [Phrase(1, 2, "PER")]),
        (Sentence(["Lima"], [Phrase(0, 1, "LOC")], ["Lima"]), [Phrase(0, 1, "LOC")]),
    ]
    ((record, gold),) = robustness.joined(corpus, 2)
    assert record == Sentence(
        ["Ana", "ran", "Lima"],
        [Phrase(0, 1, "PER"), Phrase(2, 3, "LOC")],
        ["corrió", "Ana", "Lima"],
    )
    assert gold == [Phrase(1, 2, "PER"), Phrase(2, 3, "LOC")]


def test_the_first_law_is_measured_on_raw_text(root, tmp_path, monkeypatch):
    monkeypatch.setattr(corpora, "DATA", root / "examples")
    assert identity.kept("squad.en.json", "en", tmp_path) == (3, 3)
