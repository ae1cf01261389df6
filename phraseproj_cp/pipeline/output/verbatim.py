"""`--verbatim`: the original words, put back in the translation."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import Span, holds, overlap
from phraseproj_cp.formats import characters
from phraseproj_cp.formats.edges import character_spans
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.tokenizers import offsets

CharacterLink = tuple[int, Span]  # an annotated token, and the characters of a translated one


@dataclass
class _ChangingText:
    """A translation that is being changed. All places count its characters."""

    text: str
    tokens: list[Span]
    spans: list[Span | None]
    links: list[CharacterLink]

    def put(self, place: Span, words: Sequence[str], text: str) -> None:
        """Put a text, which has these tokens, in a place."""
        start, end = place
        shift = len(text) - (end - start)

        def moved(span: Span) -> Span:
            return span[0] + shift * (span[0] >= end), span[1] + shift * (span[1] >= end)

        new_tokens = [(start + first, start + past) for first, past in offsets(words, text)]
        self.text = self.text[:start] + text + self.text[end:]
        self.tokens = sorted(
            {*(moved(word) for word in self.tokens if not overlap(word, place)), *new_tokens}
        )
        self.spans = [span and moved(span) for span in self.spans]
        self.links = [
            (token, moved(word)) for token, word in self.links if not overlap(word, place)
        ]

    def words_of_others(self, place: Span, phrase: Span) -> list[Span]:
        """The words in a place that are linked, but only to tokens outside the phrase."""
        inside = [(token, word) for token, word in self.links if holds(place, word)]
        of_phrase = {word for token, word in inside if phrase[0] <= token < phrase[1]}
        others = {word for _, word in inside} - of_phrase if of_phrase else set()
        return sorted(word for word in others if any(map(str.isalnum, self.text[slice(*word)])))

    def occurrence(self, words: str, place: Span, taken: Sequence[Span]) -> Span | None:
        """Where whole tokens that meet a place are these very words, if no other span has them."""
        ends = {end for _, end in self.tokens}
        for start, _ in self.tokens:
            found = start, start + len(words)
            is_there = (
                overlap(found, place) and self.text.startswith(words, start) and found[1] in ends
            )
            if is_there and not _cuts_into(found, taken):
                return found
        return None


def _cuts_into(place: Span, others: Iterable[Span]) -> bool:
    return any(place[0] < edge < place[1] for other in others for edge in other)


def verbatim(
    record: Record, placement: Placement, labels: Collection[str], links: Sequence[CharacterLink]
) -> tuple[Placement, int]:
    """With the original words in the spans of these labels; and how many spans those are."""
    wanted = [
        index
        for index, (phrase, span) in enumerate(zip(record.phrases, placement.spans))
        if span and phrase.label in labels and index not in placement.exact
    ]
    if not wanted:
        return placement, 0
    if placement.words.is_parsed:
        raise InputError("--verbatim would change the words of a parse. Give the plain translation")
    spans = list(character_spans(record, placement))
    changing = _ChangingText(
        placement.text, list(characters.cut_tokens(placement, spans)), spans, [*links]
    )
    done: set[int] = set()
    longest_first = sorted(wanted, key=lambda k: record.phrases[k].start - record.phrases[k].end)
    for index in longest_first:
        if index not in done:
            done |= _restore(record, index, changing, placement)
    starts = {start: number for number, (start, _) in enumerate(changing.tokens)}
    ends = {end: number + 1 for number, (_, end) in enumerate(changing.tokens)}
    words = [changing.text[start:end] for start, end in changing.tokens]
    changed = placement.with_words(
        tokens=words, text=changing.text, places=changing.tokens
    )._replace(
        spans=[span and (starts[span[0]], ends[span[1]]) for span in changing.spans],
        exact=range(len(changing.spans)),
    )
    return changed, len(done.intersection(wanted))


def _restore(record: Record, index: int, changing: _ChangingText, placement: Placement) -> set[int]:
    """Put one phrase's words in its span. Gives the phrases that this has placed anew."""
    phrase, place = record.phrases[index], changing.spans[index]
    assert place
    inner = {
        k
        for k, other in enumerate(record.phrases)
        if changing.spans[k] and other.start < other.end and holds(phrase.place, other.place)
    }
    others = [span for k, span in enumerate(changing.spans) if span and k not in inner]
    if _cuts_into(place, others) or inner.intersection(placement.exact):
        placement.notes.add("--verbatim leaves a span that is crossed by another, or is corrected")
        return set()
    originals = record.words.token_places()
    first = originals[phrase.start][0]
    text = record.words.written[first : originals[phrase.end - 1][1]]
    words = [record.words.written[slice(*word)] for word in originals[phrase.start : phrase.end]]
    if found := changing.occurrence(text, place, others):
        start = found[0]
        changing.put(found, words, text)
    else:
        # Words that belong to the rest of the sentence stay, beside the original words.
        kept = changing.words_of_others(place, phrase.place)
        before = [changing.text[slice(*word)] for word in kept if word[1] < place[1]]
        after = [changing.text[slice(*word)] for word in kept if word[1] == place[1]]
        space = " " if " " in changing.text[slice(*place)] else ""
        start = place[0] + sum(len(word + space) for word in before)
        changing.put(place, [*before, *words, *after], space.join([*before, text, *after]))
    for k in inner:
        other = record.phrases[k]
        changing.spans[k] = (
            originals[other.start][0] - first + start,
            originals[other.end - 1][1] - first + start,
        )
    return inner
