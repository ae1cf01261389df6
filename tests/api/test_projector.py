"""Fitting, saving, and files, through the public names."""

import ast
import inspect
import pickle
from dataclasses import replace

import pytest

import phraseproj_cp
from phraseproj_cp import InputError, Phrase, Projector, Sentence, Settings, evaluate, read, write

SPANISH = Settings(tokenize="es")
PETS = [("cat", "gato"), ("dog", "perro"), ("horse", "caballo"), ("bird", "ave")]
COLOURS = [("black", "negro"), ("white", "blanco"), ("old", "viejo"), ("ugly", "feo")]
TEXT = [Sentence([c, p], [], f"{q} {d}") for p, q in PETS for c, d in COLOURS]
NEW = Sentence(["white", "dog", "!"], [Phrase(1, 2, "PET")], "perro blanco!")


def test_a_fitted_projector_serves_new_raw_sentences_after_saving_or_pickling(tmp_path):
    fitted = Projector.fit(TEXT, Settings(tokenize="es", min_coverage=0.5))
    fitted.save(tmp_path / "saved")
    loaded = Projector.load(tmp_path / "saved")
    assert loaded.settings == fitted.settings
    for projector in (fitted, loaded, pickle.loads(pickle.dumps(fitted))):
        result = projector.project(NEW)
        assert (result.translation, result.spans) == (["perro", "blanco", "!"], [(0, 1)])
        assert result.confidence == fitted.project(NEW).confidence


def test_a_file_that_is_no_projector_is_refused(desk):
    with pytest.raises(InputError, match="words:1: this is not a saved lexicon"):
        Projector.load(desk.write("words", "dog\tperro\n"))


def test_a_notebook_writes_what_the_command_does(desk, examples):
    files = examples / "en.conll", examples / "es.txt"
    desk.ok("project", *files, "--tokenize", "es", "-o", "theirs", "--report", "their-report")
    sentences = list(read(*files, settings=SPANISH))
    write("ours", sentences, Projector.fit(sentences).stream(sentences), report="our-report")
    assert desk.read("ours") == desk.read("theirs")
    assert desk.read("our-report") == desk.read("their-report")
    assert evaluate("ours", examples / "es.gold.conll")["gold"] == 9


def test_sentences_from_memory_are_written_in_any_format(desk):
    results = [Projector.fit(TEXT, SPANISH).project(NEW)]
    write("out", [NEW], results, Settings(output_format="conll"))
    assert desk.read("out") == "perro\tB-PET\nblanco\tO\n!\tO\n\n"


def test_a_layer_and_an_id_count_in_equality_and_survive_pickling():
    assert Phrase(0, 1, layer="x") != Phrase(0, 1) and replace(NEW, id="a") != NEW
    assert pickle.loads(pickle.dumps(replace(NEW, id="a"))).id == "a"


def test_every_public_name_exists_and_a_type_checker_can_see_it():
    assert all(getattr(phraseproj_cp, name) for name in phraseproj_cp.__all__)
    nodes = ast.walk(ast.parse(inspect.getsource(phraseproj_cp)))
    imported = {
        alias.name for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
    }
    assert set(phraseproj_cp.__all__) <= imported


def test_write_sees_a_layer_that_the_program_has_changed(desk):
    desk.write(
        "in", [{"tokens": ["a"], "spans": [[0, 1, "X"]], "translation": "b", "links": [[0, 0]]}]
    )
    (sentence,) = read("in")
    assert sentence == Sentence(["a"], [Phrase(0, 1, "X")], ["b"], [(0, 0)])
    changed = [replace(sentence, phrases=[Phrase(0, 1, "X", layer="top")])]
    write("out", changed, Projector(Settings(objective="links")).stream(changed))
    assert desk.records("out")[0]["spans"] == [{"start": 0, "end": 1, "label": "X", "layer": "top"}]
