from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phraseproj_cp.core.segments import SEGMENT
from phraseproj_cp.model.align.spelling import spelling_likeness
from phraseproj_cp.model.align.words import tokens_of


@cache
def common_letters(a, b):
    """The kernel's plain twin: the length of the longest common subsequence."""
    if not a or not b:
        return 0
    if a[0] == b[0]:
        return 1 + common_letters(a[1:], b[1:])
    return max(common_letters(a[1:], b), common_letters(a, b[1:]))


def alike(annotated, translation):
    n, m = len(annotated), len(translation)
    sides = (tokens_of([side]) for side in (annotated, translation))
    return spelling_likeness(np.array([(0, 0, n, 0, m, 0)], SEGMENT), *sides).reshape(n, m)


# Each ends in z, and has no other, so that no word is two others written together.
sentences = st.lists(
    st.text("abc", min_size=3, max_size=45).map("{}z".format), min_size=1, max_size=3
)


@given(sentences, sentences)
def test_likeness_is_the_share_of_common_letters_beyond_chance(annotated, translation):
    shares = [2 * common_letters(a, b) / len(a + b) for a in annotated for b in translation]
    expected = [max(share - 0.45, 0) / 0.55 for share in shares]
    assert alike(annotated, translation).ravel().tolist() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("boris", "борис", 1),
        ("7", "7", 1),
        ("a", "a", (3 / 6 - 0.45) / 0.55),
        ("", "", 0),
        ("x" * 99, "x" * 98 + "y", 1),
        ("zhong" * 20, "中" * 20, 1),
    ],
)
def test_scripts_are_transliterated_and_short_or_empty_words_tell_little(a, b, expected):
    assert alike([a], [b])[0, 0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("whole", "parts", "expected"),
    [("YouTube", "on You Tube", [0, 1, 1]), ("5/20/2025", "20 . 5 . 25", [0.7, 0, 0.7, 0, 0])],
)
def test_a_copy_is_seen_across_tokenisations(whole, parts, expected):
    assert alike([whole], parts.split())[0].tolist() == pytest.approx(expected)
    assert alike(parts.split(), [whole])[:, 0].tolist() == pytest.approx(expected)
