"""The default translator's faults, without the model."""

import os
from types import SimpleNamespace

import pytest

from phraseproj_cp.core import programs
from phraseproj_cp.translation.disguises import _spelt
from phraseproj_cp.translation.translators.languages import among
from phraseproj_cp.translation.translators.subwords import Subwords


@pytest.mark.parametrize("language", ["zu", "guj", "de,yo"])
def test_it_is_not_chosen_for_a_language_in_which_it_is_unusable(desk, language):
    said = desk.refused(
        "transfer", desk.write("in", "Lima B-LOC\n"), "--to", language, "-o", "data"
    )
    assert "unusable" in said and "nllb-200" in said and "CC BY-NC" in said


class Tokenizer:
    """Its pieces are the words between spaces, and it lacks some."""

    unk_token, unk_token_id = "<unk>", 0
    vocabulary = ("<unk>", "</s>", "a", "to", "may", "be", "重慶", "重", "Qing", "to", "b", "e")

    def tokenize(self, text):
        return text.split()

    def convert_tokens_to_ids(self, piece):
        return self.vocabulary.index(piece) if piece in self.vocabulary else 0

    def convert_ids_to_tokens(self, numbers):
        return [self.vocabulary[number] for number in numbers]

    def __call__(self, text):
        return {"input_ids": [*map(self.convert_tokens_to_ids, self.tokenize(text)), 1]}


def test_a_piece_that_the_vocabulary_lacks_is_cut_again():
    assert Subwords(Tokenizer()).of("maybe ☂ to") == ["may", "be", "<unk>", "to", "</s>"]


def test_a_letter_that_is_known_only_inside_its_word_stays():
    can_spell = Subwords(Tokenizer()).can_spell
    assert _spelt("重慶 be", can_spell) == "重慶 be"
    assert _spelt("重慶 ☂ 慶", can_spell) == "重慶  Qing"


def test_brazilian_portuguese_gets_its_own_code_where_a_model_has_one():
    assert [among(code, ["por", "pob"]) for code in ("pt-BR", "pt_br", "pt")] == [
        "pob",
        "pob",
        "por",
    ]


def test_on_windows_a_quoted_path_loses_its_quotes(monkeypatch):
    monkeypatch.setattr(programs, "os", SimpleNamespace(name="nt", path=os.path))
    words = programs.split_command(r'"C:\Program Files\mt.exe" -m C:\models', "--flag")
    assert words == [r"C:\Program Files\mt.exe", "-m", r"C:\models"]
