"""Tag schemes: IOB1, IOB2, BIOES, BILOU, BMES, and IO, where a tag is a bare label."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files import tables
from phraseproj_cp.core.files.source import Source, require_utf8
from phraseproj_cp.core.sentence import Phrase, Span
from phraseproj_cp.formats.annotation import ANCHORS, PLAUSIBLE

TAG = re.compile(r"O|[BIESLUM]-.+|(?-i:[BI])", re.IGNORECASE)
# Read as labels, B_PER and PER-B would give a phrase for each token.
BARE = re.compile(r"(?![BI][_.:]|.*[-_][BI]$)[^\W\d_]\S*")

# The prefix of the last of several tokens, and of a lone one.
_ENDINGS = {"BIOES": ("E", "S"), "BMES": ("E", "S"), "BILOU": ("L", "U")}
_OUTSIDE = ("O", "o")


@lru_cache(maxsize=1 << 12)
def is_tag(cell: str, scheme: str) -> bool:
    return bool((BARE if scheme == "IO" else TAG).fullmatch(cell))


def decode(tags: Sequence[str], scheme: str = "IOB2", layer: str = "") -> list[Phrase]:
    """The phrases, as conlleval reads tags: one that cannot continue a phrase starts another."""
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
    """The scheme that some tags are in.

    It is IO if most tags are bare labels. It is IOB1 if most phrases that touch no earlier one of
    their label start with I.
    """
    prefixes: Counter[str] = Counter()
    first_prefixes: Counter[str] = Counter()
    bare_count = 0
    for tags in sentences:
        previous = "O"
        for tag in tags:
            if not TAG.fullmatch(tag):
                bare_count += bool(BARE.fullmatch(tag))
                continue
            if tag not in _OUTSIDE:
                prefixes[tag[0].upper()] += 1
                if previous in _OUTSIDE or previous[2:] != tag[2:]:
                    first_prefixes[tag[0].upper()] += 1
            previous = tag
    if bare_count > prefixes.total():
        return "IO"
    for scheme, its_prefixes in (("BMES", "M"), ("BIOES", "ES"), ("BILOU", "LU")):
        if prefixes.keys() & set(its_prefixes):
            return scheme
    return "IOB1" if first_prefixes["I"] > first_prefixes["B"] else "IOB2"


def encode(marks: Iterable[tuple[Span, str]], size: int, scheme: str, notes: set[str]) -> list[str]:
    """A tag for each of `size` tokens. `marks` are spans with their labels."""
    tags = ["O"] * size
    previous_end, previous_label = 0, None
    for (start, end), label in sorted(marks):
        if start < previous_end:
            raise InputError(
                "tags cannot hold spans that overlap. Use --overlaps outermost, or "
                "--output-format jsonl"
            )
        touches = start == previous_end and label == previous_label
        previous_end, previous_label = end, label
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
            last_of_several, lone = _ENDINGS[scheme]
            tags[end - 1] = (lone if end - start == 1 else last_of_several) + suffix
    return tags


def completed(names: Sequence[str], scheme: str) -> list[str]:
    """The tags, followed by any others that their labels need for a span of another length."""
    labels = dict.fromkeys(phrase.label for name in names for phrase in decode([name], scheme))
    needed = []
    for label in labels:
        lone_then_long = [((0, 1), label), ((1, 4), label)]
        needed += encode(lone_then_long, 5, scheme, set())
    return [*names, *dict.fromkeys(tag for tag in needed if tag not in names)]


def require_known(phrases: Sequence[Phrase], layers: Sequence[str]) -> None:
    """Refuse a layer that has no column. A file has one for each layer at its start."""
    if late := {phrase.layer for phrase in phrases}.difference(layers, [PLAUSIBLE, ANCHORS]):
        raise InputError(
            f"the layer '{min(late)}' is not among those at the file's start, so it has no "
            "column. Use --output-format jsonl"
        )


def marks(
    phrases: Sequence[Phrase], spans: Sequence[Span | None], layer: str
) -> list[tuple[Span, str]]:
    """The placed spans of one layer, with their labels."""
    return [
        (span, phrase.label)
        for phrase, span in zip(phrases, spans)
        if span and phrase.layer == layer
    ]


def read_names(path: str) -> tuple[str, ...]:
    """The names of numbered tags: in order, or each beside its number; as lines, or as JSON."""
    with Source(path) as source:
        source.require_content()
        try:
            rows = _name_rows(source)
        except InputError as error:
            raise error.at(path, 1) from None
    try:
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


def _name_rows(source: Source) -> list[list[str]]:
    """The cells of each entry of a list of tags: a name, and perhaps its number."""
    text = source.head
    if text.lstrip()[0] not in "[{":
        separator, lines = tables.read(source, (": ", *tables.OF_SPREADSHEETS, " "))
        rows = (tables.cells(line.strip(), separator.sign) for _, line in lines)
        return [[name for cell in row if (name := cell.strip(" \t,;:\"'"))] for row in rows]
    require_utf8(text)
    try:
        given = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not JSON ({error}). Fix it") from None
    return [[*map(str, row)] for row in (given.items() if isinstance(given, dict) else zip(given))]
