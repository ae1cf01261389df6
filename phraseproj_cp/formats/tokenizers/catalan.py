"""The pronouns that Catalan hangs on a verb. Moses leaves them there, or cuts them like French."""

import re

_AFTER_APOSTROPHE = re.compile("(?i)m|t|s|l|n|ns|ls")  # Deixa'm
_AFTER_HYPHENS = re.compile(
    r"(?i)(?:-(?:me|te|se|nos|vos|us|los?|la|les|li|ho|hi|ne|[mtsln]['’]))+$"
)


def with_enclitics_apart(tokens: list[str]) -> list[str]:
    """`Deixa` `'m` and `dir` `-me`, as spaCy and Universal Dependencies have them."""
    words: list[str] = []
    for token in tokens:
        if (
            words
            and len(words[-1]) > 2
            and words[-1][-1] in "'’"
            and _AFTER_APOSTROPHE.fullmatch(token)
        ):
            words[-1:] = [words[-1][:-1], words[-1][-1] + token]
        else:
            words.append(token)
    return [part for word in words for part in _at_hyphens(word)]


def _at_hyphens(word: str) -> list[str]:
    pronouns = _AFTER_HYPHENS.search(word, 1)
    return [word[: pronouns.start()], *re.findall("-[^-]+", pronouns[0])] if pronouns else [word]
