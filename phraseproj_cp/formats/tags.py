"""Tag schemes: IOB1, IOB2, BIOES, BILOU, BMES, and IO, where a tag is a bare label."""

import re
from collections.abc import Iterable, Sequence

from phraseproj_cp.errors import InputError
from phraseproj_cp.sentence import Phrase, Span

TAG = re.compile(r"O|[BIESLUM]-.+|(?-i:[BI])", re.IGNORECASE)
# Read as labels, B_PER and PER-B would give a phrase for each token.
BARE = re.compile(r"(?![BI][_.:]|.*[-_][BI]$)[^\W\d_]\S*")

_ENDINGS = {"BIOES": "ES", "BMES": "ES", "BILOU": "LU"}  # the last of several tokens; a lone one
_OUTSIDE = ("O", "o")


def is_tag(cell: str, scheme: str) -> bool:
    return bool((BARE if scheme == "IO" else TAG).fullmatch(cell))


def decode(tags: Sequence[str], scheme: str = "IOB2", layer: str = "") -> list[Phrase]:
    """As conlleval reads tags: one that cannot continue the open phrase starts another."""
    phrases: list[Phrase] = []
    is_open = False
    for position, tag in enumerate(tags):
        if tag in _OUTSIDE:
            is_open = False
            continue
        if not is_tag(tag, scheme):
            raise InputError(f"'{tag[:40]}' is not a tag. Write O, or a tag such as B-PER or I-PER")
        prefix, label = ("I", tag) if scheme == "IO" else (tag[0].upper(), tag[2:])
        continues = is_open and prefix in "IMEL" and phrases[-1].label == label
        start = phrases.pop().start if continues else position
        phrases.append(Phrase(start, position + 1, label, layer=layer))
        is_open = prefix in "BIM"
    return phrases


def scheme_of(sentences: Iterable[Sequence[str]]) -> str:
    """IOB1 if most phrases that touch no earlier one of their label start with I."""
    prefixes = set()
    iob1_lead = 0
    bare_lead = 0
    for tags in sentences:
        previous = "O"
        bare_lead += sum(
            -1 if TAG.fullmatch(tag) else bool(BARE.fullmatch(tag))
            for tag in tags
            if tag not in _OUTSIDE
        )
        for tag in filter(TAG.fullmatch, tags):
            prefix = tag[0].upper()
            prefixes.add(prefix)
            if previous in _OUTSIDE or previous[2:] != tag[2:]:
                iob1_lead += (prefix == "I") - (prefix == "B")
            previous = tag
    if bare_lead > 0:
        return "IO"
    for scheme, telling in (("BMES", "M"), ("BIOES", "ES"), ("BILOU", "LU")):
        if prefixes.intersection(telling):
            return scheme
    return "IOB1" if iob1_lead > 0 else "IOB2"


def encode(marks: Iterable[tuple[Span, str]], size: int, scheme: str, notes: set[str]) -> list[str]:
    """`marks` are spans with their labels."""
    tags = ["O"] * size
    reach, before = 0, None
    for (start, end), label in sorted(marks):
        if start < reach:
            raise InputError(
                "tags cannot hold spans that overlap. Use --overlaps outermost, or "
                "--output-format jsonl"
            )
        touches = start == reach and label == before
        reach, before = end, label
        if scheme == "IO":
            tags[start:end] = [label] * (end - start)
            if touches:
                notes.add(
                    "tags without B- join neighbouring spans of one label; "
                    "--output-format jsonl keeps them apart"
                )
            continue
        suffix = f"-{label}" if label else ""
        tags[start:end] = [("M" if scheme == "BMES" else "I") + suffix] * (end - start)
        if scheme != "IOB1" or touches:
            tags[start] = "B" + suffix
        if scheme in _ENDINGS:
            tags[end - 1] = _ENDINGS[scheme][end - start == 1] + suffix
    return tags


def marks(
    phrases: Sequence[Phrase], spans: Sequence[Span | None], layer: str
) -> list[tuple[Span, str]]:
    return [(s, p.label) for p, s in zip(phrases, spans) if s and p.layer == layer]
