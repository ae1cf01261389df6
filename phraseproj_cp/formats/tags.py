"""Tag schemes: IOB1, IOB2, BIOES and BILOU."""

import re
from collections.abc import Iterable, Sequence

from phraseproj_cp.errors import InputError
from phraseproj_cp.problem import Span
from phraseproj_cp.sentence import Phrase

TAG = re.compile(r"O|[BIESLU]-.+|(?-i:[BI])", re.IGNORECASE)

_ENDINGS = {"BIOES": "ES", "BILOU": "LU"}  # the last of several tokens, and a lone one


def decode(tags: Sequence[str]) -> list[Phrase]:
    """As conlleval reads tags: one that cannot continue the open phrase starts another."""
    phrases: list[Phrase] = []
    is_open = False
    for position, tag in enumerate(tags):
        if tag in ("O", "o"):
            is_open = False
            continue
        if not TAG.fullmatch(tag):
            raise InputError(f"'{tag[:40]}' is not a tag. Write O, or a tag such as B-PER or I-PER")
        prefix, label = tag[0].upper(), tag[2:]
        if is_open and prefix in "IEL" and phrases[-1].label == label:
            phrases[-1] = Phrase(phrases[-1].start, position + 1, label)
        else:
            phrases.append(Phrase(position, position + 1, label))
        is_open = prefix in "BI"
    return phrases


def scheme_of(sentences: Iterable[Sequence[str]]) -> str:
    """IOB1 if most phrases that touch no earlier one of their label start with I."""
    prefixes = set()
    iob1_lead = 0
    for tags in sentences:
        previous = "O"
        for tag in filter(TAG.fullmatch, tags):
            prefix = tag[0].upper()
            prefixes.add(prefix)
            if previous in ("O", "o") or previous[2:] != tag[2:]:
                iob1_lead += (prefix == "I") - (prefix == "B")
            previous = tag
    for scheme, endings in _ENDINGS.items():
        if prefixes.intersection(endings):
            return scheme
    return "IOB1" if iob1_lead > 0 else "IOB2"


def encode(
    phrases: Sequence[Phrase], spans: Sequence[Span | None], size: int, scheme: str
) -> list[str]:
    tags = ["O"] * size
    for (start, end), label in sorted((s, p.label) for s, p in zip(spans, phrases) if s):
        suffix = f"-{label}" if label else ""
        tags[start:end] = ["I" + suffix] * (end - start)
        if scheme != "IOB1" or (start and tags[start - 1][1:] == suffix and tags[start - 1] != "O"):
            tags[start] = "B" + suffix
        if scheme in _ENDINGS:
            tags[end - 1] = _ENDINGS[scheme][end - start == 1] + suffix
    return tags
