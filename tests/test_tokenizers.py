import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phraseproj_cp import InputError
from phraseproj_cp.tokenizers import libraries, looks_unsegmented, offsets, tokenizer


@pytest.mark.parametrize(
    ("name", "text", "tokens"),
    [
        (None, " a\u00a0b\tc\u3000d  e", ["a\u00a0b", "c\u3000d", "e"]),
        ("ZH-cn", "我喜欢 北京。", ["我", "喜欢", "北京", "。"]),
        ("es", "¿Vive en R&D, Lima?", ["¿", "Vive", "en", "R", "&", "D", ",", "Lima", "?"]),
        ("en", "I do n't .", ["I", "do", "n't", "."]),
        ("char", "猫 e\u0301x", ["猫", "e\u0301", "x"]),
    ],
)
def test_each_tokeniser_splits_as_documented(name, text, tokens):
    assert tokenizer(name)(text) == tokens


def test_japanese_is_split_into_words():
    pytest.importorskip("fugashi", reason="needs the ja extra")
    assert tokenizer("ja")("猫が好きです。") == ["猫", "が", "好き", "です", "。"]


def test_a_missing_extra_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "unidic_lite", None)
    with pytest.raises(InputError, match=r'pip install "\.\[ja\]"'):
        libraries.japanese()


@pytest.mark.parametrize("name", ["none", "char", "zh", "fr"])
@given(
    pieces=st.lists(st.sampled_from([*"a.'<é猫 \u3000\x01\t𠮷", "...", "DOTMULTI"]), max_size=12)
)
def test_tokens_are_pieces_of_the_untouched_text(name, pieces):
    text = "".join(pieces)
    tokens = tokenizer(name)(text)
    assert [text[start:end] for start, end in offsets(tokens, text)] == tokens


def test_only_long_runs_of_an_unspaced_script_look_unsegmented():
    assert looks_unsegmented(["老师想看书。", "我喜欢喝热茶。"])
    assert not looks_unsegmented(["中华人民共和国", "很", "大", "。"])
    assert not looks_unsegmented(["Donaudampfschifffahrt"])
