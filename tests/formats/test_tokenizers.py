import sys
from functools import cache

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from phraseproj_cp import InputError
from phraseproj_cp.formats.tokenizers import libraries, looks_unsegmented, offsets, tokenizer


@pytest.mark.parametrize(
    ("name", "text", "tokens"),
    [
        (None, " a\u00a0b\tc\u3000d  e", ["a\u00a0b", "c\u3000d", "e"]),
        ("ZH-cn", "我喜欢 北京。", ["我", "喜欢", "北京", "。"]),
        ("es", "¿Vive en R&D, Lima?", ["¿", "Vive", "en", "R", "&", "D", ",", "Lima", "?"]),
        ("en", "I do n't .", ["I", "do", "n't", "."]),
        ("en", "Bo 's dog, Rex.", ["Bo", "'s", "dog", ",", "Rex", "."]),
        ("yo", "Ọ̀la ń bọ̀.", ["Ọ̀la", "ń", "bọ̀", "."]),
        ("fa", "می\u200cروم.", ["می\u200cروم", "."]),
        ("de", "Fahr\u00adrad!", ["Fahr\u00adrad", "!"]),
        ("zh", "去Malmö玩", ["去", "Malmö", "玩"]),
        ("tr", "Saat 7'ye kur.", ["Saat", "7'ye", "kur", "."]),
        ("fra", "l'eau", ["l'", "eau"]),
        ("th", "ฉันรักแมว", ["ฉัน", "รัก", "แมว"]),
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
        libraries.japanese("ja")


PIECES = [
    *"a.'’<é猫の \u3000\x01\t𠮷7-ßקя",
    "...",
    "DOTMULTI",
    "e\u0301",
    "\u0323",
    "\u200c",
    "\u200d",
    "\u00ad",
    "कि",
    "क्ष",
    "น้ำ",
    "ខ្មែ",
    "မြ",
    "می",
    "한",
    "👩\u200d👧",
    "🇳🇴",
    "ሰ",
]


@pytest.mark.parametrize("name", ["char", "zh", "ja", "fr", "en", "tr", "hi", "th", "km", "my"])
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=12))
def test_tokens_keep_all_the_text_and_split_no_grapheme_cluster(name, pieces):
    if name == "ja":
        pytest.importorskip("fugashi", reason="needs the ja extra")
    text = "".join(pieces)
    tokens = tokenizer(name)(text)
    assert "".join(tokens) == "".join(text.split())
    edges = {
        at
        for word in regex.finditer(r"\S+", text)
        for cluster in regex.finditer(r"\X", word[0])
        for at in (word.start() + cluster.start(), word.start() + cluster.end())
    }
    assert {edge for span in offsets(tokens, text) for edge in span} <= edges


def test_only_long_runs_of_an_unspaced_script_look_unsegmented():
    assert looks_unsegmented(["老师想看书。", "我喜欢喝热茶。"])
    assert not looks_unsegmented(["中华人民共和国", "很", "大", "。"])
    assert not looks_unsegmented(["Donaudampfschifffahrt"])


@settings(max_examples=1500)
@given(
    st.sampled_from(["en", "fr", "de", "ca", "fi", "ru"]),
    st.lists(
        st.sampled_from(
            ["a", "Mr", "No", "été", "Да", "l", "s", "5", *" " * 5, *".,'’-:·()\"?", "..."]
        ),
        max_size=14,
    ).map("".join),
)
def test_moses_gives_the_same_tokens_on_stretches_as_on_the_whole_text(language, text):
    on_stretches, on_whole = moses_both_ways(language)
    assert on_stretches(text) == on_whole(text)


@cache
def moses_both_ways(language):
    return libraries.moses(language), libraries.moses_on_whole_text(language)
