"""`--verbatim`: the original words, put back in the translation."""

from collections.abc import Collection
from dataclasses import replace

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Span
from phraseproj_cp.formats import characters
from phraseproj_cp.formats.edges import character_spans
from phraseproj_cp.formats.record import Placement, Record


def verbatim(
    record: Record, placement: Placement, labels: Collection[str]
) -> tuple[Placement, int]:
    """With the original words in the spans of these labels; and how many spans those are."""
    wanted = [
        k
        for k, (phrase, span) in enumerate(zip(record.phrases, placement.spans))
        if span and phrase.label in labels and k not in placement.exact
    ]
    if not wanted:
        return placement, 0
    if placement.translation.parsed:
        raise InputError("--verbatim would change the words of a parse. Give the plain translation")
    places, text = character_spans(record, placement), placement.text
    tokens, theirs, done = (
        characters.cut_tokens(placement, places),
        record.token_places(),
        set[int](),
    )
    for k in sorted(wanted, key=lambda k: record.phrases[k].start - record.phrases[k].end):
        if k in done:
            continue
        phrase, (start, end) = record.phrases[k], places[k] or (0, 0)
        inside = {
            j
            for j, p in enumerate(record.phrases)
            if places[j] and phrase[0] <= p[0] < p[1] <= phrase[1]
        }
        others = [own for j, own in enumerate(places) if own and j not in inside]
        if any(start < edge < end for own in others for edge in own) or inside.intersection(
            placement.exact
        ):
            record.notes.add("--verbatim leaves a span that is crossed by another, or is corrected")
            continue
        first, past = theirs[phrase.start][0], theirs[phrase.end - 1][1]
        text, shift = (
            text[:start] + record.written[first:past] + text[end:],
            past - first - end + start,
        )

        def moved(span: Span, end: int = end, shift: int = shift) -> Span:
            return span[0] + shift * (span[0] >= end), span[1] + shift * (span[1] >= end)

        own = [(a - first + start, b - first + start) for a, b in theirs]
        tokens = sorted(
            {
                *(moved(t) for t in tokens if t[1] <= start or end <= t[0]),
                *own[phrase.start : phrase.end],
            }
        )
        places = [
            (own[p.start][0], own[p.end - 1][1]) if j in inside else place and moved(place)
            for j, (p, place) in enumerate(zip(record.phrases, places))
        ]
        done |= inside
    starts, ends = ({token[side]: k + side for k, token in enumerate(tokens)} for side in (0, 1))
    translation = replace(
        placement.translation, tokens=[text[a:b] for a, b in tokens], text=text, places=tokens
    )
    spans = [place and (starts[place[0]], ends[place[1]]) for place in places]
    changed = placement._replace(translation=translation, spans=spans, exact=range(len(spans)))
    return changed, len(done.intersection(wanted))
