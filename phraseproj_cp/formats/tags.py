"""Tag schemes: IOB1, IOB2, BIOES, BILOU, BMES, and IO, where a tag is a bare label."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Phrase, Span
from phraseproj_cp.formats.files.source import Source, require_utf8
from phraseproj_cp.formats.record import ANCHORS, PLAUSIBLE

TAG = re.compile(r"O|[BIESLUM]-.+|(?-i:[BI])", re.IGNORECASE)
# Read as labels, B_PER and PER-B would give a phrase for each token.
BARE = re.compile(r"(?![BI][_.:]|.*[-_][BI]$)[^\W\d_]\S*")

_ENDINGS = {"BIOES": "ES", "BMES": "ES", "BILOU": "LU"}  # the last of several tokens; a lone one
_OUTSIDE = ("O", "o")


@lru_cache(maxsize=1 << 12)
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


def completed(names: Sequence[str], scheme: str) -> list[str]:
    """With any tags after them that a span of another length needs."""
    labels = dict.fromkeys(phrase.label for name in names for phrase in decode([name], scheme))
    needed = (encode([((0, 1), x), ((1, 4), x)], 5, scheme, set()) for x in labels)
    return [*names, *dict.fromkeys(tag for own in needed for tag in own if tag not in names)]


def require_known(phrases: Sequence[Phrase], layers: Sequence[str]) -> None:
    """A file of columns has one for each layer from its start."""
    if late := {phrase.layer for phrase in phrases}.difference(layers, [PLAUSIBLE, ANCHORS]):
        raise InputError(
            f"the layer '{min(late)}' is not among those at the file's start, so it has no "
            "column. Use --output-format jsonl"
        )


def marks(
    phrases: Sequence[Phrase], spans: Sequence[Span | None], layer: str
) -> list[tuple[Span, str]]:
    return [(s, p.label) for p, s in zip(phrases, spans) if s and p.layer == layer]


def read_names(path: str) -> tuple[str, ...]:
    """Of numbered tags: in order, or each beside its number; as lines, or as JSON."""
    with Source(path) as source:
        source.require_content()
        text = source.head
    try:
        require_utf8(text)
        rows = _name_rows(text)
        pairs = [sorted(row, key=str.isdecimal) for row in rows if any(map(str.isdecimal, row))]
        if not pairs:
            names = [name for row in rows for name in row]
        elif sorted(int(row[-1]) for row in pairs if len(row) == 2) == list(range(len(pairs))):
            names = [name for name, _ in sorted(pairs, key=lambda row: int(row[1]))]
        else:
            raise InputError("these numbers do not run from 0 on, each beside one name. Fix them")
        scheme = scheme_of([names])
        strays = [name for name in names if name not in _OUTSIDE and not is_tag(name, scheme)]
        if strays or len(set(names)) < len(names) or (not pairs and len(names) > len(rows) > 1):
            fault = f"'{strays[0][:40]}' is not a tag" if strays else "this is not a list of tags"
            raise InputError(f"{fault}. List each once, one to a line, with no title or header")
    except InputError as error:
        raise error.at(path, 1) from None
    return tuple(names)


def _name_rows(text: str) -> list[list[str]]:
    if text.lstrip()[0] not in "[{":
        return [row for line in text.split("\n") if (row := re.findall(r"[^\s,;:\"']+", line))]
    try:
        given = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not JSON ({error}). Fix it") from None
    return [[*map(str, row)] for row in (given.items() if isinstance(given, dict) else zip(given))]
