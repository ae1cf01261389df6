"""The exact characters of a projected span: which marks at its edges belong to it.

A span follows its original. It has the same signs at its edges, and no half of a pair of brackets.
"""

import re
import unicodedata

from phraseproj_cp.core.sentence import Span, holds, overlap
from phraseproj_cp.formats.characters import is_padding
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.record import Record

_OF_TITLES = "《》〈〉『』"  # they do what italics do, so they belong to the name between them

_STOP_AT_END = re.compile(r"""[.!?。！？]["'”’»」』)）]*\Z""")  # with what closes after it


def character_spans(record: Record, placement: Placement) -> list[Span | None]:
    """Each phrase's span over the characters of the translation."""
    text, tokens = placement.text, placement.words.token_places()
    spans = [span and (tokens[span[0]][0], tokens[span[1] - 1][1]) for span in placement.spans]
    if record.words.text is None or not record.annotation.characters:
        return spans
    adjustable = {k: span for k, span in enumerate(spans) if span and k not in placement.exact}
    originals = {
        k: record.words.text[slice(*record.annotation.characters[k])].strip() or "."
        for k in adjustable
    }
    for k, span in adjustable.items():
        if not record.words.text[record.annotation.characters[k][1] :].strip():
            span = _without_stray_word(text, span, originals[k])
        spans[k] = _trimmed(text, span, originals[k])
    longest_first = sorted(adjustable, key=lambda k: adjustable[k][0] - adjustable[k][1])
    for k in longest_first:
        for at_end in (False, True):
            span = spans[k] or (0, 0)
            grown = _grown(text, span, originals[k], at_end)
            others = (other for j, other in enumerate(spans) if other and j != k)
            if grown and all(_keeps_its_place(other, span, grown) for other in others):
                spans[k] = grown
    return spans


def _without_stray_word(text: str, span: Span, original: str) -> Span:
    """For a phrase whose stop ends its text: the span up to that stop, if one word follows it."""
    start, end = span
    found = _STOP_AT_END.search(original)
    if not found or text.count(found[0], start, end) != original.count(found[0]):
        return span
    past_stop = text.rindex(found[0], start, end) + len(found[0])
    after = text[past_stop:end]
    is_stray = after[:1].isspace() and len(after.split()) == 1 and not text[end:].strip()
    return (start, past_stop) if is_stray else span


def _trimmed(text: str, span: Span, original: str) -> Span:
    """The span without marks at an edge where the original has none, unless they close a pair."""
    start, end = span
    kept = [at for at in range(start, end) if not is_padding(text[at])]
    if not kept:
        return span
    first_letter, last_letter = kept[0], kept[-1]
    if not _has_half_a_pair(original):
        partners = _partners(text, start, end)
        kept += [at for at, partner in partners.items() if first_letter < partner < last_letter]
        kept += [at for at in partners if text[at] in _OF_TITLES]
    return (
        start if is_padding(original[0]) else min(kept),
        end if is_padding(original[-1]) else max(kept) + 1,
    )


def _grown(text: str, span: Span, original: str, at_end: bool) -> Span | None:
    """The span with the next character, if that is the original's sign there or closes a pair."""
    start, end = span
    inside, beyond = (end - 1, end) if at_end else (start, start - 1)
    if not 0 <= beyond < len(text) or text[beyond].isalnum() or text[beyond] == " ":
        return None
    grown = min(start, beyond), max(end, beyond + 1)
    sign = original[-1] if at_end else original[0]
    copies_sign = _is_same_sign(sign, text[beyond]) and not _is_same_sign(sign, text[inside])
    closes_pair = beyond in _partners(text, *grown) and not _has_half_a_pair(original)
    return grown if copies_sign or closes_pair else None


def _has_half_a_pair(text: str) -> bool:
    """Whether a bracket or a quotation mark lacks its partner. ’ is more often an apostrophe."""
    halves = [c for c in text if unicodedata.category(c) in ("Ps", "Pe", "Pi", "Pf") and c != "’"]
    return len(halves) > len(_partners(text, 0, len(text)))


def _partners(text: str, start: int, end: int) -> dict[int, int]:
    """The places of the brackets and quotation marks that pair up there, each with the other's."""
    partners, opened = {}, []
    for at in range(start, end):
        category = unicodedata.category(text[at])
        if category in ("Ps", "Pi"):
            opened.append(at)
        elif category in ("Pe", "Pf") and opened:
            opening = opened.pop()
            partners[at], partners[opening] = opening, at
    return partners


def _is_same_sign(sign: str, char: str) -> bool:
    """Whether two characters are one sign, as % and ％ are."""
    same = unicodedata.normalize("NFKC", sign) == unicodedata.normalize("NFKC", char)
    return same and not sign.isalnum()


def _keeps_its_place(other: Span, old: Span, new: Span) -> bool:
    """Whether a span that grows is still apart from the other, or inside it, if it was."""
    leaves_it = other != old and holds(other, old) != holds(other, new)
    return overlap(other, old) == overlap(other, new) and not leaves_it
