"""Whether a reply is surely in another language than the one asked for."""

import re
from functools import cache
from typing import Any

import regex

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_FEWEST_BYTES = 20  # of the reply's own words; a short line could be any language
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
    """Judge the reply by its own words. Those that the text has too may be names or titles.

    `to` is a language's code. With a script, as in `sr-Latn`, the identifier may not know it.
    """
    taken_over = set(_WORD.findall(text.lower()))
    words = _WORD.findall(reply)
    own = [
        word
        for place, word in enumerate(words)
        if word.lower() not in taken_over and not (place and word.istitle())
    ]
    sample = " ".join(own).lower()
    if len(sample.encode()) < _FEWEST_BYTES or re.search("[-_][A-Z][a-z]{3}", to):
        return False
    language = re.split("[-_]", to)[0]
    language = _LABELS.get(language, language)
    if language not in _identifier().labels:
        return False
    ranked = _identifier().rank(sample)

    def probability(code: str) -> float:
        return float(sum(p for other, p in ranked if other in _with_kin(code)))

    return probability(language) < _MOST_LIKELY and probability(ranked[0][0]) > _LEAST_SURE
