"""Whether a text is surely in another language than the one asked for."""

import re
from collections.abc import Container, Sequence
from functools import cache
from typing import Any

import regex

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.languages import base_language, english_name, language_of
from phraseproj_cp.core.makers import spread

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_FEWEST_BYTES = 20  # of the reply's own words; a short line could be any language
_FEWEST_OF_FILE = 60  # bytes, to judge a whole file by
_SAMPLES = 100  # texts of a file
_MOST_LIKELY = 0.001  # that it is the right language, for it to be refused
_LEAST_SURE = 0.5  # of the other language, with its close kin
# The identifier takes these for each other, so it is not trusted to tell them apart.
_KIN = (
    "es an ext gl",
    "pt gl",
    "ca oc",
    "it vec lij",
    "fr wa",
    "en pcm",
    "da no nn sv",
    "nl af",
    "de lb",
    "cs sk",
    "bs hr sr sl",
    "bg mk",
    "id ms jv",
    "ar ary arz",
    "zh wuu yue",
    "hi mr ne sa",
    "xh zu",
    "st nso",
    "ht gcf gcr",
    "lv ltg",
    "uz uzs",
    "ku sdh",
)
_LABELS = {"nb": "no", "fil": "tl"}  # the identifier's own names


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def _with_kin(language: str) -> set[str]:
    groups = [group.split() for group in _KIN]
    return {language}.union(*(group for group in groups if language in group))


def is_other_language(text: str, reply: str, to: str) -> bool:
    """Judge the reply by its own words. Those that the text has too may be names or titles."""
    return bool(_other_language(_own_words(reply, set(_WORD.findall(text.lower()))), to))


def require_language(texts: Sequence[str], code: str, path: str, flag: str) -> None:
    """Refuse texts that are surely not in a language: all together, and most of them alone."""
    samples = [_own_words(text[:1000]) for text in spread(texts, _SAMPLES)]
    samples = [sample for sample in samples if len(sample.encode()) >= _FEWEST_BYTES]
    whole = " ".join(samples)
    other = _other_language(whole, code) if len(whole.encode()) >= _FEWEST_OF_FILE else None
    if other and 2 * sum(bool(_other_language(sample, code)) for sample in samples) > len(samples):
        raise InputError(
            f"this is not in {english_name(code)}, as {flag} has it, and looks like "
            f"{english_name(other)}. Give {flag} its language. If that is right already, pass "
            "--min-parallel 0",
            path,
        )


def _own_words(text: str, taken_over: Container[str] = ()) -> str:
    """A text's words that are not likely to be names, in lower case."""
    words = enumerate(_WORD.findall(text))
    plain = [word.lower() for place, word in words if not (place and word.istitle())]
    return " ".join(word for word in plain if word not in taken_over)


def _other_language(sample: str, code: str) -> str | None:
    """The language that a sample is in, if that is surely not the code's.

    With a script in the code, as in `sr-Latn`, the identifier may not know the language.
    """
    if len(sample.encode()) < _FEWEST_BYTES or re.search("[-_][A-Z][a-z]{3}", code):
        return None
    language = _label_of(code)
    if language not in _identifier().labels:
        return None
    ranked = _identifier().rank(sample)

    def probability(label: str) -> float:
        return float(sum(p for other, p in ranked if other in _with_kin(label)))

    likeliest, _ = ranked[0]
    is_sure = probability(language) < _MOST_LIKELY and probability(likeliest) > _LEAST_SURE
    return likeliest if is_sure else None


@cache
def _label_of(code: str) -> str:
    """The identifier's name for a language, which for `deu` is `de`."""
    language = language_of(code)
    if language not in _identifier().labels:
        language = base_language(language)
    return _LABELS.get(language, language)
