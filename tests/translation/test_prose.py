"""The text that a translator is given."""

import pytest

from phraseproj_cp.translation.passages import Steering
from phraseproj_cp.translation.prose import Prose, detokenized


@pytest.mark.parametrize(
    ("tokens", "language", "text"),
    [
        ("i do n't know , -LRB- yet -RRB- .", "en", "i don't know, (yet)."),
        ("leave at 7 : 45", "en", "leave at 7:45"),
        ("Peru 's coast and Chile ' s", "en", "Peru's coast and Chile's"),
        ("어제 金 선생님이 왔다", "ko", "어제 金 선생님이 왔다"),
        ("chữ 山 nghĩa là núi ở đây", "vi", "chữ 山 nghĩa là núi ở đây"),
        ("我 用 Linux 工作 。", "zh", "我用Linux工作。"),
    ],
)
def test_tokens_become_natural_text(tokens, language, text):
    assert detokenized(tokens.split(), language) == text


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee left.", "It rained!"],
        ["Ask Tom.", "He knows the Red Sea.", "Go."],
        ["J. Smith of the U.S. Army came."],
        ["See https://example.org/a?B=1 today."],
    ],
)
def test_a_text_is_cut_into_its_sentences(sentences):
    assert Prose.of(" ".join(sentences), "en").sentences == sentences


def test_line_breaks_stay_and_chinese_gets_no_spaces():
    prose = Prose.of("Lee left. It rained!\n\nWhy", "en")
    assert (prose.joined("abc", "de"), prose.joined("abc", "zh")) == ("a b\n\nc", "ab\n\nc")


@pytest.mark.parametrize(
    ("line", "phrases", "sent"),
    [
        (
            "STORM HITS NEW ZEALAND, SAYS UN",
            ["NEW ZEALAND", "UN"],
            "Storm hits New Zealand, says UN",
        ),
        ("WHY I LEFT EARLY #OLDTOWN", [], "Why I left early #OLDTOWN"),
        ("EU, USA", [], "EU, USA"),
    ],
)
def test_a_line_in_capitals_is_sent_in_sentence_case(line, phrases, sent):
    assert Steering().passage(line, phrases).text == sent
